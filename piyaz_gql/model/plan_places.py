"""What the command and the server both know of plan files: where they are, and how they travel."""

import re
from pathlib import PurePosixPath
from typing import BinaryIO

WRAPPED_PLAN = "markdown-plan"  # the `format` of the JSON that holds a plan and the files beside it
MARKDOWN_BYTES = 16 * 2**20
STORIES, REQUIREMENTS = "spec.md", "requirements.md"
BESIDE = (STORIES, "plan.md", REQUIREMENTS, "design.md", "proposal.md")

_FEATURE = re.compile(r"(?:.*/)?(?:specs/|changes/(?:archive/[\d-]{11})?)([^/]+)/tasks\.md")
# Markdown may open with a box, a link or a badge.
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{|\[\s*(?:[\[{"]|\d+\s*,|\]?\s*\Z))')


def feature_of(path: PurePosixPath | None) -> str | None:
    """Its folder's name, where Spec Kit, Kiro or OpenSpec keeps a folder for each feature."""
    found = _FEATURE.fullmatch(str(path))
    return found[1] if found else None


def starts_as_json(file: BinaryIO) -> bool:
    """Leaves the file where it was."""
    place, start = file.tell(), file.read(4_096)
    file.seek(place)
    return _JSON_START.match(start) is not None
