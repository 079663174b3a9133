"""Takes a secret out of a project's runs and runners.

Nothing copies a text from one run to another, so they are searched once, without their lock.
"""

from collections.abc import Sequence

from piyaz_gql.database.connection import Database, Transaction
from piyaz_gql.database.rows import changed_fields
from piyaz_gql.model.redacting import Secret
from piyaz_gql.operations.runs import stored, whole_runs
from piyaz_gql.operations.runs.ledger import Ledger

KINDS = _RUN, _RUNNERS = "run", "runners"

Suspect = tuple[str, str]  # a kind and an id


async def suspects(database: Database, project_id: str, secret: Secret) -> dict[Suspect, int]:
    """With how many characters each holds."""
    found = {}
    async for run, texts in whole_runs.every_run(database, project_id):
        if secret.taken_from([run, texts]) != [run, texts]:
            found[_RUN, run.id] = run.log_length + len(texts.diff or "")
    runners = (await stored.counters_of(database, project_id)).runners
    return found | ({(_RUNNERS, ""): 0} if secret.taken_from(runners) != runners else {})


async def redact(
    tx: Transaction, project_id: str, secret: Secret, found: Sequence[Suspect], preview: bool
) -> list[str]:
    """Returns the refs of the tasks whose runs held it."""
    ledger = await Ledger.lock(tx, project_id, [run_id for kind, run_id in found if kind == _RUN])
    refs = []
    async for run, texts in whole_runs.with_texts(tx, list(ledger.runs.values())):
        cleaned = secret.taken_from(ledger.edit(run))
        for name in changed_fields(run, cleaned):
            setattr(run, name, getattr(cleaned, name))
        ledger.set_texts(run, secret.taken_from(texts))
        refs += [run.task_ref] if run.task_ref else []
    if (_RUNNERS, "") in found:
        runners = secret.taken_from(ledger.counters.runners)
        last_seen = {runner.name: runner for runner in reversed(runners)}  # two may now be one
        ledger.counters.runners = [it for it in runners if last_seen[it.name] is it]
    if not preview:
        await ledger.save()
    return refs
