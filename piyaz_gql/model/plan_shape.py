"""Turns a plan into the input of `planApply`: a file, a call of `piyaz_plan` or a report's tasks.

It checks the plan's shape. What the values may be is for the server to say, and `Plan.place_of`
leads from its errors back to the plan.
"""

import re
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches
from enum import StrEnum
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from piyaz_gql.model import limits
from piyaz_gql.model.enums import Priority, TaskKind, TaskStatus
from piyaz_gql.model.errors import Refusal, quoted
from piyaz_gql.model.plan_tree import QUOTE_IT, Node, Pairs
from piyaz_gql.model.times import from_iso, iso

Json = dict[str, Any]

# Fields are named as in the API. These short names stand for some.
_SHORT_NAMES = {
    "criteria": "acceptanceCriteria",
    "plan": "implementationPlan",
    "parent": "parentId",
}
_EDGE_FIELDS = ("dependsOn", "relatesTo")
_HOURS = re.compile(r"([0-9]{1,9}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")


class Place(NamedTuple):
    line: int | None
    owner: str  # the task or the rule
    field: str = ""

    def at(self, node: Node, field: str | None = None) -> "Place":
        return Place(node.line, self.owner, self.field if field is None else field)


class Remark(NamedTuple):
    place: Place
    message: str

    def __str__(self) -> str:
        where = ", ".join(filter(None, (self.place.owner, self.place.field)))
        return f"{where}: {self.message}" if where else self.message


class Entry(NamedTuple):
    key: str  # made up if the file gives none
    has_key: bool
    depth: int
    task: Json


