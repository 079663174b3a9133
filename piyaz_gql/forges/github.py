"""What is particular to GitHub."""

from collections.abc import Iterator
from itertools import islice

from piyaz_gql.client import Json
from piyaz_gql.forges.forge import Comment, FailedCheck, Forge, login_of, review_comment

_FAILED = {"failure", "timed_out"}  # no agent can mend a run that was cancelled or awaits a person
_ANNOTATIONS = 50


class GitHub(Forge):
    def failed_checks(self, commit: str) -> list[FailedCheck]:
        runs = self._list(f"/commits/{commit}/check-runs", "check_runs")
        failed = [self._failed_check(run) for run in runs if run["conclusion"] in _FAILED]
        return failed + super().failed_checks(commit)

    def comments(self, number: int) -> Iterator[Comment]:
        reviews = list(self._list(f"/pulls/{number}/reviews"))
        unsent = {review["id"] for review in reviews if review["state"] in ("PENDING", "DISMISSED")}
        for review in reviews:
            if review["state"] in ("CHANGES_REQUESTED", "COMMENTED"):
                yield review_comment(review)
        for comment in self._list(f"/pulls/{number}/comments"):
            if comment["pull_request_review_id"] not in unsent:
                yield Comment(
                    key=f"comment-{comment['id']}",
                    author=login_of(comment),
                    text=comment["body"],
                    url=comment["html_url"],
                    path=comment["path"],
                    line=comment.get("original_line"),
                    is_of_a_removed_line=comment.get("side") == "LEFT",
                    commit=comment["original_commit_id"],
                    excerpt=comment["diff_hunk"],
                    thread=str(comment.get("in_reply_to_id") or comment["id"]),
                )

    def _failed_check(self, run: Json) -> FailedCheck:
        output = run["output"]
        said = [output["title"], output["summary"]]
        if output["annotations_count"]:
            notes = islice(self._list(f"/check-runs/{run['id']}/annotations"), _ANNOTATIONS)
            said += [f"{note['path']}:{note['start_line']}: {note['message']}" for note in notes]
        details = "\n".join(filter(None, [*said, output["text"]]))
        return FailedCheck(run["name"], details, run["html_url"] or run["details_url"])

    def _pulls(self, state: str, target: str, base: str) -> Iterator[Json]:
        head = f"{self.repository.partition('/')[0]}:{target}"
        order = {"sort": "updated", "direction": "desc"}
        return self._list("/pulls", state=state, head=head, base=base, **order)

    def _list(self, path: str, key: str | None = None, /, **query: object) -> Iterator[Json]:
        for page, has_next in self.rest.pages(self._root + path, per_page=100, **query):
            yield from page[key] if key else page
            if not has_next:
                return
