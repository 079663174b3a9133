"""How runs, their texts and their totals are stored, and the reads that all else builds on."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from pydantic import TypeAdapter

from piyaz_gql.database.connection import Runner as Statements
from piyaz_gql.database.rows import Columns
from piyaz_gql.database.torn import TornRead, read_whole
from piyaz_gql.model.runs import FileChange, Run, Runner, RunTexts, TaskRuns
from piyaz_gql.model.usage import Totals

RUN = Columns(Run)
ALL_TEXTS = ("log", "diff", "changes")
NO_TASK = ""  # the key under which runs without a task are counted

_CHANGES = TypeAdapter(list[FileChange])
_RUNNERS = TypeAdapter(list[Runner])


@dataclass
class Counters:
    """What the node that is a project's lock on its runs holds."""

    run_count: int = 0
    last_number: int = 0
    sequence: int = 0
    runners: list[Runner] = field(default_factory=list)  # the last seen first

    @classmethod
    def read(cls, stored: Mapping[str, Any]) -> "Counters":
        numbers = (stored.get(name, 0) for name in ("run_count", "last_number", "sequence"))
        return cls(*numbers, _RUNNERS.validate_json(stored.get("runners", "[]")))  # type: ignore[call-arg]

    def properties(self) -> dict[str, Any]:
        return vars(self) | {"runners": _RUNNERS.dump_json(self.runners).decode()}


def write_changes(changes: list[FileChange] | None) -> str | None:
    return None if changes is None else _CHANGES.dump_json(changes).decode()


def read_task_runs(value: str | None) -> TaskRuns:
    if value is None:
        return TaskRuns()
    stored = json.loads(value)
    return TaskRuns(**stored | {"totals": Totals(*stored["totals"])})


def write_task_runs(task_runs: TaskRuns) -> str | None:
    return json.dumps(asdict(task_runs)) if task_runs.totals.runs else None


async def counters_of(statements: Statements, project_id: str) -> Counters:
    row = await statements.run("read_ledger", project_id=project_id)
    return Counters.read(row[0] if row else {})


async def totals_by_key(
    statements: Statements, project_id: str, keys: Iterable[str]
) -> dict[str, str]:
    (rows,) = await statements.run("read_run_totals", project_id=project_id, keys=list(keys))
    return {key: value for key, value in rows if value}


async def list_runs(
    statements: Statements, name: str, wanted: Columns[Run] = RUN, **args: Any
) -> list[Run]:
    """By a statement that returns only runs."""
    return await read_whole(statements, name, wanted.read_all, fields=wanted.stored, **args)


async def texts_of(
    statements: Statements, ids: Sequence[str], wanted: Collection[str]
) -> dict[str, tuple[RunTexts, int]]:
    """By id, each with where its log ends. A run that has been deleted is absent."""

    def decode(rows: list[Any]) -> dict[str, tuple[RunTexts, int]]:
        found = {}
        for run_id, log_parts, diff, changes in rows:
            log, length, end = log_parts or (None, 0, 0)
            if len(log or "") != length:
                raise TornRead
            found[run_id] = RunTexts(log, diff, changes and _CHANGES.validate_json(changes)), end
        return found

    return await read_whole(statements, "read_run_texts", decode, ids=ids, texts=list(wanted))
