"""What is particular to Gitea, and to its fork Forgejo."""

from collections.abc import Iterator

from piyaz_gql.client import Json
from piyaz_gql.forges.forge import Comment, Forge, login_of, review_comment
from piyaz_gql.forges.rest import ForgeRefused


class Gitea(Forge):
    def comments(self, number: int) -> Iterator[Comment]:
        reviews = list(self._list(f"/pulls/{number}/reviews"))
        # Gitea dismisses a review by itself when its author asks for further changes.
        standing = (
            it for it in reviews if it["state"] == "REQUEST_CHANGES" and not it["dismissed"]
        )
        still_asking = set(map(login_of, standing))
        for review in reviews:
            is_dismissed = review["dismissed"] and login_of(review) not in still_asking
            if review["state"] == "PENDING" or is_dismissed:
                continue
            if review["state"] in ("REQUEST_CHANGES", "COMMENT"):
                yield review_comment(review)
            if review["comments_count"]:
                path = f"{self._root}/pulls/{number}/reviews/{review['id']}/comments"
                yield from (_line_comment(it) for it in self.rest.get(path) if not it["resolver"])

    def _asks_for_write_access(self, login: str) -> bool:
        try:
            return super()._asks_for_write_access(login)
        except ForgeRefused as refusal:
            if refusal.status != 403:
                raise
        # Only an admin may ask about others. But in a person's repository, exactly those who can
        # write can be assigned. In an organisation's, a team that only reads can be as well.
        try:
            self.rest.get(f"{self._root}/teams")
        except ForgeRefused as refusal:
            if refusal.status == 405:
                return any(it["login"] == login for it in self.rest.get(f"{self._root}/assignees"))
        message = (
            f"Only an admin of {self.repository} may ask who can write to it, and without that no "
            "comment or issue can be trusted. Put an admin's token in GITEA_TOKEN."
        )
        raise ForgeRefused(message, 403)

    def _pulls(self, state: str, target: str, base: str) -> Iterator[Json]:
        return self._list("/pulls", state=state, sort="recentupdate")

    def _list(self, path: str, key: str | None = None, /, **query: object) -> Iterator[Json]:
        """Not every list links to its next page, and a page may be shorter than was asked."""
        for page, _ in self.rest.pages(self._root + path, limit=50, **query):
            if not (items := page[key] if key else page):
                return
            yield from items


def _line_comment(comment: Json) -> Comment:
    line = comment["position"] or comment["original_position"] or None
    return Comment(
        key=f"comment-{comment['id']}",
        author=login_of(comment),
        text=comment["body"],
        url=comment["html_url"],
        path=comment["path"],
        line=line,
        is_of_a_removed_line=not comment["position"],
        commit=comment["commit_id"],
        excerpt=comment["diff_hunk"],
        thread=f"{comment['path']}:{line}",
    )
