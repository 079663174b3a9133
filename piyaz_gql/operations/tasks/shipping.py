"""Marking work as shipped: it has reached the branch that the team merges into."""

from piyaz_gql.database.changes import Write
from piyaz_gql.database.rows import columns
from piyaz_gql.database.writer import Anchor
from piyaz_gql.model.checks import Problems, check
from piyaz_gql.model.enums import ErrorCode, EventType, TaskStatus
from piyaz_gql.model.errors import quoted
from piyaz_gql.model.inputs import TaskShip
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import ShipResult
from piyaz_gql.model.times import iso
from piyaz_gql.operations.services import Call

_SHIPPING = columns(
    "id", "project_id", "number", "ref", "status", "landed_at", "shipped_at", "updated_at"
)


async def ship(call: Call, request: TaskShip) -> ShipResult:
    check(TaskShip, request)
    keys = request.get("task_ids")

    async def operation(write: Write) -> ShipResult:
        tasks = await _unshipped(write) if keys is None else _named(write, keys)
        result = ShipResult()
        for task in sorted(tasks, key=lambda task: task.number):
            if task.shipped_at is None:
                write.edit_task(task)
                task.shipped_at = task.updated_at = write.now
                details = {"task_ref": task.ref, "field": "shippedAt", "after": iso(write.now)}
                write.record(EventType.TASK_UPDATED, f"Shipped {task.ref}", **details)
                result.task_refs.append(task.ref)
        return result

    anchor = Anchor("project", request["project_id"], "project_id")
    return await call.writer.write(
        call.caller, "taskShip", ShipResult, request, anchor, operation, keys or (), _SHIPPING
    )


async def _unshipped(write: Write) -> list[Task]:
    args = {"project_id": write.project.id, "fields": _SHIPPING.stored}
    (rows,) = await write.tx.run("list_unshipped_tasks", **args)
    return [write.hold(task) for task in _SHIPPING.read_all(rows)]


def _named(write: Write, keys: list[str]) -> list[Task]:
    tasks, problems = [], Problems()
    for index, key in enumerate(keys):
        task, at = write.find_task(key), ("task_ids", index)
        if task is None or task.project_id != write.project.id:
            message = f"{write.project.identifier} has no task {quoted(key)}."
            problems.add(ErrorCode.NOT_FOUND, message, at)
        elif task.landed_at is None and task.status != TaskStatus.DONE:
            message = f"{task.ref} is {task.status} and has never landed, so it cannot be shipped."
            problems.add(ErrorCode.TASK_NOT_READY, message, at)
        else:
            tasks.append(task)
    problems.refuse_if_any()
    return tasks
