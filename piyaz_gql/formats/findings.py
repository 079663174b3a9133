"""What an import changed or skipped, grouped by reason."""

from typing import Literal

from piyaz_gql.formats.plan import Finding

_EXAMPLES = 20
_EXAMPLE_LENGTH = 200


class Findings:
    def __init__(self) -> None:
        self._by_reason: dict[str, Finding] = {}

    def changed(self, reason: str, example: str) -> None:
        self._add("changed", reason, example)

    def skipped(self, reason: str, example: str) -> None:
        self._add("skipped", reason, example)

    def grouped(self) -> list[Finding]:
        return sorted(self._by_reason.values(), key=lambda found: (found.action, found.reason))

    def _add(self, action: Literal["changed", "skipped"], reason: str, example: str) -> None:
        finding = self._by_reason.setdefault(reason, Finding(action, reason, 0, []))
        finding.count += 1
        if len(finding.examples) < _EXAMPLES:
            cut = len(example) > _EXAMPLE_LENGTH
            finding.examples.append(example[:_EXAMPLE_LENGTH] + "…" if cut else example)
