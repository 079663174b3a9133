"""What the links between Beads issues mean here."""

from collections.abc import Collection, Sequence
from contextlib import suppress

import orjson

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.holds import Hold, Holds
from piyaz_gql.formats.keywords import keyword, slug
from piyaz_gql.formats.relations import Relation, Relations, Structure
from piyaz_gql.formats.rings import Pair
from piyaz_gql.model import limits
from piyaz_gql.model.enums import FINISHED
from piyaz_gql.model.graphs import adjacency
from piyaz_gql.model.imported_notes import beads_note

_PARENT_TYPES = {"parentchild", "parent"}
_BLOCKING_TYPES = {
    keyword(name): name for name in ("blocks", "blocked-by", "conditional-blocks", "waits-for")
}
_LOOSE_TYPES = {
    *("related", "relatesto", "discoveredfrom", "repliesto", "duplicates", "supersedes", "tracks"),
    *("authoredby", "assignedto", "approvedby", "attests", "until", "causedby", "validates"),
    "delegatedfrom",
}
_PARENT_NOTE = beads_note("parent-child")


def links_of(issue: Entry) -> list[Entry]:
    return issue.entries("dependencies", text_is="depends_on_id")


def type_of(link: Entry) -> str:
    """`bd show --json` lists the issues at the far end, each with a `dependency_type`."""
    return link.label("type") or link.label("dependency_type")


def _gate_of(link: Entry) -> str:
    """Its metadata is an object, or the text of one."""
    metadata = link.values.get("metadata")
    if isinstance(metadata, str):
        with suppress(ValueError):
            metadata = orjson.loads(metadata)
    return str(metadata.get("gate", "")).strip() if isinstance(metadata, dict) else ""


class Links:
    def __init__(
        self,
        ids: Sequence[str],
        over: Collection[str],
        pinned: Collection[str],
        holds: Holds,
        findings: Findings,
    ) -> None:
        """`over` holds the ids of skipped issues that are closed or deleted."""
        self._ids = ids
        self._numbers = {issue_id: number for number, issue_id in enumerate(ids, 1)}
        self._over = over
        self._pinned = pinned
        self._holds = holds
        self._findings = findings
        self._relations = Relations(ids, findings)
        self._with_parent_link: set[int] = set()
        self._named_parents: dict[int, str] = {}
        self._waits: dict[Pair, bool] = {}  # whether one closed child is enough

    def add(self, issue: Entry) -> None:
        for link in links_of(issue):
            self._add_link(link)
        if parent := issue.label("parent"):
            self._named_parents[self._numbers[issue.name]] = parent

    def settle(self) -> Structure:
        self._add_unlinked_parents()
        self._add_waits()
        return self._relations.settle()

    def _add_link(self, link: Entry) -> None:
        source_id = link.label("issue_id") or link.name
        target_id = link.label("depends_on_id") or link.label("id")
        source, target = self._numbers.get(source_id), self._numbers.get(target_id)
        spelt = type_of(link)
        kind = keyword(spelt or "blocks")
        if source:
            self._hold(source, kind, spelt, target_id)
            if kind in _PARENT_TYPES:
                self._with_parent_link.add(source)
        if not source or not target:
            self._relations.add_dangling(source_id, target_id or "no id")
            return
        if not spelt:
            link.changed("A dependency with no type was read as blocks", target_id)
        if kind in _PARENT_TYPES:
            self._relations.add(Relation.CHILD, source, target, _PARENT_NOTE)
        elif kind == "waitsfor":
            self._waits[source, target] = keyword(_gate_of(link)) == "anychildren"
        elif kind in _BLOCKING_TYPES:
            note = beads_note(_BLOCKING_TYPES[kind])
            self._add_blocker(source, target, note)
        else:
            note = beads_note(slug(spelt)[: limits.LABEL])
            self._relations.add(Relation.RELATED, source, target, note)

    def _add_blocker(self, source: int, target: int, note: str) -> None:
        is_pinned = self._ids[target - 1] in self._pinned
        self._relations.add(
            Relation.RELATED if is_pinned else Relation.DEPENDENT, source, target, note
        )
        if is_pinned:
            self._changed(
                "A pinned issue blocks nothing, so the link became RELATES_TO", source, target
            )

    def _changed(self, reason: str, source: int, target: int) -> None:
        self._findings.changed(reason, f"{self._ids[source - 1]} -> {self._ids[target - 1]}")

    def _hold(self, source: int, kind: str, spelt: str, target_id: str) -> None:
        if kind == "conditionalblocks":
            self._holds.hold(source, Hold.FALLBACK, target_id)
        elif kind in _BLOCKING_TYPES:
            if not any(target_id in known for known in (self._numbers, self._over, self._pinned)):
                self._holds.hold(source, Hold.OUTSIDE_BLOCKER, target_id)
        elif kind not in _PARENT_TYPES and kind not in _LOOSE_TYPES:
            self._holds.hold(source, Hold.UNKNOWN_LINK, spelt)

    def _add_unlinked_parents(self) -> None:
        """`x-1.2` is a child of `x-1`, unless the issue says otherwise."""
        for number, issue_id in enumerate(self._ids, 1):
            if number in self._with_parent_link:
                continue
            named = self._named_parents.get(number)
            if parent := self._numbers.get(named or issue_id.rpartition(".")[0]):
                self._relations.add(Relation.CHILD, number, parent, _PARENT_NOTE)
            elif named:
                self._relations.add_dangling(issue_id, named)

    def _add_waits(self) -> None:
        note = beads_note("waits-for")
        children = adjacency(pair[::-1] for pair in self._relations.stated(Relation.CHILD))
        for (source, target), is_one_enough in self._waits.items():
            awaited = [child for child in children.get(target, ()) if child != source]
            if not awaited:
                reason = "A waits-for link to an issue with no children became RELATES_TO"
            elif is_one_enough and any(self._holds.statuses[n - 1] in FINISHED for n in awaited):
                reason = "A waits-for link for any child became RELATES_TO, as one is closed"
                awaited = []
            else:
                reason = "A waits-for link became a dependency on each child of its target"
            for child in awaited:
                self._add_blocker(source, child, note)
            if not awaited:
                self._relations.add(Relation.RELATED, source, target, note)
            self._changed(reason, source, target)
