"""Turns the plan that an agent wrote into the file that a person gets."""

import re
from enum import StrEnum
from typing import Any

import yaml

from piyaz_gql.model import limits
from piyaz_gql.model.plan_shape import Entry, Json, Plan


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)
_Dumper.add_multi_representer(StrEnum, lambda dumper, choice: dumper.represent_str(choice.lower()))


def title_of(requirements: str, otherwise: str) -> str:
    heading = re.search(r"\A\s*#+ +(\S.*)", requirements) or re.search(
        r"^# +(\S.*)", requirements, re.MULTILINE
    )
    return (heading[1].strip() if heading else otherwise)[: limits.TITLE]


def with_requirements(plan: Plan, title: str, requirements: str) -> str:
    """All tasks go under one that holds the requirements word for word, as no agent would."""
    tasks = {entry.key: _fields(entry) for entry in plan.entries}
    roots = []
    for task in tasks.values():
        if parent := tasks.get(task.get("parentId", "")):
            del task["parentId"]
            parent.setdefault("children", []).append(task)
        else:
            roots.append(task)
    # Those that go under a task of the project stay there.
    placed = [task for task in roots if "parentId" in task]
    loose = [task for task in roots if "parentId" not in task]
    is_one_epic = len(loose) == 1 and "children" in loose[0]
    top = loose[0] if is_one_epic else {"title": title, "children": loose}
    if requirements not in (own := top.get("description", "")):
        top["description"] = f"{requirements}\n\n{own}" if own else requirements
    top["children"] = top.pop("children")  # last, where a reader looks for them
    whole = ({"rules": plan.rules} if plan.rules else {}) | {"tasks": [top, *placed]}
    return yaml.dump(whole, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100_000)


def _fields(entry: Entry) -> Json:
    fields: Json = {"key": entry.key} if entry.has_key else {}
    for name, value in entry.task.items():
        if name in ("dependsOn", "relatesTo"):
            fields[name] = {edge["targetTaskId"]: edge["note"] for edge in value}
        else:
            fields["criteria" if name == "acceptanceCriteria" else name] = value
    return fields
