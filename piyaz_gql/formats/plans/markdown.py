"""Reads a Markdown plan, in any of its dialects."""

import re
from collections.abc import Iterator
from pathlib import Path

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import paragraphs
from piyaz_gql.formats.plan import ImportedTask
from piyaz_gql.formats.plans import dialects
from piyaz_gql.formats.plans.assembly import Assembly, UniqueIds, WrittenPlan
from piyaz_gql.formats.plans.blocks import read_blocks
from piyaz_gql.formats.plans.dialects import Dialect, Groups
from piyaz_gql.formats.plans.items import Item
from piyaz_gql.formats.plans.mentions import paths_in, prerequisites_in
from piyaz_gql.formats.plans.outline import outline
from piyaz_gql.formats.plans.requirements import Requirements
from piyaz_gql.formats.plans.source import Source, read_source
from piyaz_gql.formats.spool import Spool
from piyaz_gql.model import limits
from piyaz_gql.model.enums import TaskStatus
from piyaz_gql.model.plan_places import feature_of

_STATUSES = {
    **dict.fromkeys(["", "~"], TaskStatus.PLANNED),
    **dict.fromkeys("xX✓✔✅", TaskStatus.DONE),
    "-": TaskStatus.IN_PROGRESS,
}
_PUT_OFF = re.compile(r"(?<![\w`])(?:SKIPPED|DEFERRED)(?![\w`])")
# Spec Kit's template tells how to read the list and share it out, which no task needs to be told.
_TEMPLATE_SECTION = re.compile(
    r"Format:|Path Conventions|Dependencies (?:&|and) Execution Order|Task Summary"
    r"|Parallel (?:Example|Execution|Opportunities)|Implementation Strategy"
)
_TITLE_OPENING = re.compile(r"(?:Implementation )?(?:Plan|Tasks)(?:: *| - |$)", re.IGNORECASE)


def read_markdown(path: Path, spool: Spool, findings: Findings) -> WrittenPlan:
    source = read_source(path, findings)
    blocks = read_blocks(source.text)
    waves = dialects.take_waves(blocks)
    top = outline(blocks, findings)
    dialect = dialects.dialect_of(top, source)
    title = _take_title(top) or feature_of(source.path)
    _keep_only_tasks(top, dialect, findings)
    top.title = title or (source.path.stem if source.path else "") or "Plan"
    name = feature_of(source.path) or (str(source.path) if source.path else top.title)
    reader = _Reader(top, name[-limits.LABEL :], dialect, findings)
    assembly = Assembly(reader.ids, spool, findings)
    reader.add_tasks(assembly, source)
    plan = assembly.plan(dialect, title, reader.orders(waves))
    plan.names_its_feature = feature_of(source.path) is not None
    return plan


def _take_title(top: Item) -> str | None:
    """A first heading that is the only one of its rank is the file's title, and no phase."""
    first, *others = top.children
    if first.level != 1 or first.is_box or first.stated_id or any(o.level for o in others):
        return None
    top.body += first.body
    top.children = first.children
    for child in top.children:
        child.parent = top
    opening = _TITLE_OPENING.match(first.title)
    return first.title[opening.end() if opening else 0 :] or None


def _keep_only_tasks(top: Item, dialect: Dialect, findings: Findings) -> None:
    """A heading with no box below it joins the description of the one that it is under."""
    for item in reversed(list(top.walk())):
        tasks = []
        for child in item.children:
            if child.is_box or child.children:
                tasks.append(child)
            elif dialect == "speckit" and _TEMPLATE_SECTION.match(child.text):
                findings.skipped("A section on how to work through the list", child.text)
            elif child.description:
                heading = f"{'#' * min(child.level, 6)} {child.text}"
                item.add_paragraphs([heading, "", child.description])
            else:
                findings.skipped("A heading with no task or text below it", child.text)
        item.children = tasks


