"""Questions: tasks that a person finishes, by answering."""

from typing import Any

from piyaz_gql.database.changes import Write
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import (
    FINISHED,
    AttemptOutcome,
    EdgeDirection,
    EdgeType,
    ErrorCode,
    TaskKind,
    TaskStatus,
)
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.inputs import QuestionAnswer, QuestionAsk
from piyaz_gql.model.pages import Window
from piyaz_gql.model.records import Task
from piyaz_gql.model.results import QuestionResult
from piyaz_gql.model.words import ASKED_NOTE
from piyaz_gql.operations import hints
from piyaz_gql.operations.claims import refusals
from piyaz_gql.operations.claims.claims import give_up
from piyaz_gql.operations.edges import edge_rules, edges
from piyaz_gql.operations.edges.links import ENDPOINT, Proposal
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import plans
from piyaz_gql.operations.tasks.consequences import change_task

_LONGEST_TITLE = 200


async def ask(call: Call, request: QuestionAsk) -> QuestionResult:
    async def operation(write: Write) -> QuestionResult:
        check(QuestionAsk, request)
        task = write.task(request["task_id"], ["task_id"])
        note = {name: value for name, value in request.items() if name == "handover_note" and value}
        if (token := request.get("claim_token")) is not None:
            await give_up(write, task, token, note, AttemptOutcome.ASKED, refund=True)
        elif task.status in FINISHED:
            message = f"{task.ref} is {task.status}, so it waits for nothing. Reopen it first."
            raise refusal(ErrorCode.TASK_NOT_READY, message, ["task_id"])
        else:
            change_task(write, task, note)
        attempts = task.attempts
        (question,), _ = await plans.stage_plan(write, [_question(task, request["text"])], [])
        edge_rules.create(write, Proposal(task, question, EdgeType.DEPENDS_ON, ASKED_NOTE))
        task.attempts = attempts  # it is the answer that gives them back
        return QuestionResult(question)

    return await call.write_task(
        "questionAsk", QuestionResult, request, request["task_id"], operation
    )


def _question(asker: Task, text: str) -> plans.Wanted:
    line = text.strip().splitlines()[0].strip()
    title = line if len(line) <= _LONGEST_TITLE else line[: _LONGEST_TITLE - 1] + "…"
    given: Any = {"title": title, "kind": TaskKind.QUESTION, "priority": asker.priority}
    return plans.Wanted(None, given | {"description": text}, ())


async def answer(call: Call, request: QuestionAnswer) -> QuestionResult:
    async def operation(write: Write) -> QuestionResult:
        check(QuestionAnswer, request)
        question = write.task(request["question_id"], ["question_id"])
        if why := _why_not(question):
            raise refusal(ErrorCode.INVALID_INPUT, f"{question.ref} {why}.", ["question_id"])
        refusals.check_version(question, request.get("expected_version"))
        status = question.status
        change_task(
            write, question, {"status": TaskStatus.DONE, "execution_record": request["answer"]}
        )
        incoming = EdgeType.DEPENDS_ON, EdgeDirection.INCOMING, Window(write.project.depends_on)
        (page,) = await edges.edges_of_tasks(write.tx, [question], *incoming)
        for asker in await write.load((edge.source_id for edge in page.nodes), ENDPOINT):
            edge_rules.give_attempts_back(write, asker)
        result = QuestionResult(question)
        hints.on_update(write, result.hints, question, status)
        return result

    key = request["question_id"]
    return await call.write_task(
        "questionAnswer", QuestionResult, request, key, operation, field="question_id"
    )


def _why_not(task: Task) -> str | None:
    if task.kind != TaskKind.QUESTION:
        return "is work, not a question"
    if task.status == TaskStatus.DONE:
        return "has been answered; to change the answer, update its executionRecord"
    return "was cancelled" if task.status == TaskStatus.CANCELLED else None
