"""The commits that the runner writes, and what it reads back from them."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from piyaz_gql.model import limits
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.names import one_line

_MADE_ON, _UNRESOLVED = "Made-on", "Unresolved"
# A forge closes the issue that follows such a word, as soon as the commit is in the base.
_CLOSING_WORDS = re.compile(
    r"\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s+(?=([\w.-]+/[\w.-]+)?[#!]\d|GH-\d|\S+/issues/\d)",
    re.IGNORECASE,
)
_TASK_TRAILER = "%(trailers:key=Task,valueonly,separator=%x2C)"


@dataclass(frozen=True)
class Work:
    """A task's change is all that differs between `made_on` and `commit`."""

    commit: str
    made_on: str
    # Conflicts without markers: the task's side of each as "MODE BLOB", or "" for no file.
    unresolved: Mapping[str, str] = field(default_factory=dict)


class Landing(NamedTuple):
    commit: str
    written_at: int  # its author's date, which a rebase keeps
    subject: str
    ref: str  # from its trailer


def attempt_message(ref: str, title: str, made_on: str, unresolved: Mapping[str, str]) -> str:
    """Its trailers let a later attempt, on any machine, take the work up."""
    trailers = [f"{_MADE_ON}: {made_on}"]
    trailers += [f"{_UNRESOLVED}: {json.dumps(unresolved)}"] if unresolved else []
    return "\n".join([_subject(f"Work on {ref}", title), "", *trailers])


def landing_message(ref: str, title: str, record: str | None) -> str:
    parts = filter(None, [_subject(ref, title), (record or "").strip(), f"Task: {ref}"])
    return _CLOSING_WORDS.sub(r"\g<0>issue ", "\n\n".join(parts))


def read_work(store: Store, commit: str, tip: str) -> Work:
    """`tip` is the target, which may have been rewritten since the work was made on it."""
    trailers = [
        f"%(trailers:key={key},valueonly,separator=%x2C)" for key in (_MADE_ON, _UNRESOLVED)
    ]
    options = "-1", "--first-parent", f"--grep=^{_MADE_ON}: "
    found = store.log(" ".join(["%H", *trailers]), [commit, f"^{tip}"], *options)
    saved, made_on, unresolved = found[0] if found else ("", "", "")
    known = tip if made_on == tip else store.commits(made_on)[0]
    if known and saved == commit:
        return Work(commit, known, _conflicts_in(unresolved))
    if not known or store.contains(tip, known):  # a person may have merged the target in since
        known = store.fork_point(commit, tip) or store.commit(store.empty_tree, [], "Nothing")
    return Work(commit, known)


def is_an_attempt(store: Store, commit: str) -> bool:
    return bool(store.log("%H", [commit], "--no-walk", f"--grep=^{_MADE_ON}: "))


def landings(store: Store, revisions: Iterable[str], *options: str) -> list[Landing]:
    rows = store.log(f"%H %at {_TASK_TRAILER} %s", revisions, *options)
    return [Landing(commit, int(at or 0), subject, ref) for commit, at, ref, subject in rows]


def who_changed(store: Store, work: Work, tip: str, paths: list[str]) -> list[str]:
    """A line for each of the last few commits that changed the paths after the work was made."""
    revisions, options = [tip, f"^{work.made_on}"], ["-3", "--first-parent"]
    rows = store.log(f"%h {_TASK_TRAILER} %s %b", revisions, *options, paths=paths[:50])
    said = []
    for short, ref, subject, body in rows:
        record = one_line(body.strip().removesuffix(f"Task: {ref}"), 300) if ref else ""
        said.append(f"- {one_line(subject)} ({short})" + (f": {record}" if record else ""))
    return said


def _subject(name: str, title: str) -> str:
    return f"{name}: {one_line(title, limits.TITLE)}"


def _conflicts_in(trailer: str) -> dict[str, str]:
    with suppress(ValueError, AttributeError):  # anyone can write a commit's message
        return {path: str(side) for path, side in json.loads(trailer).items()}
    return {}
