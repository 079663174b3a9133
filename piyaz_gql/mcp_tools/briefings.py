"""piyaz_context, and the briefing that comes with a claim."""

from typing import Required

from typing_extensions import TypedDict

from piyaz_gql.context.document import Context
from piyaz_gql.mcp_tools.answers import Answer
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import limits
from piyaz_gql.model.enums import ContextDepth
from piyaz_gql.model.errors import not_found
from piyaz_gql.operations.briefings import contexts
from piyaz_gql.operations.services import Call

_REVISION_LINE_BYTES = 30


class Sized(TypedDict, total=False):
    max_bytes: int
    earlier_work: int


class _Context(Sized, total=False):
    task_id: Required[str]
    depth: ContextDepth
    project_id: str


def sizes_of(request: Sized) -> tuple[int, int]:
    max_bytes = request.get("max_bytes", limits.DEFAULT_BUDGET_BYTES)
    earlier_work = request.get("earlier_work", limits.DEFAULT_EARLIER_WORK)
    contexts.check_budget(max_bytes)
    contexts.check_earlier_work(earlier_work)
    return max_bytes, earlier_work


async def read_context(
    call: Call, key: str, depth: ContextDepth, sizes: tuple[int, int], before: str = ""
) -> Context:
    """It leaves room in the budget for `before`."""
    reserved = len(before.encode()) + _REVISION_LINE_BYTES
    (found,) = await contexts.read_contexts(call, [key], depth, *sizes, reserved)
    if found is None:
        raise not_found("task", key, ["task_id"])
    return found[1]


def briefing(context: Context) -> str:
    return f"revision: {context.revision}\n\n{context.markdown}"


async def _context(call: Call, request: _Context) -> Answer:
    depth = request.get("depth", ContextDepth.WORKING)
    context = await read_context(call, request["task_id"], depth, sizes_of(request))
    return Answer(briefing(context))


CONTEXT = Tool(
    "piyaz_context",
    "A task's briefing in Markdown, with its revision. Depths: summary, working (refine the spec;"
    " default), agent (before coding), planning, review.",
    {"context": _context},
    {
        "taskId": "UUID or ref, such as API-12.",
        "maxBytes": "4000 to 2000000; default 32000.",
        "earlierWork": "Similar finished tasks to show, 0 to 10.",
    },
    selector=None,
    read_only=True,
)