class _Reader:
    def __init__(self, top: Item, name: str, dialect: Dialect, findings: Findings) -> None:
        self._top = top
        self._dialect = dialect
        self._findings = findings
        self._items = list(top.walk())
        self._positions = {item: position for position, item in enumerate(self._items, 1)}
        self._by_id: dict[str, Item] = {}
        self.ids = self._choose_ids(name)

    def _choose_ids(self, name: str) -> list[str]:
        """Boxes with ids choose first, since texts cite those."""
        unique, chosen = UniqueIds(), {}
        for item in sorted(self._items[1:], key=lambda it: (not it.stated_id, not it.is_box)):
            wanted = item.name
            if wanted not in unique and item.stated_id:
                self._by_id[_plain(wanted)] = item
            elif item.stated_id:
                self._findings.changed("An id that is used again got a number, as in 3.2~2", wanted)
            elif wanted in unique and item.parent and item.parent is not self._top:
                wanted = f"{item.parent.name}/{wanted}"
            chosen[item] = unique.take(wanted)
        return [unique.take(name), *(chosen[item] for item in self._items[1:])]

    def add_tasks(self, assembly: Assembly, source: Source) -> None:
        requirements, statuses = Requirements(source.beside, self._findings), self._statuses()
        ticked_above: set[Item] = set()
        for item, name in zip(self._items, self.ids, strict=True):
            parent, text = item.parent, f"{item.text}\n{item.description}"
            if parent and (parent in ticked_above or (parent.is_box and _is_ticked(parent))):
                ticked_above.add(item)
            is_complete = not item.is_box or self._add_dependencies(assembly, item, text)
            cited = requirements.cited_by(item) if parent else _documents(source)
            task = ImportedTask(
                external_id=name,
                title=self._title(item),
                status=statuses[item],
                description=paragraphs(item.description, *cited) or "",
                tags=[label for label in item.labels if label.upper() != "DONE"],
                files=paths_in(text) if item.is_box else [],
            )
            is_open = task.status != TaskStatus.DONE
            held_as = _why_held(item, item in ticked_above, is_complete) if is_open else None
            entry = Entry({}, f"Line {item.line or 1}", name, self._findings)
            assembly.add(task, entry, self._positions[parent] if parent else None, held_as)

    def _title(self, item: Item) -> str:
        # In a checklist, "3.5 mm jack" is more likely a text than a number and a text.
        is_text = self._dialect == "checklist" and item.stated_id[:1].isdigit()
        return item.text if is_text else item.title

    def _statuses(self) -> dict[Item, TaskStatus]:
        found: dict[Item, TaskStatus] = {}
        for item in reversed(self._items):
            if item.mark is not None:
                found[item] = _STATUSES.get(item.mark, TaskStatus.DRAFT)
            else:
                is_done = all(found[child] == TaskStatus.DONE for child in item.children)
                found[item] = TaskStatus.DONE if is_done else TaskStatus.PLANNED
        return found

    def _add_dependencies(self, assembly: Assembly, item: Item, text: str) -> bool:
        """Whether all that it names is in the file."""
        is_complete, source = True, self._positions[item]
        for names in dict.fromkeys(prerequisites_in(text, self._dialect == "speckit")):
            first, last = (self._by_id.get(_plain(name)) for name in names)
            if first and last:
                start, end = sorted([self._positions[first], self._positions[last]])
                for target in range(start, end + 1):
                    other = self._items[target - 1]
                    if other in (first, last) or (other.is_box and other.stated_id):
                        assembly.depend(source, target)
            elif self._by_id:
                is_complete, missing = False, names[bool(first)]
                reason = "A dependency on a task that is not in the file"
                self._findings.skipped(reason, f"{item.name} -> {missing}")
        return is_complete

    def orders(self, waves: list[list[str]]) -> Iterator[list[list[int]]]:
        for groups in self._orders(waves):
            yield [[self._positions[item] for item in group] for group in groups]

    def _orders(self, named_waves: list[list[str]]) -> Iterator[Groups]:
        waves, unknown = dialects.find_waves(named_waves, self._by_id)
        for name in unknown:
            self._findings.skipped("A task of a wave that is not in the file", name)
        if waves:
            yield from dialects.in_waves(self._top, waves)
        elif self._dialect != "checklist":
            yield from dialects.in_file_order(self._items)
        else:
            reason = "A checklist states no order, so all of its open tasks can start at once"
            self._findings.changed(reason, self.ids[0])


def _plain(task_id: str) -> str:
    """T-012, T012 and T12 are one."""
    return re.sub(r"^T-?0*", "T", task_id)


def _is_ticked(box: Item) -> bool:
    return _STATUSES.get(box.mark or "") == TaskStatus.DONE


def _why_held(item: Item, is_under_ticked: bool, has_its_prerequisites: bool) -> str | None:
    reasons = {
        "A box with a mark that is not known": item.is_box and item.mark not in _STATUSES,
        "An optional task": item.is_optional,
        "A task that says SKIPPED or DEFERRED": _PUT_OFF.search(item.text),
        "An open box under a ticked one": is_under_ticked,
        "A task that depends on one outside the file": not has_its_prerequisites,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _documents(source: Source) -> list[str]:
    paths = [source.path.parent / name if source.path else name for name in source.beside]
    listed = "".join(f"\n- {path}" for path in paths)
    return [f"The requirements and the design are in:\n{listed}"] if paths else []
