"""What git can tell of a pull request: whose work it holds, and who wrote a line."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from piyaz_gql.client import Failure

_COMMIT = re.compile(r"[0-9a-f]{7,64}")
_LOG = "log", "-z", "--no-show-signature", "--format=%H %at %B"
_CLOCK_SLACK_SECONDS = 86_400


@dataclass(frozen=True)
class RemoteBranches:
    git: Callable[..., str]  # runs git in the checkout, and gives its output or raises Failure
    remote: str
    target: str
    base: str  # as the remote calls it

    def pushed_target(self) -> str | None:
        return self._fetch(f"refs/heads/{self.target}")

    def merged_head(self, number: int) -> str | None:
        """Not the forge's `head.sha`: Gitea's goes on following the branch after a merge."""
        return self._fetch(f"refs/pull/{number}/head")

    def held(self, head: str, commits: Collection[str]) -> set[str]:
        """Those in the history of `head`. A rebase keeps a commit's date and message."""
        if not (asked := list(filter(_COMMIT.fullmatch, commits))):
            return set()
        stdin = "".join(f"{commit}\n" for commit in asked)
        listing = self.git(*_LOG, "--no-walk", "--ignore-missing", "--stdin", stdin=stdin)
        if not (known := _identities(listing)):
            return set()
        oldest = min(int(identity.partition(" ")[0]) for identity in known.values())
        since = f"--max-age={max(oldest - _CLOCK_SLACK_SECONDS, 0)}"
        there = set(_identities(self.git(*_LOG, since, head, "--")).values())
        found = {commit for commit, identity in known.items() if identity in there}
        return {c for c in asked if c in found or (len(c) < 40 and _abbreviates(c, found))}

    def task_that_wrote(self, commit: str, path: str, line: int | None) -> str | None:
        """The ref in the trailer of the commit that last changed the line, or else the file."""
        if not _COMMIT.fullmatch(commit):
            return None
        with suppress(Failure):  # the commit may be gone, or the line past the file's end
            if line:
                blame = "blame", "--porcelain", "--no-textconv", f"-L{line},{line}"
                commit = self.git(*blame, commit, "--", path).partition(" ")[0]
            trailer = "--no-show-signature", "--format=%(trailers:key=Task,valueonly)"
            refs = self.git("log", "-1", *trailer, commit, "--", f":(literal){path}").split()
            return refs[-1] if refs else None
        return None

    def _fetch(self, ref: str) -> str | None:
        listing = [
            line.split("\t") for line in self.git("ls-remote", self.remote, ref).splitlines()
        ]
        commit = next((commit for commit, name in listing if name == ref), None)
        if commit and self.git("cat-file", "--batch-check", stdin=f"{commit}\n").endswith(
            "missing"
        ):
            options = "--quiet", "--no-tags", "--refmap=", "--no-write-fetch-head"
            self.git("fetch", *options, self.remote, ref)
        return commit


def _identities(listing: str) -> dict[str, str]:
    entries = (entry.partition(" ") for entry in listing.split("\0") if entry)
    return {commit: identity.strip() for commit, _, identity in entries}


def _abbreviates(short: str, commits: Collection[str]) -> bool:
    return any(commit.startswith(short) for commit in commits)
