"""Plan files in a repository: finding them, and sending one with the requirements beside it."""

import json
import os
from pathlib import Path

from piyaz_gql.cli.files import read_text
from piyaz_gql.client.failures import Failure
from piyaz_gql.model.plan_places import BESIDE, MARKDOWN_BYTES, REQUIREMENTS, STORIES, WRAPPED_PLAN

_PLACES = (
    *("specs/*/tasks.md", ".specify/specs/*/tasks.md", ".kiro/specs/*/tasks.md"),
    *("openspec/changes/*/tasks.md", "prd.json", "tasks/prd.json", "scripts/ralph/prd.json"),
    *(".taskmaster/tasks/tasks.json", ".beads/issues.jsonl"),
)
_CHECKLISTS = ("todo.md", "tasks.md", "plan.md", "roadmap.md")


def find_plan_files(repository: Path) -> list[Path]:
    """Those that `import` takes, where their tools keep them. The paths start at `repository`."""
    found = [path for place in _PLACES for path in sorted(repository.glob(place))]
    found += [path for path in sorted(repository.iterdir()) if path.name.lower() in _CHECKLISTS]
    return [path.relative_to(repository) for path in found if path.is_file() and _has_work(path)]


def _has_work(path: Path) -> bool:
    if path.suffix != ".md":
        return True
    try:
        with path.open("rb") as file:
            return b" [ ]" in file.read(MARKDOWN_BYTES)
    except OSError:
        return False


def wrapped(plan: Path) -> bytes:
    """What the server takes for a Markdown plan, with its path and the documents beside it."""
    if plan.stat().st_size > MARKDOWN_BYTES:
        raise Failure(f"{plan} is past the limit of {MARKDOWN_BYTES:,} bytes for a Markdown plan.")
    plan = Path(os.path.abspath(plan))
    tops = (folder for folder in plan.parents if (folder / ".git").exists())
    top = next(tops, Path.cwd() if plan.is_relative_to(Path.cwd()) else Path(plan.anchor))
    beside = {
        name: read_text(path) if name in (STORIES, REQUIREMENTS) else ""  # only those are quoted
        for name in BESIDE
        if (path := plan.with_name(name)) != plan and path.is_file()
    }
    path_from_top = plan.relative_to(top).as_posix()
    body = {
        "format": WRAPPED_PLAN,
        "path": path_from_top,
        "text": read_text(plan),
        "beside": beside,
    }
    return json.dumps(body).encode()
