"""Finds landed work in a branch after a merge, a rebase or a squash."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from piyaz_gql.runner.git.command import lines
from piyaz_gql.runner.git.commits import Landing, landings
from piyaz_gql.runner.git.merging import Merger
from piyaz_gql.runner.git.store import Store

_CLOCK_SLACK_SECONDS = 86_400


class Sought(NamedTuple):
    ref: str
    commit: str  # it may have been pruned
    landed_at: datetime | None = None
    not_these: tuple[str, ...] = ()  # its earlier landings


@dataclass
class Found:
    commits: dict[str, str] = field(default_factory=dict)  # by ref: itself or its copy there
    squashed: str | None = None  # the last commit of the target that a squash holds
    doubtful: list[str] = field(default_factory=list)  # much of each is there, but not all


class Recogniser:
    def __init__(self, store: Store, merger: Merger) -> None:
        self._store = store
        self._merger = merger

    def find(self, sought: Sequence[Sought], branch: str, target: str | None = None) -> Found:
        """`target` is a commit of the target that held the work, if one is known."""
        found = Found(self.by_commit(sought, branch))
        rest = [one for one in sought if one.ref not in found.commits]
        whole = self._store.commits(*(one.commit for one in rest))
        if present := {one.ref: c for one, c in zip(rest, whole, strict=True) if c}:
            self._by_content(present, branch, target, found)
        return found

    def by_commit(self, sought: Sequence[Sought], branch: str) -> dict[str, str]:
        """Each that the branch has as it is, or as a copy: a rebase keeps the author's date."""
        store = self._store
        whole = dict(zip(sought, store.commits(*(one.commit for one in sought)), strict=True))
        lacking = store.lacking(branch, set(filter(None, whole.values())))
        found = {one.ref: c for one, c in whole.items() if c and c not in lacking}
        if not (rest := [one for one in sought if one.ref not in found]):
            return found
        originals = {one.commit: one for one in landings(store, lacking, "--no-walk")}
        by_ref, by_mark = defaultdict[str, list[Landing]](list), dict[tuple[int, str], str]()
        for landing in landings(store, [branch], *_since(rest, originals.values())):
            by_ref[landing.ref].append(landing)
            by_mark[landing.written_at, landing.subject] = landing.commit
        for one in rest:
            original = originals.get(whole[one] or "")
            copies = [c.commit for c in by_ref[one.ref] if _is_a_copy(c, one, original)]
            if original and one.landed_at:  # it may have no trailer
                copies += filter(None, [by_mark.get((original.written_at, original.subject))])
            found |= {one.ref: copies[0]} if copies else {}
        return found

    def _by_content(
        self, commits: dict[str, str], branch: str, target: str | None, found: Found
    ) -> None:
        """A squash holds a commit if merging that commit into it would change nothing."""
        store = self._store
        chain = (
            store.git("rev-list", "--first-parent", target, f"^{branch}").split() if target else []
        )
        outside = store.lacking(target, set(commits.values())) if target else commits.values()
        known = [f"^{commit}" for commit in (outside or [target])]
        news = store.log("%H %P", [branch, *known], "--no-merges", "--reverse", "--topo-order")
        if not news and store.contains(target or next(iter(outside)), branch):
            return
        candidates = {
            c: self._paths(c, branch) for c in [*chain, *reversed(list(commits.values()))]
        }
        touched, evidence, beyond = set[str](), [], set[str]()
        copies = set(found.commits.values())
        for commit, parent in news:
            own = set(store.changed_files(parent or store.empty_tree, commit))
            touched |= own
            if commit in copies:
                continue
            likely = [c for c, paths in candidates.items() if paths & own and paths <= touched]
            if held := self._take(likely, commit, candidates, commits, found):
                found.squashed = held if held in chain else found.squashed
                exact = self._merger.merge(held, parent or held)
                beyond |= set(store.changed_files(exact.tree, commit)) - exact.conflicts.keys()
            else:
                evidence.append(commit)
        # The target may have merged the squash since, or the base made part of the change itself.
        likely = [c for c, paths in candidates.items() if paths and not paths.isdisjoint(touched)]
        last = likely if news else list(candidates)[:1]
        if (held := self._take(last, branch, candidates, commits, found)) in chain:
            found.squashed = held
        found.doubtful = self._doubtful(commits, evidence, beyond)

    def _take(
        self,
        likely: Sequence[str],
        squash: str,
        candidates: dict[str, set[str]],
        commits: dict[str, str],
        found: Found,
    ) -> str | None:
        """Moves all that the squash holds from `commits` to `found`. Returns the newest."""
        store, newest = self._store, None
        for candidate in likely:
            if candidates.get(candidate) and self._changes_nothing(candidate, squash):
                newest = newest or candidate
                later = store.lacking(candidate, {*candidates, *commits.values()})
                for commit in candidates.keys() - later:
                    del candidates[commit]
                for ref in [ref for ref, commit in commits.items() if commit not in later]:
                    found.commits[ref] = commits.pop(ref)
        return newest

    def _changes_nothing(self, commit: str, squash: str) -> bool:
        merge = self._merger.merge(commit, squash)
        return not merge.conflicts and merge.tree == self._store.tree_of(squash)

    def _paths(self, commit: str, branch: str) -> set[str]:
        fork = self._store.fork_point(commit, branch) or self._store.empty_tree
        return set(self._store.changed_files(fork, commit))

    def _doubtful(
        self, commits: dict[str, str], evidence: Sequence[str], beyond: set[str]
    ) -> list[str]:
        """`beyond` are the paths where a squash holds more than was recognised."""
        store, doubtful = self._store, []
        if not commits or not (evidence or beyond):
            return []
        messages = "\n".join(message for (message,) in store.log("%B", evidence, "--no-walk"))
        ours = {ref: self._lines([commit]) for ref, commit in commits.items()}
        theirs = self._lines(evidence)
        for ref, own in ours.items():
            is_named = re.search(rf"^\W*Task: {re.escape(ref)}\s*$", messages, re.MULTILINE)
            is_touched = beyond and not beyond.isdisjoint(path for path, _ in own)
            if is_named or is_touched or (own and 2 * len(own & theirs) >= len(own)):
                doubtful.append(ref)
        return doubtful

    def _lines(self, commits: Sequence[str]) -> set[tuple[str, str]]:
        """Each line that the commits add or remove, with its file. Punctuation says nothing."""
        options = "-p", "-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-prefix"
        which = "--stdin", "--root", "--no-commit-id"
        git = self._store.git.configured([("core.quotePath", "false")])
        found, path, is_header = set(), "", False
        for line in git("diff-tree", *which, *options, stdin=lines(commits)).split("\n"):
            is_header = line.startswith("diff ") or (is_header and not line.startswith("@@"))
            if is_header and line.startswith(("--- ", "+++ ")) and line[4:] != "/dev/null":
                path = line[4:].rstrip("\t")
            elif not is_header and line[:1] in "+-" and re.search(r"\w", line):
                found.add((path, line.strip()))
        return found


def _is_a_copy(landing: Landing, sought: Sought, original: Landing | None) -> bool:
    if landing.commit in sought.not_these:
        return False
    if original:
        return landing.written_at == original.written_at
    return bool(sought.landed_at) and landing.written_at >= _earliest(sought)


def _earliest(sought: Sought) -> float:
    return sought.landed_at.timestamp() - _CLOCK_SLACK_SECONDS if sought.landed_at else 0


def _since(sought: Sequence[Sought], originals: Collection[Landing]) -> list[str]:
    """A copy is no older than its original, so the years before need not be read."""
    times = [_earliest(one) for one in sought if one.landed_at]
    times += [original.written_at - _CLOCK_SLACK_SECONDS for original in originals]
    return [f"--max-age={int(max(min(times), 0))}"] if times else ["--max-count=0"]