class Plan:
    def __init__(
        self,
        root: Node,
        *,
        key_prefix: str = "",
        default_note: str | None = None,
        fields: Collection[str] | None = None,
    ) -> None:
        """`key_prefix` starts made-up keys. `fields` are all that a task may have, by API name."""
        self.entries: list[Entry] = []
        self.rules: list[Json] = []
        self.problems: list[Remark] = []
        self._key_prefix, self._default_note = key_prefix, default_note
        self._readers = self._task_readers()
        self._known = [it for it in (*self._readers, "children") if not fields or it in fields]
        self._keys: set[str] = set()
        self._places: dict[tuple[str, ...], Place] = {}

        place = Place(root.line, "")
        if isinstance(root.value, Pairs):
            parts = self._fields(root, ("tasks", "rules"), place)
        elif isinstance(root.value, str):
            self._refuse(place, "A plan has `tasks:`, with a list of tasks under it.")
            return
        else:
            parts = {"tasks": root}
        for name, read in (("rules", self._rule), ("tasks", self._task)):
            if name in parts:
                for number, node in enumerate(
                    self._items(parts[name], place.at(parts[name], name)), 1
                ):
                    read(node, str(number))
        if len(self.entries) > limits.PLAN_TASKS:
            self._refuse(place, f"A plan holds at most {limits.PLAN_TASKS:,} tasks.")
        if not (self.entries or self.rules or self.problems):
            self._refuse(place, "The plan has no tasks and no rules.")

    @property
    def tasks(self) -> list[Json]:
        return [{"key": entry.key, "task": entry.task} for entry in self.entries]

    def place_of(self, field: Sequence[str]) -> Place:
        """Where the file has what a path into the input names, or else what holds it."""
        paths = (tuple(field[:length]) for length in range(len(field), 0, -1))
        return next((self._places[it] for it in paths if it in self._places), Place(None, ""))

    def _rule(self, node: Node, number: str) -> None:
        place = self._places["addRules", str(len(self.rules))] = Place(node.line, f"rule {number}")
        given = self._fields(node, ("text", "paths", "tags"), place, alone="text")
        self._require("text", given, place)
        readers = {"text": self._prose, "paths": self._labels, "tags": self._labels}
        rule = {name: readers[name](it, place.at(it, name)) for name, it in given.items()}
        self.rules.append({name: value for name, value in rule.items() if value is not None})

    def _task(self, node: Node, number: str, parent: Entry | None = None) -> None:
        if len(self.entries) > limits.PLAN_TASKS:
            return
        path = "tasks", str(len(self.entries))
        name = _name_of(node)
        place = self._places[path] = Place(node.line, f"task {quoted(name) if name else number}")
        given = self._fields(node, self._known, place, alone="title")
        self._require("title", given, place)
        children, task = given.pop("children", None), {}
        for field, value in given.items():
            inner = (*path, field) if field == "key" else (*path, "task", field)
            here = self._places[inner] = place.at(value, field)
            if (read := self._readers[field](value, here)) is not None:
                task[field] = read
            if isinstance(read, list):
                lines = self._edge_nodes(value) if field in _EDGE_FIELDS else _listed(value)
                self._places |= {(*inner, str(i)): here.at(it) for i, it in enumerate(lines)}
        if parent and "parentId" in task:
            self._refuse(place, "It is listed under `children`, so it cannot name a parent too.")
        if parent:
            task["parentId"] = parent.key
        key = task.pop("key", None)
        if key in self._keys:
            self._refuse(self._places[*path, "key"], f"The key {quoted(key)} is used twice.")
        elif key:
            self._keys.add(key)
        made_up = f"{self._key_prefix}{number}. {task.get('title', '')[:60]}"
        entry = Entry(key or made_up, bool(key), parent.depth + 1 if parent else 0, task)
        self.entries.append(entry)
        if children:
            for index, child in enumerate(self._items(children, place.at(children, "children")), 1):
                self._task(child, f"{number}.{index}", entry)

    def _task_readers(self) -> dict[str, Callable[[Node, Place], Any]]:
        return {
            **dict.fromkeys(("title", "description", "implementationPlan"), self._prose),
            **dict.fromkeys(("key", "parentId", "category", "externalId", "prUrl"), self._text),
            **dict.fromkeys(("acceptanceCriteria", "decisions"), self._sentences),
            **dict.fromkeys(("tags", "files", "assignees", "links"), self._labels),
            **dict.fromkeys(_EDGE_FIELDS, self._edges),
            "executionRecord": self._prose,
            "kind": partial(self._choice, TaskKind),
            "status": partial(self._choice, TaskStatus),
            "priority": partial(self._choice, Priority),
            "estimate": self._hours,
            "notBefore": self._time,
        }

    def _fields(
        self, node: Node, known: Collection[str], place: Place, alone: str = ""
    ) -> dict[str, Node]:
        """A bare text stands for the field `alone`."""
        if not isinstance(node.value, Pairs):
            start, colon, _ = str(node.value).partition(":")
            if node.is_unquoted and colon and start in known:
                self._refuse(place, f"`{start}:` needs an ordinary space after it.")
            return {alone: node}
        spellings = {_plain(name): name for name in known}
        spellings |= {short: name for short, name in _SHORT_NAMES.items() if name in known}
        fields: dict[str, Node] = {}
        for label, value in node.value.items:
            written = label.value if isinstance(label.value, str) else ""
            if (name := spellings.get(_plain(written))) is None:
                close = get_close_matches(_plain(written), spellings, 1)
                advice = f"Did you mean `{spellings[close[0]]}`?" if close else ""
                advice = advice or f"There are: {', '.join(known)}."
                self._refuse(place.at(label), f"There is no field {quoted(written)}. {advice}")
            elif name in fields:
                self._refuse(place.at(label, name), "It is given twice. Is a `-` missing?")
            else:
                fields[name] = value
        return fields

    def _require(self, name: str, given: dict[str, Node], place: Place) -> None:
        if name not in given or given[name].value is None:
            self._refuse(place, f"It has no `{name}`.")

    def _items(self, node: Node, place: Place) -> list[Node]:
        if node.value is None or isinstance(node.value, list):
            return node.value or []
        self._refuse(place, "It must be a list: start each item with `- `.")
        return []

    def _text(self, node: Node, place: Place) -> str | None:
        if re.match(r"#[^\s#]", node.comment):
            self._refuse(place, f"YAML would drop {quoted(node.comment)} as a comment. {QUOTE_IT}")
        if node.value is None or isinstance(node.value, str):
            return node.value
        found = "a list" if isinstance(node.value, list) else "`name: value`"
        self._refuse(place, f"It must be text, but reads as {found}. {QUOTE_IT}")
        return None

    def _prose(self, node: Node, place: Place) -> str | None:
        if re.match(r"#[\s#].*\w", node.comment):
            advice = "Put the text in quotes; or if it is a comment, two spaces before the `#`."
            self._refuse(place, f"YAML would drop {quoted(node.comment)} as a comment. {advice}")
        return self._text(node, place)

    def _each(
        self, read: Callable[[Node, Place], str | None], node: Node, place: Place
    ) -> list[str]:
        if node.value is None:
            read(node, place)
        items = _listed(node)
        for item in items:
            if item.value is None and not item.comment:
                self._refuse(place.at(item), "An item is empty. To mean `null` or `~`, quote it.")
        return [text for item in items if (text := read(item, place.at(item))) is not None]

    def _sentences(self, node: Node, place: Place) -> list[str]:
        for one, other in pairwise(_listed(node) if node.is_in_brackets else ()):
            if one.is_unquoted and other.is_unquoted and _is_one_sentence(one.value, other.value):
                cut = f"The comma before {quoted(str(other.value))} would start another item."
                advice = "Put each item in quotes, or on a line of its own after `- `."
                self._refuse(place.at(other), f"{cut} {advice}")
                break
        return self._each(self._prose, node, place)

    def _labels(self, node: Node, place: Place) -> list[str]:
        if isinstance(node.value, str) and re.search("[,\n]", node.value):
            self._refuse(place, "Write several as a list, such as [one, two].")
        return self._each(self._text, node, place)

    def _choice(self, choices: type[StrEnum], node: Node, place: Place) -> str | None:
        if (text := self._text(node, place)) is None:
            return None
        if (choice := {_plain(it): it for it in choices}.get(_plain(text))) is None:
            self._refuse(place, f"{quoted(text)} is not one of {', '.join(choices).lower()}.")
        return choice

    def _hours(self, node: Node, place: Place) -> float | None:
        if (text := self._text(node, place)) is None:
            return None
        if _HOURS.fullmatch(text.strip()):
            return float(text)
        self._refuse(place, f"{quoted(text)} is not a number of hours, such as 1.5.")
        return None

    def _time(self, node: Node, place: Place) -> str | None:
        try:
            return (text := self._text(node, place)) and iso(from_iso(text))
        except Refusal as refusal:
            self._refuse(place, str(refusal))
            return None

    def _edges(self, node: Node, place: Place) -> list[Json]:
        edges = []
        for item in self._edge_nodes(node):
            here = place.at(item)
            given = self._fields(item, ("key", "note"), here, alone="key")
            target = self._text(given.get("key", Node(None)), here)
            note = self._prose(given.get("note", Node(None)), here) or self._default_note
            if target is None or note is None:
                example = f"{target or 'KEY'}: what this task gets from it"
                self._refuse(here, f"Each needs a key or ref, and a note: `{example}`.")
            edges.append({"targetTaskId": target, "note": note})
        return edges

    def _edge_nodes(self, node: Node) -> list[Node]:
        """Each edge as `{key: KEY, note: NOTE}`, though it may be written `KEY: NOTE`."""
        edges = []
        for item in _listed(node):
            pairs = item.value.items if isinstance(item.value, Pairs) else []
            keys = [str(value.value) for name, value in pairs if name.value == "key"]
            # A lone `key: Reads its table` is the note on a task whose key is "key".
            if not pairs or (keys and (len(pairs) > 1 or self._default_note or " " not in keys[0])):
                edges.append(item)
                continue
            for key, note in pairs:
                edges.append(Node(Pairs([(Node("key"), key), (Node("note"), note)]), key.line))
        return edges

    def _refuse(self, place: Place, message: str) -> None:
        self.problems.append(Remark(place, message))


def _plain(name: str) -> str:
    return re.sub("[-_ ]", "", name).lower()


def _is_one_sentence(before: object, after: object) -> bool:
    """Whether the texts on the two sides of a comma read as one: "Takes one, two or none"."""
    if not (isinstance(before, str) and isinstance(after, str)):
        return False
    words_before, words_after = len(before.split()), len(after.split())
    if after[0].islower() or after[0].isdigit():
        return words_before + words_after > 2
    return words_before > 2 and words_after == 1  # "Works in Chrome, Firefox"


def _listed(node: Node) -> list[Node]:
    """One item needs no list around it."""
    if node.value is None:
        return []
    return node.value if isinstance(node.value, list) else [node]


def _name_of(task: Node) -> str | None:
    pairs = task.value.items if isinstance(task.value, Pairs) else [(Node("title"), task)]
    names = (it.value for field in ("key", "title") for name, it in pairs if name.value == field)
    return next((name for name in names if isinstance(name, str)), None)
