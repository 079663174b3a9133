"""A call that failed, with what to do next."""

from piyaz_gql.mcp_tools import items
from piyaz_gql.mcp_tools.answers import Answer, with_items
from piyaz_gql.mcp_tools.items import Item
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, UserError
from piyaz_gql.model.results import DuplicateEdge
from piyaz_gql.reporting import report

_NEXT_STEPS: dict[str, str] = {
    ErrorCode.NOT_FOUND: "Find it with piyaz_query search or piyaz_project list.",
    ErrorCode.INVALID_INPUT: "Correct that and call again.",
    ErrorCode.LIMIT_EXCEEDED: "Send less.",
    ErrorCode.IDENTIFIER_TAKEN: "Choose another, or leave it out.",
    ErrorCode.EXTERNAL_ID_TAKEN: "Update that task instead.",
    ErrorCode.PROJECT_ARCHIVED: "Ask its owner before unarchiving it.",
    ErrorCode.SELF_EDGE: "Check both ids.",
    ErrorCode.DUPLICATE_EDGE: "Treat it as done, or update that edge.",
    ErrorCode.CYCLE: "Check the direction: a source needs its target, a parent its children.",
    ErrorCode.CROSS_PROJECT_EDGE: "Mention it in the description instead.",
    ErrorCode.PLACEHOLDER_NOTE: "Write a real note and call again.",
    ErrorCode.VERSION_CONFLICT: "Use piyaz_query meta for the version.",
    ErrorCode.IDEMPOTENCY_KEY_REUSED: "A key is for retries of one call only.",
    ErrorCode.TASK_NOT_READY: "Acquire with projectId to get a ready task.",
    ErrorCode.TASK_CLAIMED: "Leave it to its holder.",
    ErrorCode.CLAIM_LOST: "Do not write to it again.",
    ErrorCode.FORBIDDEN: "Ask for a token that allows it.",
    ErrorCode.REVIEW_REQUIRED: "Send status in_review instead.",
    ErrorCode.STALE_CONTEXT: "piyaz_query changes lists them.",
}


def of_error(error: Exception) -> Answer:
    code, message = report(error)
    if not isinstance(error, Refusal):
        return Answer(f"{code}: {message}", {"errors": [{"code": code, "message": message}]})
    found = [_item(it) for it in error.errors]
    text, data = with_items((), {}, "errors", found, "Correct these and call again.")
    if isinstance(error, DuplicateEdge) and data:
        edge = items.edge(error.edge)
        return Answer(f"{text}\n{edge.line}", data | {"edge": edge.data})
    return Answer(text, data)


def _item(error: UserError) -> Item:
    place = f" at {'.'.join(error.field)}" if error.field else ""
    message = f"{error.message} {_NEXT_STEPS[error.code]}"
    return Item(
        f"{error.code}{place}: {message}",
        {"code": error.code, "field": error.field, "message": message},
    )
