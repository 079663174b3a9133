"""The commands with which a worker ends its claim."""

from textwrap import shorten
from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli import task_options as task
from piyaz_gql.cli import texts
from piyaz_gql.cli.changes import changes_under
from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.cli.options import (
    DEFAULT_URL,
    AsJson,
    Claim,
    ClaimIfHeld,
    Override,
    Ref,
    Token,
    Url,
    split_pairs,
)
from piyaz_gql.cli.output import tell
from piyaz_gql.cli.texts import needed_text, text_of
from piyaz_gql.cli.writing import CHANGED_TASK, HINTS, NOW_READY, TASK, Explained, Force, Writer
from piyaz_gql.client import Failure

commands = Typer()

_NEEDS_REVIEW = "query($id: ID!) { task(id: $id) { kind project { requireReview } } }"
_CHANGE_CHARACTERS = 400


@commands.command(
    epilog="Example: piyaz-gql done SHOP-9 --claim TOKEN --record-file record.md --check c1,c2"
)
def done(
    ref: Ref,
    claim: ClaimIfHeld = None,
    record: texts.Record = None,
    record_file: texts.RecordFile = None,
    check: task.Check = None,
    unmet: Annotated[
        task.Texts, task.repeated("--unmet", "ID=WHY", "Not met, so it goes to review.")
    ] = None,
    decisions: task.Decisions = None,
    files: task.Files = None,
    branch: task.Branch = None,
    commit: task.Commit = None,
    pull_request: task.PullRequest = None,
    review: Annotated[
        bool, Option("--review", help="Hand it in for review, even if none is required.")
    ] = False,
    acknowledge: task.Acknowledge = None,
    force: Force = False,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Finish a task, or hand it in for review.

    It goes to review if the project requires that. The record replaces any earlier one.
    If what the task builds on has changed, it is refused, and says how to catch up.
    """
    writer, text = Writer(url, token, as_json), text_of("record", record, record_file)
    found = writer.get("task", _NEEDS_REVIEW, id=ref)
    if found["kind"] == "QUESTION":
        raise Failure(f"{ref} is a question. To answer it: {writer.suggest(f'answer {ref}')}")
    review = review or bool(unmet) or found["project"]["requireReview"]
    held = {"taskId": ref, "claimToken": claim}
    reasons = split_pairs(unmet, "--unmet", "ID=WHY")
    try:
        finished = writer.send(
            "taskUpdate",
            CHANGED_TASK,
            **held,
            overrideClaim=override or None,
            force=force or None,
            status="IN_REVIEW" if review else "DONE",
            executionRecord=text,
            checkCriteria=task.criterion_ids(writer, ref, check),
            unmetCriteria=[{"id": name, "reason": why} for name, why in reasons],
            addDecisions=decisions,
            addFiles=files,
            branch=branch,
            commit=commit,
            prUrl=pull_request,
            acknowledgeRevision=acknowledge,
        )
    except Explained as refusal:
        if refusal.code != "STALE_CONTEXT" or claim is None:
            raise
        if "-" in (record, str(record_file)):  # what came through a pipe cannot be read again
            writer.send("taskUpdate", "", **held, executionRecord=text)
            tell("The record is saved.")
        raise _how_to_catch_up(writer, ref) from None
    writer.report_state(finished)


def _how_to_catch_up(writer: Writer, ref: str) -> Failure:
    found, events = changes_under(writer, ref)
    lines = [f"{found['ref']} is not finished, since what it builds on has changed:"]
    for event in events:
        now = f": {shorten(event['after'], _CHANGE_CHARACTERS)}" if event["after"] else ""
        lines.append(harmless_line(f"  {event['summary']}{now}"))
    lines.append(
        f"The claim stays. Read `{writer.suggest('context ' + found['ref'])}`, adjust the work, "
        f"and repeat this command with --acknowledge {found['project']['revision']}."
    )
    return Failure("\n".join(lines))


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
