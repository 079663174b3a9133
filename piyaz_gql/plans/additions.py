"""What of a plan a project still lacks, as the parts of a `planApply`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json
from piyaz_gql.model.plan_shape import Entry, Plan
from piyaz_gql.plans.matching import DETAILS, IDENTITY, differences, match

_EDGE_TYPES = {"dependsOn": "DEPENDS_ON", "relatesTo": "RELATES_TO"}
_TASKS_AT_ONCE = 25  # a query may hold only so many fields
_RULES = "query($id: ID!) { project(id: $id) { rules { text paths tags } } }"
_TASKS = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  tasks({PAGE}) {{ nodes {{ {IDENTITY} }} {PAGE_INFO} }}
}} }}"""
_EDGES = f"""query($id: ID!, $after: String) {{ project(id: $id) {{
  edges({PAGE}) {{
    nodes {{ edgeType note sourceTask {{ ref }} targetTask {{ ref }} }} {PAGE_INFO}
  }}
}} }}"""

Path = tuple[str, ...]


class Existing(NamedTuple):
    key: str
    ref: str
    title: str
    status: str
    differs: list[str]


@dataclass
class Additions:
    tasks: list[tuple[Entry, Json]] = field(default_factory=list)
    edges: list[Json] = field(default_factory=list)  # those that start at a stored task
    rules: list[Json] = field(default_factory=list)
    existing: list[Existing] = field(default_factory=list)
    _origins: dict[Path, Path] = field(default_factory=dict)

    def path_in_plan(self, path: Sequence[str]) -> Path:
        """From a path into what was sent, which leaves some of the plan out."""
        return (*self._origins.get(tuple(path[:2]), path[:2]), *path[2:])

    def add_rule(self, index: int, rule: Json) -> None:
        self._origins["addRules", str(len(self.rules))] = "addRules", str(index)
        self.rules.append(rule)

    def add_task(self, index: int, entry: Entry, task: Json) -> None:
        self._origins["tasks", str(len(self.tasks))] = "tasks", str(index)
        self.tasks.append((entry, task | ({"planKey": entry.key} if entry.has_key else {})))

    def add_edge(self, origin: Path, edge: Json) -> None:
        self._origins["edges", str(len(self.edges))] = origin
        self.edges.append(edge)


def additions_to(client: Client, project: str, plan: Plan, again: bool) -> Additions:
    additions = Additions()
    rules = {_rule_mark(rule) for rule in client.get("project.rules", _RULES, id=project)}
    for index, rule in enumerate(plan.rules):
        if _rule_mark(rule) not in rules:
            additions.add_rule(index, rule)
    stored = [] if again else list(client.nodes("project.tasks", _TASKS, id=project))
    refs = match(plan.entries, stored)
    details = {task["ref"]: task for task in _details(client, list(refs.values()))}
    notes = _edge_notes(client, project) if refs else {}
    for index, entry in enumerate(plan.entries):
        given = _with_refs(entry.task, refs)
        if not (task := details.get(refs.get(entry.key))):
            additions.add_task(index, entry, given)
            continue
        ref, differs = task["ref"], list(differences(given, task))
        for name, edge_type in _EDGE_TYPES.items():
            for number, edge in enumerate(given.get(name, ())):
                target = edge["targetTaskId"]
                if (note := notes.get((edge_type, ref, target))) is None:
                    origin = "tasks", str(index), "task", name, str(number)
                    additions.add_edge(origin, edge | {"sourceTaskId": ref, "edgeType": edge_type})
                elif note != edge["note"]:
                    differs.append(f"its note on {target}")
        additions.existing.append(Existing(entry.key, ref, task["title"], task["status"], differs))
    return additions


def _rule_mark(rule: Json) -> tuple[str, frozenset[str], frozenset[str]]:
    return rule["text"], frozenset(rule.get("paths", ())), frozenset(rule.get("tags", ()))


def _with_refs(task: Json, refs: dict[str, str]) -> Json:
    """With the ref of each stored task in the place of its key."""
    given = dict(task)
    if (parent := task.get("parentId")) in refs:
        given["parentId"] = refs[parent]
    for name in task.keys() & _EDGE_TYPES:
        given[name] = [
            edge | {"targetTaskId": refs.get(edge["targetTaskId"], edge["targetTaskId"])}
            for edge in task[name]
        ]
    return given


def _details(client: Client, refs: Sequence[str]) -> Iterator[Json]:
    for start in range(0, len(refs), _TASKS_AT_ONCE):
        some = enumerate(refs[start : start + _TASKS_AT_ONCE])
        asked = " ".join(f't{n}: task(id: "{ref}") {{ {DETAILS} }}' for n, ref in some)
        yield from filter(None, client.query(f"{{ {asked} }}").values())


def _edge_notes(client: Client, project: str) -> dict[tuple[str, str, str], str]:
    notes = {}
    for edge in client.nodes("project.edges", _EDGES, id=project):
        source, target = edge["sourceTask"]["ref"], edge["targetTask"]["ref"]
        notes[edge["edgeType"], source, target] = edge["note"]
        if edge["edgeType"] == "RELATES_TO":
            notes[edge["edgeType"], target, source] = edge["note"]
    return notes
