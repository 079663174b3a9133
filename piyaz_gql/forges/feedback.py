"""Failed checks and review comments, as the input of new tasks. No I/O."""

import hashlib
import textwrap
from collections.abc import Collection, Sequence

from piyaz_gql.client import Json
from piyaz_gql.forges.forge import Comment, FailedCheck, PullRequest
from piyaz_gql.forges.inert_text import quoted, shortened
from piyaz_gql.model.links import is_link

ROUNDS = 3
_TITLE = 120
_DETAILS = 20_000
_EXCERPT_LINES = 12


def check_key(commit: str, name: str) -> str:
    return f"check-{commit[:10]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def are_the_same_check(key: str, other: str) -> bool:
    """On whichever commits."""
    return key.split("-")[::2] == other.split("-")[::2]


def has_rounds_left(handled: Collection[str], commit: str) -> bool:
    """A round is one commit whose failed checks became tasks."""
    commits = {key.split("-")[1] for key in handled if key.startswith("check-")}
    return commit[:10] in commits or len(commits) < ROUNDS


def check_task(check: FailedCheck, pull: PullRequest) -> Json:
    name = _in_a_line(check.name)
    said = f"It reports:\n\n{_as_code(shortened(check.details, _DETAILS))}" if check.details else ""
    return {
        "title": f"Fix the failed check: {name}",
        "description": _paragraphs(
            f"The check “{name}” failed on commit {pull.head[:10]} of pull request {pull.number}.",
            said or "The forge gives no details.",
        ),
        "acceptanceCriteria": ["The cause of the failure is mended, and the check is not weakened"],
        "priority": "URGENT",
        "links": _links(check.url, pull.url),
    }


def comment_task(
    comment: Comment, earlier: Sequence[Comment], writer: str | None, pull: PullRequest
) -> Json:
    """`earlier` are the trusted comments that it answers. `writer` is the task behind the line."""
    line = f"{'removed ' if comment.is_of_a_removed_line else ''}line {comment.line}"
    place = f"{comment.path}, {line}" if comment.line else comment.path
    excerpt = "\n".join(comment.excerpt.splitlines()[-_EXCERPT_LINES:])
    note = "A reviewer asked for a change to what it wrote"
    return {
        "title": f"Review: {_in_a_line(comment.text)}",
        "description": _paragraphs(
            f"{comment.author} commented on {place or f'pull request {pull.number}'}:",
            quoted(shortened(comment.text, 5 * _DETAILS)),
            f"{writer} wrote it." if writer else "",
            f"The diff there:\n\n{_as_code(shortened(excerpt, _DETAILS))}" if excerpt else "",
            *(f"Earlier, {it.author} said:\n\n{quoted(it.text[:_DETAILS])}" for it in earlier[-5:]),
        ),
        "acceptanceCriteria": ["What the comment asks is done, or the record answers it"],
        "priority": "CORE",
        "files": [comment.path] if comment.path else [],
        "links": _links(comment.url),
        "relatesTo": [{"targetTaskId": writer, "note": note}] if writer else [],
    }


def _in_a_line(text: str) -> str:
    return shortened(" ".join(text.split()), _TITLE)


def _as_code(text: str) -> str:
    return textwrap.indent(text, "    ")


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _links(*urls: str | None) -> list[str]:
    return [url for url in dict.fromkeys(urls) if url and is_link(url)]
