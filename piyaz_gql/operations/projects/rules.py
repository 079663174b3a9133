"""A project's rules: what every agent must follow."""

from collections.abc import Sequence

from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import Columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model import limits
from piyaz_gql.model.edits import short_id
from piyaz_gql.model.enums import ErrorCode, EventType
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import NewRule
from piyaz_gql.model.records import Project, Rule
from piyaz_gql.model.rules import applying
from piyaz_gql.operations.tasks.consequences import mark_under_way_stale

_RULES = Columns(Project, ["rules"])


async def rules_of(runner: Runner, project_ids: Sequence[str]) -> list[list[Rule]]:
    found = await read_whole(
        runner,
        "find_projects",
        lambda rows: {key: _RULES.read(row).rules for key, row in rows},
        keys=list(set(project_ids)),
        fields=_RULES.stored,
    )
    return [found.get(key, []) for key in project_ids]


async def change_rules(
    write: Write, add: Sequence[NewRule] | None, remove: Sequence[str] | None = None
) -> bool:
    """Whether any came or went. Adding one that is there, or removing one that is not, is idle."""
    if not add and not remove:
        return False
    project = write.project
    if not hasattr(project, "rules"):
        (project.rules,) = await rules_of(write.tx, [project.id])
        write.stored_project.rules = project.rules
    unwanted = set(map(short_id, remove or ()))
    removed = [rule for rule in project.rules if rule.id in unwanted]
    kept = [rule for rule in project.rules if rule.id not in unwanted]
    added = _new_rules(write, add or (), kept)
    if len(kept) + len(added) > limits.RULES:
        message = f"A project has at most {limits.RULES} rules."
        raise refusal(ErrorCode.LIMIT_EXCEEDED, message, ["add_rules"])
    project.rules = kept + added
    for rule in removed:
        _record(write, rule, "Removed", field="removeRules", before=rule.text)
    for rule in added:
        _record(write, rule, "Added", field="addRules", after=rule.text)
    if changed := removed + added:
        mark_under_way_stale(write, lambda task, _, tags: applying(changed, task.files, tags))
    return bool(changed)


def _new_rules(write: Write, given: Sequence[NewRule], there: list[Rule]) -> list[Rule]:
    new: list[Rule] = []
    for wanted in given:
        paths, tags = (
            list(dict.fromkeys(x or ())) for x in (wanted.get("paths"), wanted.get("tags"))
        )
        same = (wanted["text"], set(paths), set(tags))
        if not any((rule.text, set(rule.paths), set(rule.tags)) == same for rule in there + new):
            write.project.last_rule_number += 1
            rule_id = f"r{write.project.last_rule_number}"
            new.append(Rule(rule_id, wanted["text"], write.now, paths, tags))
    return new


def _record(write: Write, rule: Rule, verb: str, **change: str) -> None:
    summary = f"{verb} rule {rule.id} of project {write.project.identifier}"
    scope = {"rule_id": rule.id, "paths": rule.paths, "tags": rule.tags}
    write.record(EventType.PROJECT_UPDATED, summary, **scope, **change)
