"""The paragraph that tells a repository's agents how to use the project."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path

from piyaz_gql.setup.edits import Edit, LeftAlone, appended, content_of, encoded_like

_START, _END = b"<!-- piyaz-gql:start -->", b"<!-- piyaz-gql:end -->"
_PARAGRAPH = """
## Tasks

This repository's tasks are in the piyaz-gql project {project}, which the `piyaz` MCP tools reach.
When you are asked to work on them, take one with `piyaz_claim acquire` and follow its briefing.
Commit your work, then hand it in with `piyaz_claim finish`: record the commit in `commit`, and
what you built and decided in `executionRecord`, since later tasks are briefed from that. If only a
person can decide something, use `piyaz_claim ask` and do not guess. Add work that you discover with
`piyaz_plan`. If `piyaz-gql work` started you, your task is claimed already: follow your prompt
instead.
"""


def instructions_edit(top: Path, program: str | None, project: str) -> Edit | None:
    name = _file_for(top, program)
    content, paragraph = content_of(top, name), _PARAGRAPH.format(project=project)
    before, start, rest = content.partition(_START)
    _, end, after = rest.partition(_END)
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise LeftAlone(f"{name} is not UTF-8 text, so it is left alone.")
    if start and end and content.count(_START) == 1:
        changed = before + start + encoded_like(content, paragraph) + end + after
    elif start or _END in content:
        raise LeftAlone(f"The piyaz-gql markers in {name} are not one pair, so it is left alone.")
    else:
        changed = appended(content, f"{_START.decode()}{paragraph}{_END.decode()}\n")
    if changed == content:
        return None
    return Edit(top / name, changed, f"put a paragraph for agents in {name}")


def _file_for(top: Path, program: str | None) -> str:
    """Claude Code reads CLAUDE.md, and AGENTS.md if that imports it. The others read AGENTS.md."""
    if program == "claude":
        return "AGENTS.md" if b"@AGENTS.md" in content_of(top, "CLAUDE.md") else "CLAUDE.md"
    has_only_claudes = (top / "CLAUDE.md").exists() and not (top / "AGENTS.md").exists()
    return "CLAUDE.md" if program is None and has_only_claudes else "AGENTS.md"
