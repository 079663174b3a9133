"""Whose events alter a task's AGENT document, and which of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.torn import read_whole, whole
from piyaz_gql.model import edits
from piyaz_gql.model.enums import PARKING
from piyaz_gql.model.links import PULL_REQUEST_PATH
from piyaz_gql.model.records import Rule, Task
from piyaz_gql.model.rules import applying

_RESULT_FIELDS = edits.RECORD_FIELDS | {"status", "prUrl", "addLinks", "removeLinks"}
WHAT_MATTERS = {
    "fields_of": {
        "own": sorted(edits.SPEC_FIELDS | edits.DECISION_FIELDS | {"parentId", "message"}),
        "ancestor": sorted(edits.INHERITED_FIELDS | {"parentId", "status"}),
        "prerequisite": sorted(_RESULT_FIELDS | edits.DECISION_FIELDS | {"branch", "commit"}),
        "inherited_from": [],  # an ancestor of a prerequisite, of which only the edges matter
    },
    "parking": sorted(PARKING),
    "pull_request": f"[^?#]*{PULL_REQUEST_PATH}.*",
}


async def read_sources(runner: Runner, asked: Sequence[tuple[Task, int]]) -> list[dict[str, Any]]:
    """For each task and revision, what list_context_changes.cypher takes."""

    def decode(rows: list[Any]) -> list[dict[str, Any]]:
        found = {row["id"]: _sources(row) for row in rows}
        return [
            {"project_id": task.project_id, "since": since, **found.get(task.id, {})}
            for task, since in asked
        ]

    tasks = [{"id": task.id, "since": since} for task, since in asked]
    return await read_whole(runner, "read_context_sources", decode, tasks=tasks)


def _sources(row: Mapping[str, Any]) -> dict[str, Any]:
    whole(row.values())
    parts = dict.fromkeys(row["inherited_from"], "inherited_from")
    parts |= dict.fromkeys(row["walk"], "prerequisite")
    parts |= dict.fromkeys(row["ancestors"], "ancestor") | {row["ref"]: "own"}
    leading_on, children = {*row["inner"], *row["inherited_from"]}, set(row["children"])
    return {
        "sources": [
            {"ref": ref, "part": part, "all_edges": ref in leading_on, "is_child": ref in children}
            for ref, part in parts.items()
        ],
        "walk": list(set(row["walk"])),
        "inner": list(set(row["inner"])),
        "rule_revisions": [
            change["revision"]
            for change in row["rule_changes"]
            if applying([_scope(change)], row["files"], row["tags"])
        ],
    }


def _scope(change: Mapping[str, Any]) -> Rule:
    return Rule("", "", 0, *whole((change["paths"], change["tags"])))
