"""A task's document, from its first draft to its Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass

from piyaz_gql.context.budget import fit, texts_in
from piyaz_gql.context.citations import Citations, cited_ids
from piyaz_gql.context.earlier_section import Suggestion, suggestions
from piyaz_gql.context.header import header
from piyaz_gql.context.layouts import Slot, layout_for
from piyaz_gql.context.markdown import size_of
from piyaz_gql.context.neighbourhood import Neighbourhood
from piyaz_gql.context.parts import Aside, Omission, Part, Section
from piyaz_gql.context.ranking import Match
from piyaz_gql.context.sheet import Sheet, heading
from piyaz_gql.model.enums import ContextDepth, SectionKind


@dataclass(frozen=True)
class Context:
    depth: ContextDepth
    markdown: str
    sections: list[Section]
    omissions: list[Omission]
    revision: int


class Document:
    """Drafted from a neighbourhood, then fitted to its budget, and then given suggestions."""

    def __init__(self, around: Neighbourhood, depth: ContextDepth) -> None:
        self.sheet = Sheet.of(around, depth)
        self._slots = {slot.kind: slot for slot in layout_for(around.task, depth)}
        in_turn = sorted(self._slots.values(), key=lambda slot: slot.turn)
        drafts = {slot.kind: self._drafted(slot) for slot in in_turn}
        self._draft = {SectionKind.HEADER: header(self.sheet)}
        self._draft |= {kind: drafts[kind] for kind in self._slots}
        texts = (text.body for parts in self._draft.values() for text in texts_in(parts))
        self.citations = Citations.in_texts(self.sheet, texts)
        self.suggestions: list[Suggestion] = []
        self._written: dict[SectionKind, str] = {}
        self._omissions: list[Omission] = []
        self._room = 0

    def _drafted(self, slot: Slot) -> list[Part]:
        if body := slot.body(self.sheet):
            return [heading(slot.title), Aside(_paragraph(slot.introduction)), *body]
        return [heading(slot.title), slot.when_empty] if slot.when_empty else []

    def fit(self, max_bytes: int) -> None:
        self._draft[SectionKind.HEADER] += cited_ids(self.sheet, self.citations.tasks)
        sections, self._omissions = fit(list(self._draft.items()), max_bytes)
        self._written = {section.kind: section.markdown for section in sections}
        self._room = max_bytes - sum(map(size_of, self._written.values()))

    @property
    def takes_suggestions(self) -> bool:
        return SectionKind.EARLIER_WORK in self._slots and not self._omissions

    def suggest(self, matches: Sequence[Match]) -> None:
        self.suggestions = suggestions(self.sheet, matches)

    def context(self) -> Context:
        self._write_suggestions()
        sections = [Section(kind, markdown) for kind, markdown in self._written.items() if markdown]
        markdown, sheet = "".join(self._written.values()), self.sheet
        return Context(sheet.depth, markdown, sections, self._omissions, sheet.around.revision)

    def _write_suggestions(self) -> None:
        """The first of them, as far as they fit, so they never cause a cut."""
        if not self.suggestions:
            return
        slot = self._slots[SectionKind.EARLIER_WORK]
        section = heading(slot.title) + _paragraph(slot.introduction)
        for suggestion in self.suggestions:
            section += suggestion.markdown
            if size_of(section) <= self._room:
                self._written[slot.kind] = section


def _paragraph(text: str) -> str:
    return f"{text}\n\n" if text else ""
