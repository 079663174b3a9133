"""What an import changed or skipped, grouped by reason."""

from typing import Literal

from piyaz_gql.formats.plan import Finding
from piyaz_gql.model.errors import quoted

_EXAMPLES = 20
_EXAMPLE_LENGTH = 200
_NAMED_FIELDS = 50


class Findings:
    def __init__(self) -> None:
        self._by_reason: dict[str, Finding] = {}
        self._ignored: dict[str, str] = {}  # the reason, by field

    def changed(self, reason: str, example: str) -> None:
        self._add("changed", reason, example)

    def skipped(self, reason: str, example: str) -> None:
        self._add("skipped", reason, example)

    def ignored(self, field: str, example: str) -> None:
        if field not in self._ignored and len(self._ignored) < _NAMED_FIELDS:
            self._ignored[field] = f"The field {quoted(field)}, which has no place here"
        self.skipped(self._ignored.get(field, "Further fields that have no place here"), example)

    def grouped(self) -> list[Finding]:
        return sorted(self._by_reason.values(), key=lambda found: (found.action, found.reason))

    def _add(self, action: Literal["changed", "skipped"], reason: str, example: str) -> None:
        if not (finding := self._by_reason.get(reason)):
            finding = self._by_reason[reason] = Finding(action, reason, 0, [])
        finding.count += 1
        if len(finding.examples) < _EXAMPLES:
            cut = len(example) > _EXAMPLE_LENGTH
            finding.examples.append(example[:_EXAMPLE_LENGTH] + "…" if cut else example)
