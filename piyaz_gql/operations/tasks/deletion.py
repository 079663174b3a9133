"""Deleting a task."""

from piyaz_gql.database.changes import Write
from piyaz_gql.database.rows import columns
from piyaz_gql.model.edits import Change
from piyaz_gql.model.enums import AttemptOutcome, EventType, HintCode
from piyaz_gql.model.inputs import TaskDelete
from piyaz_gql.model.names import ref_of
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import DeleteResult
from piyaz_gql.operations import hints
from piyaz_gql.operations.analysis import steps
from piyaz_gql.operations.claims import leases
from piyaz_gql.operations.edges import edge_rules, edges
from piyaz_gql.operations.edges.links import ENDPOINT
from piyaz_gql.operations.runs.deletion import delete_runs_of
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import families
from piyaz_gql.operations.tasks.consequences import apply_changes, follow_family

_MOVED = columns(*ENDPOINT.names, "version", "updated_at")


async def delete_task(call: Call, request: TaskDelete) -> DeleteResult:
    async def operation(write: Write) -> DeleteResult:
        task = write.task(request["task_id"], ["task_id"])
        everything = Window(write.project.depends_on + write.project.relates_to)
        (page,) = await edges.edges_of_tasks(write.tx, [task], None, None, everything)
        result = DeleteResult(task_count=1, edge_count=page.total_count)
        dependents = steps.onward((await steps.step(write.tx, "downstream", [task.id]))[task.id])
        numbers = [other.number for other in dependents if other.number != task.parent_number]
        if refs := [ref_of(write.project.identifier, number) for number in numbers]:
            message = f"Deleting {task.ref} takes a prerequisite from {{}}."
            result.hints.append(hints.about(HintCode.DEPENDENTS_AFFECTED, message, refs))
        if request.get("preview", True):
            return result

        if task.has_live_claim(write.now) and not request.get("override_claim"):
            raise leases.held_by_another(task, "Send overrideClaim to delete it all the same.")
        leases.end(write, task, AttemptOutcome.OVERRIDDEN, "the task was deleted")
        sources = await write.load((edge.source_id for edge in page.nodes), ENDPOINT)
        for edge, source in zip(page.nodes, sources, strict=True):
            edge_rules.remove_with_task(write, edge, None if source is task else source)
        await _leave_family(write, task)
        await delete_runs_of(write, task)
        write.delete_task(task)
        details = {"task_ref": task.ref, "target_task_ref": task.parent_ref, "before": task.title}
        if task.external_id is not None:  # so that importing again does not bring it back
            details |= {"field": "externalId", "after": task.external_id}
        write.record(EventType.TASK_DELETED, f"Deleted {task.ref}", **details)
        result.deleted = True
        return result

    return await call.write_task("taskDelete", DeleteResult, request, request["task_id"], operation)


async def _leave_family(write: Write, task: Task) -> None:
    """Its children move up."""
    parent = (await write.load([task.parent_ref], ENDPOINT))[0] if task.parent_ref else None
    (page,) = await families.children(write.tx, [task], Window(task.child_count), _MOVED.names)
    for child in map(write.hold, page.nodes):
        before = write.edit_task(child)
        before.parent_number = None  # there is no parent left to finish
        edge_rules.adopt(write, child, None, parent)
        apply_changes(write, child, before, [Change("parentId", task.ref, child.parent_ref)])
    if parent:
        follow_family(write, None, task)
        write.change_children(parent)
