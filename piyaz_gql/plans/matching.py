"""Finds the stored task that each entry of a plan already is, and says how the two differ.

Stored tasks are as the API gives them. A title alone is not enough, since two epics may each have
"Write the tests". Neither is a key, since two files may each have `api`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from datetime import datetime
from unicodedata import normalize

from piyaz_gql.model.plan_shape import Entry, Json

IDENTITY = "ref title status externalId planKey parent { id ref }"
DETAILS = """ref title status parent { id ref } kind description implementationPlan priority
  estimate category notBefore tags files assignees acceptanceCriteria { text }"""

_SET_WHOLE = "title kind description implementationPlan priority estimate category".split()
# Work adds to these, so only what the task lacks counts.
_ADDED_TO = ("tags", "files", "assignees")
_NOT_STORED = "not stored"


def match(entries: Sequence[Entry], stored: Sequence[Json]) -> dict[str, str]:
    """By key, the refs of the entries that the project has."""
    matching = _Matching(entries, stored)
    matching.pair(lambda entry: entry.task.get("externalId"), lambda task: task["externalId"])
    matching.by_place()
    titles = {_title(task) for task in stored}
    keys = {task["planKey"] for task in stored}
    familiar = sum(_title(entry.task) in titles for entry in entries)
    retitled = sum(entry.key in keys and _title(entry.task) not in titles for entry in entries)
    # Keys count only in a file that has plainly been applied before.
    if (matching.refs or familiar > 1) and familiar >= retitled:
        matching.pair(lambda entry: entry.has_key and entry.key, lambda task: task["planKey"])
        matching.by_place()
    return matching.refs


class _Matching:
    def __init__(self, entries: Sequence[Entry], stored: Sequence[Json]) -> None:
        self.refs: dict[str, str] = {}
        self._entries = entries
        self._keys = {entry.key for entry in entries}
        self._stored = sorted(stored, key=lambda task: task["status"] == "CANCELLED")
        parents = (task["parent"] for task in stored if task["parent"])
        self._refs_by_id = {parent["id"].upper(): parent["ref"] for parent in parents}

    def pair(
        self, of_entry: Callable[[Entry], Hashable], of_task: Callable[[Json], Hashable]
    ) -> bool:
        """Pairs those that have the same mark, in order. Says whether there were any."""
        taken, before = set(self.refs.values()), len(self.refs)
        free: dict[Hashable, list[str]] = defaultdict(list)
        for task in reversed(self._stored):
            if task["ref"] not in taken:
                free[of_task(task)].append(task["ref"])
        for entry in self._entries:
            if entry.key not in self.refs and (mark := of_entry(entry)) and free[mark]:
                self.refs[entry.key] = free[mark].pop()
        return len(self.refs) > before

    def by_place(self) -> None:
        """The same title under the same parent, a level at a time. Keys tell twins apart."""
        while self.pair(
            lambda entry: entry.has_key and (self._place(entry), entry.key),
            lambda task: (_place(task), task["planKey"]),
        ) or self.pair(self._place, _place):
            pass

    def _place(self, entry: Entry) -> tuple[str, str | None]:
        if (parent := entry.task.get("parentId")) in self._keys:
            parent = self.refs.get(parent, _NOT_STORED)
        elif parent:
            parent = self._refs_by_id.get(parent.upper(), parent.upper())
        return _title(entry.task), parent


def _title(task: Json) -> str:
    """An editor may change how accents and spaces are stored when it saves a file."""
    return " ".join(normalize("NFKC", task["title"]).casefold().split())


def _place(task: Json) -> tuple[str, str | None]:
    return _title(task), task["parent"] and task["parent"]["ref"]


def differences(given: Json, task: Json) -> Iterator[str]:
    """The fields in which a task is not what the plan says. `given` names stored tasks by ref."""
    yield from (name for name in _SET_WHOLE if name in given and given[name] != task[name])
    criteria = [criterion["text"] for criterion in task["acceptanceCriteria"]]
    if set(given.get("acceptanceCriteria", criteria)) != set(criteria):
        yield "acceptanceCriteria"
    yield from (name for name in _ADDED_TO if not set(given.get(name, ())) <= set(task[name]))
    if "notBefore" in given and _time(given["notBefore"]) != _time(task["notBefore"]):
        yield "notBefore"
    names_of_parent = [name.upper() for name in (task["parent"] or {}).values()] or [""]
    if given.get("parentId", "").upper() not in names_of_parent:
        yield "parent"


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
