"""Picks from a check's output the few lines that say what failed."""

import re

_MOST_LINES, _LAST_LINES, _LINE_CHARACTERS = 15, 5, 300
_TELLING = re.compile(r"^E  |\b(FAIL(ED|URE)?|ERROR|\w*[Ee]rror|panicked|not ok)\b|[✕✗×]")


def what_failed(output: str) -> str:
    """Tools end with their summary, so the last lines always stay."""
    lines = output.splitlines()
    if len(lines) > _MOST_LINES:
        lines = [line for line in lines if line.strip()]
        earlier = dict.fromkeys(line for line in lines[:-_LAST_LINES] if _TELLING.search(line))
        telling = list(earlier)[_LAST_LINES - _MOST_LINES :]
        lines = [*telling, "…", *lines[-_LAST_LINES:]] if telling else lines[-_MOST_LINES:]
    return "\n".join(line[:_LINE_CHARACTERS] for line in lines)
