"""Each function makes one timed write, checks its answer, and returns the seconds that it took."""

from collections.abc import Awaitable, Callable

from benchmarks import text
from benchmarks.client import Client, Reply, expect, keyed, mutation
from benchmarks.project import Project
from benchmarks.reads import BRIEFING, check_briefing

_CREATE_TASK = mutation("taskCreate", "task { ref }")
_CREATE_EDGE = mutation("edgeCreate", "edge { id }")
_FINISH = mutation("taskUpdate", "task { ref } nowReady { ref }")
_MOST_NOW_READY = 250
_LONGEST_RING = 12
_EDGE_REACH = 20
ANY_NUMBER_OF_ATTEMPTS = 2**30  # undoing a claim leaves its attempt counted


async def create_task(project: Project) -> float:
    random = project.random
    task = {
        "title": text.prose(random, 30),
        "description": text.prose(random, 800),
        "acceptanceCriteria": text.criteria(random),
        "status": "PLANNED",
    }
    reply = await project.write(_CREATE_TASK, projectId=project.identifier, task=task)
    ref = reply.payload()["task"]["ref"]
    project.note_task(ref)
    stored = await project.api.graphql("query($id: ID!) { task(id: $id) { title } }", id=ref)
    expect("The new task", stored.field(), {"title": task["title"]})
    return reply.seconds


async def create_edge(project: Project) -> float:
    free: list[int] = []
    while not free:
        source = project.some_open_task()
        nearby = range(max(1, source - _EDGE_REACH), source)
        free = [n for n in nearby if n not in project.graph.tasks[source].prerequisites]
    target = project.random.choice(free)
    reply = await _link(project, source, target)
    edge_id = reply.payload()["edge"]["id"]
    project.note_edge(source, target, edge_id)
    query = "query($id: ID!) { edge(id: $id) { sourceTask { ref } targetTask { ref } } }"
    stored = (await project.api.graphql(query, id=edge_id)).field()
    expect("The new edge", list(stored.values()), project.refs([source, target]))
    return reply.seconds


async def refuse_ring(project: Project) -> float:
    tasks = project.graph.tasks
    chain: list[int] = []
    while len(chain) < 3:
        chain = [project.random.randint(1, len(tasks))]
        while len(chain) < _LONGEST_RING and (dependents := tasks[chain[-1]].dependents):
            chain.append(project.random.choice(dependents))
    reply = await _link(project, chain[0], chain[-1])
    errors = reply.field()["userErrors"]
    expect("Closing a ring", [error["code"] for error in errors], ["CYCLE"])
    ends = {project.ref(chain[0]), project.ref(chain[-1])}
    expect("The ends of the ring", ends & set(errors[0]["cycle"]), ends)
    return reply.seconds


async def _link(project: Project, source: int, target: int) -> Reply:
    fields = {
        "sourceTaskId": project.ref(source),
        "targetTaskId": project.ref(target),
        "edgeType": "DEPENDS_ON",
        "note": text.prose(project.random, 90),
    }
    return await project.write(_CREATE_EDGE, **fields)


async def mark_done(project: Project) -> float:
    await _keep_work_available(project)
    return await _finish(project, project.random.choice(project.graph.queue))


async def finish_first_task(project: Project) -> float:
    await project.restore()
    return await _finish(project, 1)


async def claim(project: Project) -> float:
    await _keep_work_available(project)
    number = project.graph.queue[0]
    reply = await ask_claim(project.api, project, "worker")
    claimed = reply.payload()
    expect("The claimed task", claimed["task"]["ref"], project.ref(number))
    check_briefing(claimed["task"]["context"]["markdown"], project, number)
    await _finish(project, number, claimed["claimToken"])
    return reply.seconds


async def after_a_write(read: Callable[[Project], Awaitable[float]], project: Project) -> float:
    await mark_done(project)
    return await read(project)


async def ask_claim(client: Client, project: Project, worker: str) -> Reply:
    fields = {
        "projectId": project.identifier,
        "worker": worker,
        "maxAttempts": ANY_NUMBER_OF_ATTEMPTS,
    }
    selection = f"claimToken task {{ ref {BRIEFING} }}"
    return await client.graphql(mutation("claimAcquire", selection), input=keyed(**fields))


async def ask_finish(client: Client, project: Project, number: int, token: str | None) -> Reply:
    fields = {
        "taskId": project.ref(number),
        "status": "DONE",
        "executionRecord": text.prose(project.random, 600),
    }
    held = {"claimToken": token} if token else {}
    return await client.graphql(_FINISH, input=keyed(**fields, **held))


async def _finish(project: Project, number: int, token: str | None = None) -> float:
    reply = await ask_finish(project.api, project, number, token)
    now_ready = project.refs(project.note_status(number, "DONE")[:_MOST_NOW_READY])
    expect(f"Ready after {project.ref(number)}", reply.payload()["nowReady"], now_ready)
    return reply.seconds


async def _keep_work_available(project: Project) -> None:
    """A project that has been worked off would be cheaper than the one that it stands for."""
    if len(project.undo) > len(project.graph.planned_at_first) // 3:
        await project.restore()
