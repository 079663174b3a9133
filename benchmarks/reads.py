"""Each function makes one call, checks its answer, and returns the seconds that it took."""

import re
from collections.abc import Callable
from typing import Any

from benchmarks import generator
from benchmarks.client import Client, Reply, WrongAnswer, expect
from benchmarks.project import Project

PAGE = 50
BRIEFING = "context(depth: AGENT) { markdown }"
WITHOUT_EARLIER_WORK = "context(depth: AGENT, earlierWork: 0) { markdown }"
_SEARCH = """query($id: ID!, $text: String!) {
  project(id: $id) { tasks(filter: {text: $text}) { totalCount nodes { ref title } } }
}"""
_NEVER_CUT = 10  # prerequisites that fit a briefing with their records


def task_query(selection: str) -> str:
    return f"query($id: ID!) {{ task(id: $id) {{ {selection} }} }}"


async def floor(client: Client, project: Project) -> float:
    number = project.some_open_task()
    reply = await ask_floor(client, project, number)
    check_floor(reply, project, number)
    return reply.seconds


async def ask_floor(client: Client, project: Project, number: int) -> Reply:
    return await client.request("GET", f"/title/{project.ref(number)}")


def check_floor(reply: Reply, project: Project, number: int) -> None:
    expect("The floor's title", reply.json(), project.graph.tasks[number].title)


async def context(project: Project, field: str = BRIEFING) -> float:
    return await context_of(project, project.some_open_task(), field)


async def context_without_earlier_work(project: Project) -> float:
    return await context(project, WITHOUT_EARLIER_WORK)


async def context_of_a_last_task(project: Project, among: int) -> float:
    return await context_of(project, len(project.graph.tasks) - project.random.randrange(among))


async def context_of(project: Project, number: int, field: str = BRIEFING) -> float:
    reply = await ask_context(project.api, project, number, field)
    check_context(reply, project, number)
    return reply.seconds


async def ask_context(client: Client, project: Project, number: int, field: str) -> Reply:
    return await client.graphql(task_query(field), id=project.ref(number))


def check_context(reply: Reply, project: Project, number: int) -> None:
    check_briefing(reply.field()["context"]["markdown"], project, number)


async def context_through_mcp(project: Project) -> float:
    number = project.some_open_task()
    given = {"taskId": project.ref(number), "depth": "agent", "earlierWork": 0}
    reply = await project.api.call_tool("piyaz_context", **given)
    check_briefing(reply.json()["result"]["content"][0]["text"], project, number)
    return reply.seconds


def check_briefing(markdown: str, project: Project, number: int) -> None:
    tasks = project.graph.tasks
    prerequisites = project.graph.prerequisites(number)
    wanted = [tasks[number].title, tasks[number].description]
    if len(prerequisites) <= _NEVER_CUT:
        wanted += [tasks[other].title for other in prerequisites]
        wanted += [record for other in prerequisites if (record := tasks[other].record)]
    if missing := [text for text in wanted if text not in markdown]:
        raise WrongAnswer(f"The context of {project.ref(number)} lacks {missing}: {markdown}")
    named = prerequisites & set(map(int, re.findall(rf"{project.identifier}-(\d+)", markdown)))
    if len(named) < min(len(prerequisites), _NEVER_CUT):
        raise WrongAnswer(f"The context of {project.ref(number)} names too few prerequisites.")


async def one_task(project: Project) -> float:
    number = project.some_open_task()
    reply = await project.api.graphql(
        task_query("ref title state description"), id=project.ref(number)
    )
    state = "BLOCKED" if project.graph.blockers(number) else "READY"
    description = project.graph.tasks[number].description
    expected = _titled(project, number) | {"state": state, "description": description}
    expect("The task", reply.field(), expected)
    return reply.seconds


async def ready(project: Project) -> float:
    reply = await of_project(project, "ready { nodes { ref title } }")
    expected = [_titled(project, number) for number in project.graph.queue[:PAGE]]
    expect("Ready tasks", reply.field()["ready"]["nodes"], expected)
    return reply.seconds


async def progress(project: Project) -> float:
    reply = await of_project(project, "progress { total done cancelled ready blocked percent }")
    graph = project.graph
    total, done, cancelled = len(graph.tasks), graph.statuses["DONE"], graph.statuses["CANCELLED"]
    expected = {
        "total": total,
        "done": done,
        "cancelled": cancelled,
        "ready": len(graph.queue),
        "blocked": graph.statuses["PLANNED"] - len(graph.queue),
        "percent": 100 * done // (total - cancelled),
    }
    expect("Progress", reply.field()["progress"], expected)
    return reply.seconds


async def search_rare(project: Project) -> float:
    word, tasks = project.random.choice(generator.RARE_WORDS), project.graph.tasks
    found = _known(project, word, lambda: [n for n, t in tasks.items() if word in t.description])
    return await _search(project, word, found)


async def search_common(project: Project) -> float:
    return await _search(project, generator.COMMON_WORD, list(project.graph.tasks))


async def _search(project: Project, text: str, found: list[int]) -> float:
    reply = await project.api.graphql(_SEARCH, id=project.identifier, text=text)
    expected = {"totalCount": len(found), "nodes": [_titled(project, n) for n in found[:PAGE]]}
    expect(f"Tasks with {text}", reply.field()["tasks"], expected)
    return reply.seconds


async def critical_path(project: Project) -> float:
    reply = await of_project(project, "criticalPath { length tasks { nodes { ref } } }")
    path = _known(project, "critical path", project.graph.critical_path)
    expected = {"length": len(path), "tasks": {"nodes": project.refs(path[:PAGE])}}
    expect("The critical path", reply.field()["criticalPath"], expected)
    return reply.seconds


async def execution_order(project: Project) -> float:
    reply = await of_project(project, "executionOrder { totalCount nodes { wave task { ref } } }")
    steps = _known(project, "execution order", project.graph.execution_order)
    expect("The order", reply.field()["executionOrder"], _first_page(project, "wave", steps))
    return reply.seconds


async def downstream(project: Project) -> float:
    query = task_query("downstream { totalCount nodes { hops task { ref } } }")
    reply = await project.api.graphql(query, id=project.ref(1))
    reached = _known(project, "downstream", lambda: project.graph.downstream(1))
    expect("Downstream", reply.field()["downstream"], _first_page(project, "hops", reached))
    return reply.seconds


async def of_project(project: Project, selection: str) -> Reply:
    query = f"query($id: ID!) {{ project(id: $id) {{ {selection} }} }}"
    return await project.api.graphql(query, id=project.identifier)


def _titled(project: Project, number: int) -> dict[str, str]:
    return {"ref": project.ref(number), "title": project.graph.tasks[number].title}


def _first_page(project: Project, name: str, rows: list[tuple[int, int]]) -> dict[str, object]:
    nodes = [{name: value, "task": {"ref": project.ref(number)}} for value, number in rows[:PAGE]]
    return {"totalCount": len(rows), "nodes": nodes}


def _known(project: Project, name: str, work_out: Callable[[], Any]) -> Any:
    if name not in project.known:
        project.known[name] = work_out()
    return project.known[name]
