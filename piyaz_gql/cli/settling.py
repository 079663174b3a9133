"""The commands with which a person, or a reviewer, settles what is waiting."""

from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli import shown, texts
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ClaimIfHeld, Override, Ref, Token, Url
from piyaz_gql.cli.task_options import Uncheck, criterion_ids
from piyaz_gql.cli.texts import needed_text, text_of
from piyaz_gql.cli.writing import (
    CHANGED_TASK,
    HINTS,
    NOW_READY,
    TASK,
    Explained,
    Force,
    IfVersion,
    Writer,
    warn_first,
)
from piyaz_gql.client import Failure, Json
from piyaz_gql.model.names import counted

commands = Typer()

_STATUS = f"query($id: ID!) {{ task(id: $id) {{ ref {shown.FIELDS} }} }}"
_OPEN_BELOW = "query($id: ID!) { task(id: $id) { ref openDescendants } }"


@commands.command(epilog='Example: piyaz-gql answer SHOP-23 "Only within the EU, for now"')
def answer(
    ref: Annotated[str, Argument(metavar="REF", help="The question's ref.")],
    text: Annotated[
        str | None, Argument(metavar="ANSWER", help="The answer, or - for standard input.")
    ] = None,
    file: texts.FromFile = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Answer a question, and free what waits for it."""
    writer = Writer(url, token, as_json)
    answered = writer.send(
        "questionAnswer",
        f"question {{ {TASK} }} {NOW_READY} {HINTS}",
        questionId=ref,
        answer=needed_text("answer", text, file),
    )
    writer.report(answered, f"{answered['question']['ref']} is answered.")


@commands.command(epilog="Example: piyaz-gql approve SHOP-9")
def approve(
    ref: Ref,
    note: Annotated[
        str | None, Option(metavar="TEXT", help="A remark, for its dependents.")
    ] = None,
    note_file: texts.NoteFile = None,
    if_version: IfVersion = None,
    force: Force = False,
    claim: ClaimIfHeld = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Approve work in review, which finishes it.

    It is refused if the work is stale or blocked, or has changed since `inbox`, `context` or
    `diff` last showed it to you.
    """
    writer = Writer(url, token, as_json)
    verdict = {"verdict": "APPROVE", "note": text_of("note", note, note_file)}
    writer.report_state(_submit(writer, ref, verdict, if_version, force, claim, override))


@commands.command(epilog='Example: piyaz-gql reject SHOP-9 --note "It rounds twice" --uncheck c2')
def reject(
    ref: Ref,
    note: Annotated[str | None, Option(metavar="TEXT", help="What must change.")] = None,
    note_file: texts.NoteFile = None,
    uncheck: Uncheck = None,
    if_version: IfVersion = None,
    force: Force = False,
    claim: ClaimIfHeld = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Send work in review back, with what must change."""
    writer = Writer(url, token, as_json)
    verdict = {
        "verdict": "REQUEST_CHANGES",
        "note": needed_text("note", note, note_file),
        "uncheckCriteria": criterion_ids(writer, ref, uncheck),
    }
    rejected = _submit(writer, ref, verdict, if_version, force, claim, override)
    writer.report(rejected, f"{rejected['task']['ref']} is sent back, and first in line.")


def _submit(
    writer: Writer,
    ref: str,
    verdict: Json,
    version: int | None,
    force: bool,
    claim: str | None,
    override: bool,
) -> Json:
    task = writer.get("task", _STATUS, id=ref)
    if version is None and claim is None and not force:  # the server binds a review claim
        version = shown.recall(task)
    if force and version not in (None, task["version"]):  # the server would not look
        raise _changed(writer, task["ref"])
    try:
        submitted = writer.send(
            "reviewSubmit",
            CHANGED_TASK,
            taskId=ref,
            **verdict,
            expectedVersion=version,
            force=force or None,
            claimToken=claim,
            overrideClaim=override or None,
        )
    except Explained as refusal:
        if refusal.code != "VERSION_CONFLICT":
            raise
        raise _changed(writer, task["ref"]) from None
    shown.forget(task)
    return submitted


def _changed(writer: Writer, ref: str) -> Failure:
    look = writer.suggest(f"context {ref} --depth review")
    advice = f"Look again with `{look}`, or give --force alone."
    return Failure(f"{ref} has changed since it was shown to you. {advice}")


@commands.command(epilog='Example: piyaz-gql retry SHOP-9 --note "The test key is renewed"')
def retry(
    ref: Ref,
    note: texts.Note = None,
    note_file: texts.NoteFile = None,
    claim: ClaimIfHeld = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Hand a stuck task out again, with all its attempts."""
    writer, note = Writer(url, token, as_json), text_of("note", note, note_file)
    task = writer.get("task", _STATUS, id=ref)
    if task["status"] == "DONE":
        reopen = writer.suggest(f"redo {task['ref']}")
        raise Failure(f"{task['ref']} is DONE. To reopen it: {reopen}")
    revived = writer.send(
        "taskUpdate",
        CHANGED_TASK,
        taskId=ref,
        expectedVersion=task["version"],
        status=None if task["status"] == "IN_REVIEW" else "PLANNED",
        resetAttempts=True,
        handoverNote=note,
        claimToken=claim,
        overrideClaim=override or None,
    )
    writer.report_state(revived)


@commands.command(epilog='Example: piyaz-gql cancel SHOP-9 --reason "The provider does this"')
def cancel(
    ref: Ref,
    reason: Annotated[
        str | None, Option(metavar="TEXT", help="Why, so that nobody tries it again.")
    ] = None,
    reason_file: texts.ReasonFile = None,
    children: Annotated[
        bool, Option("--children", "--yes", help="Do not ask before cancelling what is below it.")
    ] = False,
    claim: ClaimIfHeld = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Cancel a task or a question, and what is open below it.

    The reason is added to its record. What depended on a task waits for it no longer. What waited
    for a question is held for you.
    """
    writer, reason = Writer(url, token, as_json), text_of("reason", reason, reason_file)
    task = writer.get("task", _OPEN_BELOW, id=ref)
    if count := task["openDescendants"]:
        warning = f"This also cancels {counted(count, 'open task')} below {task['ref']}."
        warn_first(warning, "Cancel them all?", children)
    cancelled = writer.send(
        "taskUpdate",
        CHANGED_TASK,
        taskId=ref,
        status="CANCELLED",
        appendExecutionRecord=reason,
        claimToken=claim,
        overrideClaim=override or None,
    )
    taken = (hint["taskRefs"] for hint in cancelled["hints"] if hint["code"] == "OPEN_CHILDREN")
    writer.report_state(cancelled | {"alsoCancelled": next(taken, [])})
