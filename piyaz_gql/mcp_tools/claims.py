"""piyaz_claim: all that a worker does, in a tool that destroys nothing and so needs no approval."""

from contextlib import suppress
from typing import Any, Literal, Required, cast

from piyaz_gql.mcp_tools import answers, items
from piyaz_gql.mcp_tools.answers import Answer
from piyaz_gql.mcp_tools.briefings import Sized, briefing, read_context, sizes_of
from piyaz_gql.mcp_tools.tasks import KEY
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import inputs
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import ClaimKind, ContextDepth, ErrorCode, TaskStatus, Verdict
from piyaz_gql.model.errors import Unavailable, camel, refusal
from piyaz_gql.model.results import Result
from piyaz_gql.model.times import iso
from piyaz_gql.operations.claims import claims, reviews
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import questions, updates

_LONGEST_WAIT_SECONDS = 45  # clients give up after 60, and the briefing is still to be read
_FOR_PICKING = ("tags", "category", "wait_seconds", "skip_task_ids")
_DEPTHS = {ClaimKind.IMPLEMENT: ContextDepth.AGENT, ClaimKind.REVIEW: ContextDepth.REVIEW}


class _Acquire(inputs.ClaimAcquire, Sized):
    pass


class _Renew(inputs.ClaimRenew, total=False):
    acknowledge_revision: int


class _Finish(inputs.ClaimRenew, inputs.Keyed, total=False):
    status: Required[Literal["DONE", "IN_REVIEW"]]
    execution_record: Required[str]
    check_criteria: list[str]
    unmet_criteria: list[inputs.UnmetCriterion]
    add_decisions: list[str]
    add_files: list[str]
    pr_url: str
    branch: str
    commit: str
    acknowledge_revision: int


class _Review(inputs.ClaimRenew, inputs.Keyed, total=False):
    """The claim is needed, or a worker could approve its own work."""

    verdict: Required[Verdict]
    note: str
    uncheck_criteria: list[str]
    expected_version: int


async def _acquire(call: Call, request: _Acquire) -> Answer:
    sizes = sizes_of(request)  # checked before anything is claimed
    result = await claims.acquire(call, _as_input(request))
    if (task := result.task) is None:
        return await _no_claim(call, result, "No task was claimed.")
    if (token := result.claim_token) is None:
        return await answers.of_task(call, "Would claim", task, result)
    if not task.claim or task.claim.token != token:
        message = f"That key claimed {task.ref}, but the claim has ended. Acquire with a new key."
        return await _no_claim(call, result, message)
    if await _was_cancelled(call):
        await claims.release(
            call, {"task_id": task.id, "claim_token": token, "refund_attempt": True}
        )
        return await _no_claim(call, Result(), "No task was claimed: the call was cancelled.")

    held = {"taskId": task.ref, "claimToken": token, "expiresAt": iso(task.claim.expires_at)}
    hints = [items.hint(hint) for hint in result.hints]
    advice = ["End this review with piyaz_claim review and a verdict."]
    advice *= task.claim.kind == ClaimKind.REVIEW
    lines = [*(f"{name}: {value}" for name, value in held.items()), *(it.line for it in hints)]
    before, depth = "\n".join([*lines, *advice, ""]), _DEPTHS[task.claim.kind]
    instead = f"The task is yours. Use piyaz_context, depth {depth.lower()}, for its briefing."
    context = await answers.after_writing(
        read_context(call, task.id, depth, sizes, before), instead
    )
    is_here = (
        [] if isinstance(context, str) else ["It is also in this result's text, if you see that."]
    )
    message = " ".join([instead, *is_here, *advice])
    data = {"message": message, **held, "hints": [hint.data for hint in hints]}
    if isinstance(context, str):
        return Answer(before + context, data | {"revision": None})
    return Answer(before + briefing(context), data | {"revision": context.revision})


def _as_input(request: _Acquire) -> inputs.ClaimAcquire:
    given: Any = {name: it for name, it in request.items() if name not in Sized.__annotations__}
    if given.get("category") == "":
        del given["category"]
    check(inputs.ClaimAcquire, given)
    if "task_id" in given and (unused := [camel(it) for it in _FOR_PICKING if given.get(it)]):
        message = f"acquire by taskId does not take {', '.join(unused)}."
        raise refusal(ErrorCode.INVALID_INPUT, message)
    if "wait_seconds" in given:
        given["wait_seconds"] = min(given["wait_seconds"], _LONGEST_WAIT_SECONDS)
    return cast(inputs.ClaimAcquire, given)


async def _no_claim(call: Call, result: Result, message: str) -> Answer:
    return await answers.of_write(call, result, message, taskId=None, claimToken=None)


async def _was_cancelled(call: Call) -> bool:
    with suppress(Unavailable):  # then the caller may as well have its token
        return await call.was_cancelled()
    return False


async def _renew(call: Call, request: _Renew) -> Answer:
    # A reviewer has no other way to acknowledge, since its verdict takes no revision.
    renew: Any = updates.update_task if "acknowledge_revision" in request else claims.renew
    result = await renew(call, request)
    until = iso((result.task and result.task.claim and result.task.claim.expires_at) or 0)
    stale = bool(result.task and result.task.stale)
    message = f"Renewed until {until}."
    return await answers.of_write(call, result, message, expiresAt=until, stale=stale)


async def _release(call: Call, request: inputs.ClaimRelease) -> Answer:
    result = await claims.release(call, request)
    return await answers.of_task(call, "Released", result.task, result)


async def _finish(call: Call, request: _Finish) -> Answer:
    update: Any = {**request, "status": TaskStatus(request["status"])}
    result = await updates.update_task(call, update)
    return await answers.of_task(call, "Finished", result.task, result)


async def _ask(call: Call, request: inputs.QuestionAsk) -> Answer:
    result = await questions.ask(call, request)
    advice = "The task waits for a person's answer."
    advice += " Your claim has ended: acquire another task." if "claim_token" in request else ""
    return await answers.of_task(call, "Asked", result.question, result, advice)


async def _review(call: Call, request: _Review) -> Answer:
    result = await reviews.submit_review(call, cast(inputs.ReviewSubmit, request))
    verb = "Approved" if request["verdict"] == Verdict.APPROVE else "Sent back"
    return await answers.of_task(call, verb, result.task, result)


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
        "acknowledgeRevision": "On finish or renew, after STALE_CONTEXT.",
        "handoverNote": "How far you got.",
        "idempotencyKey": KEY,
    },
)
