"""Briefings inside epics, with rules and earlier work, and writes to one very large epic."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from benchmarks import generator, latency, reads, text, writes
from benchmarks.client import WrongAnswer, expect, mutation
from benchmarks.project import Project
from benchmarks.results import Result
from benchmarks.stage import Stage

RULES = 20
_EPICS, _FEATURES, _LEAVES = 2, 3, 6
_MOST_WITHOUT_EARLIER_WORK = 20
_LINK = mutation("edgeCreate", "edge { id }")


async def add_epics_and_rules(project: Project) -> None:
    """Epics of features of tasks. Each task belongs with one stream, and depends on work there."""
    random = project.random
    scopes = [{}, {}, {"paths": ["src"]}, {"tags": ["api"]}] * (RULES // 4)
    rules = [{"text": text.prose(random, 100), **scope} for scope in scopes]
    fields = {"projectId": project.identifier}
    added = await project.change(
        "projectUpdate", "project { rules { id } }", addRules=rules, **fields
    )
    ids = [rule["id"] for rule in added["project"]["rules"]]
    project.undo.append(partial(project.change, "projectUpdate", removeRules=ids, **fields))

    tasks = dict(_nested_tasks(project))
    refs = await project.plan(tasks)
    for key, task in tasks.items():
        project.note_task(refs[key])
        if "dependsOn" in task:
            parent = tasks[task["parentId"]]
            wanted = [it["description"] for it in (task, parent, tasks[parent["parentId"]])]
            project.nested.append((refs[key], wanted + [rule["text"] for rule in rules]))


def _nested_tasks(project: Project) -> Iterator[tuple[str, dict[str, Any]]]:
    random, graph = project.random, project.graph

    def task(about: list[str], **fields: object) -> dict[str, Any]:
        return {
            "title": text.title(random, about),
            "description": text.prose(random, 800, about),
            "implementationPlan": text.prose(random, 400, about),
            "acceptanceCriteria": text.criteria(random),
            "status": "PLANNED",
            **fields,
        }

    for epic in range(_EPICS):
        yield f"e{epic}", task(text.subject(-1), tags=["api"])
        for feature in (f"e{epic}f{n}" for n in range(_FEATURES)):
            yield feature, task(text.subject(-1), parentId=f"e{epic}")
            for leaf in range(_LEAVES):
                beside = project.some_open_task()
                needs = [
                    {"targetTaskId": project.ref(number), "note": text.prose(random, 90)}
                    for number in graph.prerequisites(beside) or [beside]
                ]
                about, files = generator.subject_of(beside), [f"src/{feature}/{leaf}.py"]
                yield (
                    f"{feature}t{leaf}",
                    task(about, parentId=feature, dependsOn=needs, files=files),
                )


async def nested_context(project: Project) -> float:
    seconds, _ = await _nested_context(project, reads.WITHOUT_EARLIER_WORK)
    return seconds


async def nested_context_with_earlier_work(project: Project) -> float:
    """Nothing may be close to one task, so only a briefing that has suggestions is timed."""
    for _ in range(_MOST_WITHOUT_EARLIER_WORK):
        seconds, markdown = await _nested_context(project, reads.BRIEFING)
        if "\n## Earlier work\n" in markdown:
            return seconds
    raise WrongAnswer("No briefing names earlier work, though every stream has some.")


async def _nested_context(project: Project, selection: str) -> tuple[float, str]:
    ref, wanted = project.random.choice(project.nested)
    reply = await project.api.graphql(reads.task_query(selection), id=ref)
    markdown = reply.field()["context"]["markdown"]
    expect(f"What the context of {ref} lacks", [it for it in wanted if it not in markdown], [])
    return reply.seconds, markdown


async def _large_epic(stage: Stage) -> Project:
    """Task 1 is the epic, task 2 stands apart, and the rest are the epic's children."""
    random = Random(0)

    def task(**fields: object) -> dict[str, object]:
        return {"title": text.prose(random, 30), "description": text.prose(random, 800), **fields}

    def plans(project: Project) -> list[list[dict[str, object]]]:
        children = [task(parentId=project.ref(1)) for _ in range(stage.scale.neighbours)]
        return [[task(), task()], children]

    return await stage.planned("a large epic", plans)


async def give_a_prerequisite(stage: Stage) -> Result:
    epic = await _large_epic(stage)
    edge = {"sourceTaskId": epic.ref(1), "targetTaskId": epic.ref(2), "edgeType": "DEPENDS_ON"}

    async def link() -> float:
        reply = await epic.write(_LINK, **edge, note=text.prose(epic.random, 90))
        edge_id = reply.payload()["edge"]["id"]
        try:
            ready = (await reads.of_project(epic, "progress { ready }")).field()["progress"]
            expect("Ready tasks while the epic waits", ready, {"ready": 1})
        finally:
            await epic.change("edgeRemove", edgeId=edge_id)
        return reply.seconds

    return await latency.beside_floor(link, stage, is_slow=True)


async def finish_a_child(stage: Stage) -> Result:
    epic = await _large_epic(stage)
    children = iter(range(3, 3 + stage.scale.neighbours))

    async def finish() -> float:
        reply = await writes.ask_finish(epic.api, epic, number := next(children), None)
        found = reply.payload()
        expect("A child's finish", [found["task"], *found["nowReady"]], epic.refs([number]))
        return reply.seconds

    return await latency.beside_floor(finish, stage)
