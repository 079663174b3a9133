"""What may never reach the target. These are decisions only: others look at the files."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatchcase
from itertools import accumulate, dropwhile

from piyaz_gql.runner.names import file_list, printable

LARGEST_NEW_FILE = 10_000_000
# A line that opens or closes a conflict. The one between them is also a heading's underline.
MARKER = "^((<{7,}|>{7,}) [^ ]|(<{7}|>{7})\r?$)"

_MARKER = re.compile(MARKER.encode(), re.MULTILINE)
_CONFIGURATION = "piyaz.toml"
_SECRET_NAME = re.compile(
    r"(.*\.)?env|\.env[._-].*|id_(rsa|dsa|ecdsa|ed25519)([._-].*)?"
    r"|.*\.(pem|key|p12|pfx|ppk|jks|keystore)|\.(netrc|pypirc|pgpass|git-credentials)",
    re.IGNORECASE | re.DOTALL,
)
_PUBLIC_NAME = re.compile(r"\b(example|sample|template|dist|defaults|pub)\b|^env$", re.IGNORECASE)


class Objection(Enum):
    MARKERS = "Conflict markers are left in"
    UNRESOLVED = (
        "These files have a conflict without markers, and were left as they were. Edit each, or "
        'say under "keep" in the report which side it keeps'
    )
    LINK = "These links lead out of the repository"
    IGNORED = "The user's checkout ignores these new paths, so a merge would overwrite their files"
    LARGE = "These new files are over 10 MB"
    SECRET = "These new files are named like secrets"
    PROTECTED = "These paths are protected"
    SUBMODULE = "These submodules point at a commit that the user's copy lacks"


@dataclass(frozen=True)
class Change:
    path: str
    is_new: bool = False
    size: int = 0
    link: str | None = None  # where it leads
    is_ignored: bool = False  # by the user's checkout


@dataclass(frozen=True)
class Gate:
    protected: Sequence[str] = ()
    subfolder: str = ""  # where the runner was started; patterns and names may start there

    def objections(self, changes: Iterable[Change], named: Iterable[str]) -> dict[str, Objection]:
        """`named` are the task's files from before the attempt. Naming a folder allows nothing."""
        allowed = self.paths_named_by(named)
        found = ((change.path, self._objection_to(change)) for change in changes)
        return {path: why for path, why in found if why and printable(path) not in allowed}

    def paths_named_by(self, files: Iterable[str]) -> set[str]:
        names = [name.strip().replace("\\", "/") for name in files]
        return {posixpath.normpath(f"{at}{name}") for name in names for at in ("", self.subfolder)}

    def _objection_to(self, change: Change) -> Objection | None:
        if change.path.lower() == _CONFIGURATION or self._is_protected(change.path):
            return Objection.PROTECTED
        if change.link is not None and leaves_the_repository(change.path, change.link):
            return Objection.LINK
        if not change.is_new:
            return None
        if is_named_like_a_secret(change.path):
            return Objection.SECRET
        if change.is_ignored:
            return Objection.IGNORED
        return Objection.LARGE if change.size > LARGEST_NEW_FILE else None

    def _is_protected(self, path: str) -> bool:
        spellings = {path, path.removeprefix(self.subfolder)}
        return any(matches(pattern, name) for pattern in self.protected for name in spellings)


def matches(pattern: str, path: str) -> bool:
    """A pattern covers all that is in a folder that it matches. Without a slash, at any depth."""
    parts, glob = path.split("/"), pattern.removeprefix("./").strip("/")
    names = list(accumulate(parts, posixpath.join))
    if "/" not in pattern.rstrip("/"):
        names += parts
    return any(fnmatchcase(name, g) for name in names for g in (glob, glob.replace("**/", "")))


def is_named_like_a_secret(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_SECRET_NAME.fullmatch(name)) and not _PUBLIC_NAME.search(name)


def leaves_the_repository(path: str, link: str) -> bool:
    steps = [step for step in link.split("/") if step not in ("", ".")]
    down = list(dropwhile(lambda step: step == "..", steps))
    # After a step down, which may be through another link, nobody can say where ".." leads.
    if link.startswith("/") or ".." in down or ".git" in map(str.lower, down):
        return True
    return len(steps) - len(down) > path.count("/")


def count_markers(content: bytes) -> int:
    return sum(1 for _ in _MARKER.finditer(content))


def explain(objections: Mapping[str, Objection]) -> str:
    parts = [
        f"{kind.value}:\n\n{file_list(paths)}"
        for kind in Objection
        if (paths := sorted(path for path, why in objections.items() if why is kind))
    ]
    if set(objections.values()) - {Objection.MARKERS, Objection.UNRESOLVED, Objection.SUBMODULE}:
        parts.append("Such a path lands only if a person names it in the task's files first.")
    return "\n\n".join(parts)
