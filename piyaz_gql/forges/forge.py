"""A repository on a forge. This is what GitHub and Gitea do alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import quote

from cachetools import TTLCache

from piyaz_gql.client import Json
from piyaz_gql.forges.rest import ForgeRefused, Rest

_WRITERS = {"write", "admin", "owner"}
_TRUST_SECONDS = 300


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    body: str
    head: str  # its commit, while it is open
    closed_at: datetime | None
    is_merged: bool


@dataclass(frozen=True)
class FailedCheck:
    name: str
    details: str
    url: str | None


@dataclass(frozen=True)
class Comment:
    key: str
    author: str | None
    text: str
    url: str
    path: str | None = None
    line: int | None = None
    is_of_a_removed_line: bool = False
    commit: str | None = None  # whose lines are counted
    excerpt: str = ""  # of the diff
    thread: str | None = None  # the same for a comment and its replies


class Forge(ABC):
    def __init__(self, rest: Rest, repository: str) -> None:
        self.rest = rest
        self.repository = repository  # OWNER/NAME
        self._root = f"/repos/{quote(repository)}"
        self._writers: TTLCache[str, bool] = TTLCache(10_000, _TRUST_SECONDS)

    def check_access(self) -> None:
        try:
            self.rest.get(self._root)
        except ForgeRefused as refusal:
            message = f"{refusal} Check the token, and that it may use {self.repository}."
            raise ForgeRefused(message, refusal.status) from None

    def open_pull_request(self, target: str, base: str) -> PullRequest | None:
        found = (it for it in self._pulls("open", target, base) if self._joins(it, target, base))
        return next(map(_pull_request, found), None)

    def closed_pull_requests(self, target: str, base: str, since: datetime) -> list[PullRequest]:
        found = []
        for pull in self._pulls("closed", target, base):
            if datetime.fromisoformat(pull["updated_at"]) < since:
                break
            if self._joins(pull, target, base):
                found.append(_pull_request(pull))
        return found

    def create(self, target: str, base: str, title: str, body: str) -> PullRequest:
        """Or finds the one that someone else has just made."""
        wanted = {"head": target, "base": base, "title": title, "body": body}
        try:
            return _pull_request(self.rest.send("POST", f"{self._root}/pulls", wanted))
        except ForgeRefused as refusal:
            if refusal.status in (409, 422) and (other := self.open_pull_request(target, base)):
                return other
            raise

    def set_body(self, number: int, body: str) -> None:
        self.rest.send("PATCH", f"{self._root}/pulls/{number}", {"body": body})

    def failed_checks(self, commit: str) -> list[FailedCheck]:
        return [
            FailedCheck(status["context"], status["description"] or "", status["target_url"])
            for status in self._list(f"/commits/{commit}/status", "statuses")
            if (status.get("state") or status["status"]) in ("failure", "error")
        ]

    def can_write(self, login: str | None) -> bool:
        if not login:
            return False
        if (known := self._writers.get(login)) is None:
            known = self._writers[login] = self._asks_for_write_access(login)
        return known

    def open_issues(self, labels: list[str]) -> Iterator[Json]:
        """Those with all the labels. They are checked here, as Gitea ignores an unknown one."""
        wanted = {label.casefold() for label in labels}
        query = {"labels": ",".join(labels)} if labels and "," not in "".join(labels) else {}
        for issue in self._list("/issues", state="open", **query):
            names = [it if isinstance(it, str) else it["name"] for it in issue["labels"] or ()]
            if not issue.get("pull_request") and wanted <= set(map(str.casefold, names)):
                yield {**issue, "labels": names}

    @abstractmethod
    def comments(self, number: int) -> Iterator[Comment]:
        """Those of submitted reviews, without the words of an approval."""

    def _asks_for_write_access(self, login: str) -> bool:
        try:
            found = self.rest.get(f"{self._root}/collaborators/{quote(login, safe='')}/permission")
        except ForgeRefused as refusal:
            if refusal.status == 404:  # an account that is gone, or an app
                return False
            raise
        return found["permission"] in _WRITERS

    def _joins(self, pull: Json, target: str, base: str) -> bool:
        """A fork's branch may have the same name, and its pull request is a stranger's."""
        head = pull["head"]
        is_own = head["repo"] and head["repo"]["id"] == pull["base"]["repo"]["id"]
        # Once its branch is deleted, Gitea keeps the name only in the label.
        return bool(
            is_own and target in (head["ref"], head["label"]) and pull["base"]["ref"] == base
        )

    @abstractmethod
    def _pulls(self, state: str, target: str, base: str) -> Iterator[Json]:
        """The most recently updated first. Other branches' may be among them."""

    @abstractmethod
    def _list(self, path: str, key: str | None = None, /, **query: object) -> Iterator[Json]:
        """The items of every page. `key` is where they are in a page that is an object."""


def login_of(item: Json) -> Any:
    return (item.get("user") or {}).get("login")


def review_comment(review: Json) -> Comment:
    return Comment(f"review-{review['id']}", login_of(review), review["body"], review["html_url"])


def _pull_request(pull: Json) -> PullRequest:
    closed_at = pull["state"] == "closed" and (pull["closed_at"] or pull["updated_at"])
    return PullRequest(
        number=pull["number"],
        url=pull["html_url"],
        body=pull["body"] or "",
        head=pull["head"]["sha"],
        closed_at=datetime.fromisoformat(closed_at) if closed_at else None,
        is_merged=bool(pull.get("merged_at")),
    )
