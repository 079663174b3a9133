"""A Markdown plan as a tree of boxes, under the headings that hold them."""

import re
from collections.abc import Iterator

from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count
from piyaz_gql.formats.lines import CONFLICT, bad_line
from piyaz_gql.formats.plans.blocks import Blocks
from piyaz_gql.formats.plans.items import BOX, BULLET, Item
from piyaz_gql.model import limits

_RULE = re.compile(r" *([-*_])(?: *\1){2,}")
_BOLD_LINE = re.compile(r"\*\*([^*]+?):?\*\*:?")
_BELOW_ALL_HEADINGS = 7
_NO_BOXES = (
    "this is neither JSON nor a list of tasks with boxes, such as `- [ ] Add the table`. "
    "To have a plan written from requirements, use `piyaz-gql draft`"
)


def outline(blocks: Blocks, findings: Findings) -> Item:
    """Its top stands for the whole file. A heading that holds no box is still in it."""
    builder = _Builder()
    for part in _parts(blocks, findings):
        if isinstance(part, list):
            builder.add_text(part)
        elif part.level:
            builder.add_heading(part)
        else:
            builder.add_box(part)
    builder.end_section()
    if not any(item.is_box for item in builder.top.walk()):
        raise bad_line(1, _NO_BOXES)
    return builder.top


def _parts(blocks: Blocks, findings: Findings) -> Iterator[Item | list[str]]:
    """Headings, boxes, and the lines between them. A fence's lines come together."""
    lines, number, count = blocks.lines, blocks.front_matter, 0
    fences = {span.start: span for span in blocks.fences}
    comments = {span.start: span for span in blocks.comments}
    if number:
        findings.skipped("Front matter", "line 1")
    while number < len(lines):
        line, end = lines[number], number + 1
        if span := fences.get(number):
            end = span.stop
            for inside in (n for n in span if BOX.match(lines[n])):
                findings.changed("A box in a code fence stayed text", f"line {inside + 1}")
            yield lines[number:end]
        elif span := comments.get(number):
            end = span.stop
            findings.skipped("An HTML comment", f"line {number + 1}")
        elif line.startswith(("<<<<<<< ", ">>>>>>> ")):
            raise bad_line(number + 1, CONFLICT)
        elif item := _item_at(blocks, number):
            check_count(count := count + 1, limits.PROJECT_TASKS - 1, "boxes and headings")
            end = blocks.headings[number].end if item.level and number in blocks.headings else end
            yield item
        elif not _RULE.fullmatch(line):
            yield [line]
        number = end


def _item_at(blocks: Blocks, number: int) -> Item | None:
    line, heading = blocks.lines[number], blocks.headings.get(number)
    if box := BOX.match(line):
        return _box(number, line, box)
    if heading:
        if box := BOX.match(heading.text):
            return _box(number, heading.text, box, heading.level)
        return Item(number + 1, heading.text, level=heading.level)
    following = next(filter(None, blocks.lines[number + 1 : number + 3]), "")
    if (bold := _BOLD_LINE.fullmatch(line)) and BOX.match(following):
        return Item(number + 1, bold[1], level=_BELOW_ALL_HEADINGS)
    return None


def _box(number: int, line: str, box: re.Match[str], level: int = 0) -> Item:
    text, mark = line[box.end() :].strip(), box["mark"].strip(" \ufe0f")
    return Item(number + 1, text, mark, len(box["lead"]), level, is_optional=bool(box["star"]))


class _Builder:
    def __init__(self) -> None:
        self.top = Item(0, "")
        self._headings = [self.top]  # those that the next line is under, outermost first
        self._open: list[Item] = []  # likewise, the boxes that it may be indented under
        self._numbered: dict[str, Item] = {}  # the latest with each id
        # Text that is not indented: the last box's if another follows, and else the heading's.
        self._loose: list[str] = []
        self._last_body = self.top.body

    def add_heading(self, heading: Item) -> None:
        self.end_section()
        while self._headings[-1].level >= heading.level:
            self._headings.pop()
        self._attach(heading, self._headings[-1])
        self._headings.append(heading)

    def end_section(self) -> None:
        self._headings[-1].add_paragraphs(self._loose)
        self._loose, self._open = [], []

    def add_box(self, box: Item) -> None:
        self._open_bullet_above(box)
        if self._loose:
            (self._open or self._headings)[-1].body.extend(self._loose)
            self._loose = []
        while self._open and self._open[-1].indent >= box.indent:
            self._open.pop()
        self._attach(box, self._parent_by_number(box) or self._parent_by_indent(box))
        self._open.append(box)

    def _open_bullet_above(self, box: Item) -> None:
        """A plain bullet with boxes indented below it groups them, as a heading does."""
        for place in reversed(range(len(self._loose))):
            if (bullet := BULLET.match(self._loose[place])) and len(bullet["lead"]) < box.indent:
                line, *below = self._loose[place:]
                del self._loose[place:]
                text = line[bullet.end() :].removesuffix(":")
                group = Item(box.line - len(below) - 1, text, indent=len(bullet["lead"]))
                self._headings[-1].add_paragraphs(self._loose)
                self._loose, self._open, group.body = [], [group], below
                self._attach(group, self._headings[-1])
                return

    def _parent_by_number(self, box: Item) -> Item | None:
        number = box.stated_id
        while number := number.rpartition(".")[0]:
            if holder := self._numbered.get(number):
                # Numbers may start again under the next heading.
                return holder if holder.is_box and self._is_in_section(holder) else None
        return None

    def _is_in_section(self, box: Item) -> bool:
        return not box.level and box.line > self._headings[-1].line

    def _parent_by_indent(self, box: Item) -> Item:
        for holder in reversed(self._open):
            if not (box.stated_id[:1].isdigit() and holder.stated_id[:1].isdigit()):
                return holder
        return self._headings[-1]

    def _attach(self, item: Item, parent: Item) -> None:
        item.parent, self._last_body = parent, item.body
        parent.children.append(item)
        if item.stated_id:
            self._numbered[item.stated_id] = item

    def add_text(self, lines: list[str]) -> None:
        line = lines[0]
        indent = len(line) - len(line.lstrip(" >"))
        holder = next((box for box in reversed(self._open) if box.indent < indent), None)
        if self._loose or not line:
            body = self._loose or self._last_body
        elif holder:
            body = holder.body
        elif self._open and self._last_body[-1:] != [""] and not BULLET.match(line):
            body = self._last_body  # it goes on from the line above
        else:
            body = self._loose
        body.extend(lines)
        if body is not self._loose:
            self._last_body = body
