"""Holds what callers were told against the server's exports."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

import orjson

from benchmarks.client import expect
from benchmarks.soak.caller import Caller
from benchmarks.soak.ledger import Ledger, marks_in
from benchmarks.soak.traffic import PROJECT, edges_of_an_import

Record = dict[str, Any]

_PROJECTS = """query($after: String) {
  projects(after: $after) { nodes { identifier } pageInfo { hasNextPage endCursor } }
}"""


async def read_exports(caller: Caller) -> dict[str, list[Record]]:
    exports, after = {}, None
    while True:
        page = await caller.read(_PROJECTS, after=after)
        for identifier in (project["identifier"] for project in page["nodes"]):
            path = f"/export/{identifier}"
            reply = await caller.settle(partial(caller.client.request, "GET", path))
            expect(f"The status of {path}", reply.status, 200)
            exports[identifier] = list(map(orjson.loads, reply.body.splitlines()))
        if not page["pageInfo"]["hasNextPage"]:
            return exports
        after = page["pageInfo"]["endCursor"]


def faults(ledger: Ledger, exports: dict[str, list[Record]]) -> dict[str, int]:
    """How often each promise was broken."""
    stored = Counter(mark for export in exports.values() for mark in _stored_marks(export))
    copies = [(write, [stored[mark] for mark in write.marks]) for write in ledger.writes]
    main, imported = exports[PROJECT], [it for name, it in exports.items() if name != PROJECT]
    statuses = {task["ref"]: task["status"] for task in _of_kind("task", main)}
    done = {ref for ref, status in statuses.items() if status == "DONE"}
    edges, revisions = edges_of_an_import(), _expected_revisions(main)
    return {
        "Writes lost": sum(write.acknowledged and not any(found) for write, found in copies),
        "Writes duplicated": sum(max(found) > 1 for _, found in copies),
        "Writes refused, yet stored": sum(
            not write.acknowledged and any(found) for write, found in copies
        ),
        "Plans or imports half there": sum(any(found) and not all(found) for _, found in copies),
        "Imports with the wrong edges": sum(len(_of_kind("edge", it)) != edges for it in imported),
        "Finished tasks not DONE, or finished twice": (
            len(ledger.finished_refs) - len(done.intersection(ledger.finished_refs))
        ),
        "Epics DONE before their children, or not after them": sum(
            (epic in done) != done.issuperset(children) for epic, children in ledger.epics.items()
        ),
        "Tasks that went on without their answer": sum(
            statuses[asker] != "PLANNED" for asker in ledger.open_questions.values()
        ),
        "Projects with a gap or a repeat in their revisions": sum(
            [event["revision"] for event in _of_kind("event", export)]
            != _expected_revisions(export)
            for export in exports.values()
        ),
        "Revisions that the subscriber missed": len(set(revisions) - set(ledger.revisions_seen)),
        "Revisions that it saw again, out of order or unstored": sum(
            not earlier < revision <= len(revisions)
            for earlier, revision in zip(
                [0, *ledger.revisions_seen], ledger.revisions_seen, strict=False
            )
        ),
        "New tasks that the next search missed": ledger.missed_by_search,
        "500s and INTERNAL errors": len(ledger.internal_errors),
    }


def last_revision(export: list[Record]) -> int:
    (project,) = _of_kind("project", export)
    return project["revision"]


def _expected_revisions(export: list[Record]) -> list[int]:
    return list(range(1, last_revision(export) + 1))


def _of_kind(kind: str, export: list[Record]) -> list[Record]:
    return [record for record in export if record.get("kind") == kind]


def _stored_marks(export: list[Record]) -> Iterator[str]:
    for task in _of_kind("task", export):
        yield from marks_in(task["title"]) + marks_in(task.get("execution_record"))
    for edge in _of_kind("edge", export):
        yield from marks_in(edge["note"])
    for event in _of_kind("event", export):
        if event["type"] == "CLAIM_ACQUIRED":
            yield from marks_in(event["worker"])
        elif event.get("field") == "review":
            yield from marks_in(event["after"])
