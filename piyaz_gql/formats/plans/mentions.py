"""What a task's text names: other tasks that it depends on, and files."""

import re
from collections.abc import Iterator

from piyaz_gql.formats.plans.items import NUMBER, TASK_ID
from piyaz_gql.model.plan_places import BESIDE

_ID = rf"(?:{TASK_ID}|{NUMBER})"
_DEPENDS = re.compile(
    rf"(?P<subject>{TASK_ID} |\bnot? |n't |\bno longer |\bnever )?(?<![a-z])"
    r"(?:depends(?:[ _]?on)?|dependenc(?:y|ies)(?=\**:)|blocked by|依赖于?|依存)"
    r"[*_:：\s]{0,8}(?:tasks? )?",
    re.IGNORECASE,
)
_LISTED = re.compile(
    rf"[*`\[]{{0,3}}(?P<first>{_ID})(?: ?(?:[-–~]|\.\.|to|through) ?(?P<last>{_ID}))?[*`\]]{{0,3}}"
    r"(?: \([^()\n]{0,200}\))?(?P<more> ?(?:[,/&+、，] ?(?:and )?|and ))?"
)

_ENDINGS = """
    astro bash c cc cfg cjs clj cmake conf cpp cs csproj css csv dart erb ex exs fs go gql gradle
    graphql h hpp hs html ini ipynb java jl js json jsx kt kts lua m md mdx mjs php prisma proto ps1
    py r razor rb rs rst scala scss sh sln sql svelte svg swift tf toml ts tsx txt vue xaml xml yaml
    yml zig
""".split()
_WORD = re.compile(r"[\w./\\@+:*{}~$\[\]-]+", re.ASCII)
_PATH = re.compile(r"(?!\.\.)[\w.@][\w./@+\[\]-]*", re.ASCII)
_LIBRARY = re.compile(r"[A-Z]\w*\.js")  # such as Node.js
_BUILD_FILES = frozenset({"Makefile", "Dockerfile", "Gemfile", "go.mod", ".gitignore"})
# A task reads these, and does not change them.
_PLANNING_FILES = frozenset({*BESIDE, "data-model.md", "quickstart.md", "research.md", "tasks.md"})


def prerequisites_in(text: str, by_task_id: bool) -> Iterator[tuple[str, str]]:
    """The first and last id of each range; a lone id is both. Ids are like T012, or like 1.2."""
    for phrase in _DEPENDS.finditer(text):
        place = phrase.end()
        while not phrase["subject"] and (found := _LISTED.match(text, place)):
            first, last = found["first"], found["last"] or found["first"]
            # "Depends on 3 services" names no task.
            is_counting = first.isdigit() and re.match(r" (?!and )\w", text[found.end(1) :][:5])
            if first.startswith("T") != by_task_id or is_counting:
                break
            yield first, last
            if not found["more"]:
                break
            place = found.end()


def paths_in(text: str) -> list[str]:
    """Folders count only where no file is named: `src/` would keep all other work waiting.

    No ending of a key or of an `.env` is known, since naming a file allows it to be committed.
    """
    files, folders = [], []
    for word in _WORD.findall(text):
        path = word.strip("*").rstrip(".:").removeprefix("./")
        if not _PATH.fullmatch(path) or path in _PLANNING_FILES or _LIBRARY.fullmatch(path):
            continue
        stem, _, ending = (name := path.rpartition("/")[2]).rpartition(".")
        if name in _BUILD_FILES or (ending in _ENDINGS and len(stem) > (path == name)):
            files.append(path)
        elif not name:
            folders.append(path)
    return files or folders
