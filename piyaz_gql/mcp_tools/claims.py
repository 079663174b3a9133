"""piyaz_claim: all that a worker does, in a tool that destroys nothing and so needs no approval."""

from contextlib import suppress
from typing import Any, Literal, Required

from piyaz_gql.mcp_tools import text
from piyaz_gql.mcp_tools.briefings import Sized, briefing, sizes_of
from piyaz_gql.mcp_tools.tasks import KEY
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import inputs
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import ClaimKind, ContextDepth, TaskStatus, Verdict
from piyaz_gql.model.errors import Unavailable, camel
from piyaz_gql.model.times import iso
from piyaz_gql.operations.claims import claims, reviews
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import questions, updates

_LONGEST_WAIT_SECONDS = 45  # clients give up after 60, and the briefing is still to be read
_FOR_PICKING = ("tags", "category", "wait_seconds")
_DEPTHS = {ClaimKind.IMPLEMENT: ContextDepth.AGENT, ClaimKind.REVIEW: ContextDepth.REVIEW}


class _Acquire(inputs.ClaimAcquire, Sized):
    pass


class _Renew(inputs.ClaimRenew, total=False):
    worker: str


class _Release(inputs.ClaimRelease, total=False):
    worker: str


class _Finish(inputs.ClaimRenew, inputs.Keyed, total=False):
    status: Required[Literal["DONE", "IN_REVIEW"]]
    execution_record: Required[str]
    check_criteria: list[str]
    add_decisions: list[str]
    add_files: list[str]
    pr_url: str
    branch: str
    commit: str
    acknowledge_revision: int


async def _acquire(call: Call, request: _Acquire) -> str:
    sizes = sizes_of(request)  # checked before anything is claimed
    wishes: Any = {
        name: value for name, value in request.items() if name not in Sized.__annotations__
    }
    if wishes.get("category") == "":
        del wishes["category"]
    check(inputs.ClaimAcquire, wishes)
    if "wait_seconds" in wishes:
        wishes["wait_seconds"] = min(wishes["wait_seconds"], _LONGEST_WAIT_SECONDS)
    result = await claims.acquire(call, wishes)
    if (task := result.task) is None or (token := result.claim_token) is None:
        return await text.result(call, result, "No task was claimed.")
    if not task.claim or task.claim.token != token:
        return f"That key claimed {task.ref}, but the claim has ended. Acquire with a new key."
    if await _was_cancelled(call):
        await claims.release(
            call, {"task_id": task.id, "claim_token": token, "refund_attempt": True}
        )
        return "No task was claimed: the call was cancelled."
    lines = [
        f"taskId: {task.ref}",
        f"claimToken: {token}",
        f"expiresAt: {iso(task.claim.expires_at)}",
    ]
    lines += text.hint_lines(result) + _unused(wishes, *_FOR_PICKING * ("task_id" in wishes))
    if task.claim.kind == ClaimKind.REVIEW:
        lines.append("End this review with piyaz_claim review and a verdict.")
    before, depth = "\n".join([*lines, ""]), _DEPTHS[task.claim.kind]
    instead = f"The task is yours. Use piyaz_context, depth {depth.lower()}, for its briefing."
    return before + await text.after_writing(briefing(call, task.id, depth, sizes, before), instead)


async def _was_cancelled(call: Call) -> bool:
    with suppress(Unavailable):  # then the caller may as well have its token
        return await call.was_cancelled()
    return False


def _unused(request: dict[str, Any], *names: str) -> list[str]:
    """Takes out parameters that released clients send to no purpose, and says so."""
    unused = [camel(name) for name in names if request.pop(name, None)]
    return [f"Not used here: {', '.join(unused)}."] if unused else []


async def _renew(call: Call, request: _Renew) -> str:
    renewal: Any = dict(request)
    unused = _unused(renewal, "worker")
    result = await claims.renew(call, renewal)
    until = result.task and result.task.claim and result.task.claim.expires_at
    return await text.result(call, result, f"Renewed until {iso(until or 0)}.", *unused)


async def _release(call: Call, request: _Release) -> str:
    release: Any = dict(request)
    unused = _unused(release, "worker")
    result = await claims.release(call, release)
    return await text.of_task(call, "Released", result.task, result, *unused)


async def _finish(call: Call, request: _Finish) -> str:
    update: Any = {**request, "status": TaskStatus(request["status"])}
    result = await updates.update_task(call, update)
    return await text.of_task(call, "Finished", result.task, result)


async def _ask(call: Call, request: inputs.QuestionAsk) -> str:
    result = await questions.ask(call, request)
    advice = "The task waits for a person's answer."
    advice += " Your claim has ended: acquire another task." if "claim_token" in request else ""
    return await text.of_task(call, "Asked", result.question, result, advice)


async def _review(call: Call, request: inputs.ReviewSubmit) -> str:
    result = await reviews.submit_review(call, request)
    verb = "Approved" if request["verdict"] == Verdict.APPROVE else "Sent back"
    return await text.of_task(call, verb, result.task, result)


CLAIM = Tool(
    "piyaz_claim",
    "acquire (worker, and projectId for the next task, or taskId) gives you alone a task, its "
    "claimToken and briefing; or a hint to wait or stop. The rest take taskId and claimToken: "
    "renew; finish (status, checkCriteria, and an executionRecord of what was built and where, "
    "which briefs dependents); release; ask (text) a person instead of guessing; review (verdict,"
    " note) after acquiring kind review.",
    {
        "acquire": _acquire,
        "renew": _renew,
        "finish": _finish,
        "release": _release,
        "ask": _ask,
        "review": _review,
    },
    {
        "leaseSeconds": "Default 1800.",
        "waitSeconds": f"Wait for work, up to {_LONGEST_WAIT_SECONDS}.",
        "handoverNote": "How far you got.",
        "idempotencyKey": KEY,
    },
)
