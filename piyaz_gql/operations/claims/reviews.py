"""A reviewer's verdict."""

from piyaz_gql.database.changes import Write
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import ErrorCode, EventType, TaskStatus, Verdict
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import ReviewSubmit
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import TaskResult
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims import leases, refusals
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.consequences import change_task


async def submit_review(call: Call, request: ReviewSubmit) -> TaskResult:
    verdict, note = request["verdict"], request.get("note")
    note = note if note and note.strip() else None

    async def operation(write: Write) -> TaskResult:
        check(ReviewSubmit, request)
        if verdict == Verdict.REQUEST_CHANGES and not note:
            message = "REQUEST_CHANGES needs a note that tells the next worker what to change."
            raise refusal(ErrorCode.INVALID_INPUT, message, ["note"])
        task = write.task(request["task_id"], ["task_id"])
        write.edit_task(task)
        if (token := request.get("claim_token")) is not None:
            await leases.hold(write, task, token)
        if task.status != TaskStatus.IN_REVIEW:
            message = f"{task.ref} is {task.state}; only a task that is IN_REVIEW takes a verdict."
            raise refusal(ErrorCode.TASK_NOT_READY, message, ["task_id"])
        if token is None:
            leases.respect(write, task, bool(request.get("override_claim")))
        if not request.get("force"):
            await _check_what_was_seen(write, task, request)

        update: dict[str, object] = {"uncheck_criteria": request.get("uncheck_criteria")}
        if verdict == Verdict.APPROVE:
            summary, update["status"] = f"Approved {task.ref}", TaskStatus.DONE
        else:
            summary = f"Sent {task.ref} back"
            update |= {"status": TaskStatus.IN_PROGRESS, "handover_note": note}
        details = {"task_ref": task.ref, "field": "review", "before": verdict, "after": note}
        write.record(EventType.TASK_UPDATED, summary, **details)
        change_task(write, task, update, note=note)
        result = TaskResult(task)
        hints.on_update(write, result.hints, task, TaskStatus.IN_REVIEW, is_anothers=True)
        return result

    return await call.write_task("reviewSubmit", TaskResult, request, request["task_id"], operation)


async def _check_what_was_seen(write: Write, task: Task, request: ReviewSubmit) -> None:
    by_worker, version = request.get("claim_token") is not None, request.get("expected_version")
    refusals.check_version(task, version)
    if request["verdict"] == Verdict.APPROVE:
        claimed_at = task.reviewed_version if by_worker else None
        await refusals.check_finishing(
            write, task, TaskStatus.DONE, by_worker, version or claimed_at
        )
