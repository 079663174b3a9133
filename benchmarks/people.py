"""What a person or a reviewer asks of a project: what needs them, a review, and the digest."""

from datetime import UTC, datetime

from benchmarks import reads, text, writes
from benchmarks.client import WrongAnswer, expect, mutation
from benchmarks.project import Project

_QUESTIONS = 20
_REVIEWS = 40
_ATTENTION = "attention { totalCount nodes { reason since task { ref title } } }"
_CLAIM = mutation("claimAcquire", "claimToken task { ref context(depth: REVIEW) { markdown } }")


async def leave_questions_and_reviews(project: Project) -> None:
    question = {"kind": "QUESTION", "status": "PLANNED"}
    tasks = {
        f"q{n}": {"title": text.prose(project.random, 60), **question} for n in range(_QUESTIONS)
    }
    for ref in (await project.plan(tasks)).values():
        project.note_task(ref)
        project.questions.append(ref)
    for _ in range(min(_REVIEWS, len(project.graph.queue) // 2)):
        await _submit(project)


async def _submit(project: Project) -> None:
    number, record = project.graph.queue[0], text.prose(project.random, 600)
    fields = {"taskId": project.ref(number), "status": "IN_REVIEW", "executionRecord": record}
    await project.change("taskUpdate", **fields)
    project.note_status(number, "IN_REVIEW")
    project.reviews.append((number, record))


async def attention(project: Project) -> float:
    reply = await reads.of_project(project, _ATTENTION)
    page = reply.field()["attention"]
    expected = [("QUESTION", ref) for ref in project.questions]
    expected += [("REVIEW", project.ref(number)) for number, _ in project.reviews]
    found = [(node["reason"], node["task"]["ref"]) for node in page["nodes"]]
    expect(
        "What needs a person", (page["totalCount"], found), (len(expected), expected[: reads.PAGE])
    )
    return reply.seconds


async def claim_a_review(project: Project) -> float:
    await _submit(project)
    number, record = project.reviews.pop(0)
    fields = {"projectId": project.identifier, "worker": "reviewer", "kind": "REVIEW"}
    reply = await project.write(_CLAIM, **fields, maxAttempts=writes.ANY_NUMBER_OF_ATTEMPTS)
    claimed, ref = reply.payload(), project.ref(number)
    expect("The review", claimed["task"]["ref"], ref)
    expect("Its record is shown", record in claimed["task"]["context"]["markdown"], True)
    token = claimed["claimToken"]
    await project.change("reviewSubmit", taskId=ref, verdict="APPROVE", claimToken=token)
    project.graph.set_status(number, "DONE")
    return reply.seconds


async def do_a_days_work(events: int, project: Project) -> None:
    async def revision() -> int:
        return (await reads.of_project(project, "revision")).field()["revision"]

    since, before, first = datetime.now(UTC), project.graph.statuses["DONE"], await revision()
    while await revision() < first + events:
        await writes.claim(project)
    project.known["day"] = since.isoformat(), project.graph.statuses["DONE"] - before


async def digest(project: Project) -> float:
    since, finished = project.known["day"]
    reply = await reads.of_project(project, f'digest(since: "{since}")')
    named = reply.field()["digest"].count(f"{project.identifier}-")
    if named < min(finished, reads.PAGE):
        raise WrongAnswer(f"The digest names {named} tasks, and {finished} were finished.")
    return reply.seconds
