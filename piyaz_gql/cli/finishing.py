"""The commands with which a worker ends its claim."""

from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli import task_options as task
from piyaz_gql.cli import texts
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Claim, ClaimIfHeld, Override, Ref, Token, Url
from piyaz_gql.cli.texts import needed_text, text_of
from piyaz_gql.cli.writing import CHANGED_TASK, HINTS, NOW_READY, TASK, Writer
from piyaz_gql.client import Failure

commands = Typer()

_NEEDS_REVIEW = "query($id: ID!) { task(id: $id) { kind project { requireReview } } }"


@commands.command(
    epilog="Example: piyaz-gql done SHOP-9 --claim TOKEN --record-file record.md --check c1,c2"
)
def done(
    ref: Ref,
    claim: ClaimIfHeld = None,
    record: texts.Record = None,
    record_file: texts.RecordFile = None,
    check: task.Check = None,
    decisions: task.Decisions = None,
    files: task.Files = None,
    branch: task.Branch = None,
    commit: task.Commit = None,
    pull_request: task.PullRequest = None,
    review: Annotated[
        bool, Option("--review", help="Hand it in for review, even if none is required.")
    ] = False,
    acknowledge: task.Acknowledge = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Finish a task, or hand it in for review.

    It goes to review if the project requires that. The record replaces any earlier one.
    """
    writer, record = Writer(url, token, as_json), text_of("record", record, record_file)
    found = writer.get("task", _NEEDS_REVIEW, id=ref)
    if found["kind"] == "QUESTION":
        raise Failure(f"{ref} is a question. To answer it: {writer.suggest(f'answer {ref}')}")
    review = review or found["project"]["requireReview"]
    finished = writer.send(
        "taskUpdate",
        CHANGED_TASK,
        taskId=ref,
        claimToken=claim,
        overrideClaim=override or None,
        status="IN_REVIEW" if review else "DONE",
        executionRecord=record,
        checkCriteria=task.criterion_ids(writer, ref, check),
        addDecisions=decisions,
        addFiles=files,
        branch=branch,
        commit=commit,
        prUrl=pull_request,
        acknowledgeRevision=acknowledge,
    )
    writer.report_state(finished)


@commands.command(
    epilog='Example: piyaz-gql release SHOP-9 --claim TOKEN --note "The form works; no tests yet"'
)
def release(
    ref: Ref,
    claim: Claim,
    note: texts.Note = None,
    note_file: texts.NoteFile = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Give a task or a review back unfinished."""
    writer = Writer(url, token, as_json)
    released = writer.send(
        "claimRelease",
        f"task {{ {TASK} }} {HINTS}",
        taskId=ref,
        claimToken=claim,
        handoverNote=text_of("note", note, note_file),
    )
    writer.report_state(released)


@commands.command(epilog='Example: piyaz-gql ask SHOP-9 "Do we ship abroad?" --claim TOKEN')
def ask(
    ref: Ref,
    question: Annotated[
        str | None, Argument(metavar="QUESTION", help="The question, or - for standard input.")
    ] = None,
    file: texts.FromFile = None,
    claim: ClaimIfHeld = None,
    note: texts.Note = None,
    note_file: texts.NoteFile = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Ask a person, and print the question's ref.

    The task waits for the answer. With --claim, the claim ends and does not count as an attempt.
    """
    writer = Writer(url, token, as_json)
    asked = writer.send(
        "questionAsk",
        f"question {{ {TASK} }} {NOW_READY} {HINTS}",
        taskId=ref,
        text=needed_text("question", question, file),
        claimToken=claim,
        handoverNote=text_of("note", note, note_file),
    )
    writer.report(asked, asked["question"]["ref"])
