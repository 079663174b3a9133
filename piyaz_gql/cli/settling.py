"""The commands with which a person, or a reviewer, settles what is waiting."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli import texts
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ClaimIfHeld, Override, Ref, Token, Url
from piyaz_gql.cli.output import tell
from piyaz_gql.cli.task_options import Uncheck, criterion_ids
from piyaz_gql.cli.texts import needed_text, text_of
from piyaz_gql.cli.writing import CHANGED_TASK, HINTS, NOW_READY, TASK, Writer
from piyaz_gql.client import PAGE, PAGE_INFO, Failure, Json
from piyaz_gql.model.names import listed

commands = Typer()

_STATUS = "query($id: ID!) { task(id: $id) { ref status version } }"
_CHILDREN = f"""query($id: ID!, $after: String) {{ task(id: $id) {{ children({PAGE}) {{
  nodes {{ ref status childProgress {{ total }} }} {PAGE_INFO}
}} }} }}"""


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
    note: Annotated[str | None, Option(metavar="TEXT", help="A remark, for the digest.")] = None,
    note_file: texts.NoteFile = None,
    claim: ClaimIfHeld = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Approve work in review, which finishes it."""
    writer = Writer(url, token, as_json)
    approved = writer.send(
        "reviewSubmit",
        CHANGED_TASK,
        taskId=ref,
        verdict="APPROVE",
        note=text_of("note", note, note_file),
        claimToken=claim,
        overrideClaim=override or None,
    )
    writer.report_state(approved)


@commands.command(epilog='Example: piyaz-gql reject SHOP-9 --note "It rounds twice" --uncheck c2')
def reject(
    ref: Ref,
    note: Annotated[str | None, Option(metavar="TEXT", help="What must change.")] = None,
    note_file: texts.NoteFile = None,
    uncheck: Uncheck = None,
    claim: ClaimIfHeld = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Send work in review back, with what must change."""
    writer = Writer(url, token, as_json)
    rejected = writer.send(
        "reviewSubmit",
        CHANGED_TASK,
        taskId=ref,
        verdict="REQUEST_CHANGES",
        note=needed_text("note", note, note_file),
        uncheckCriteria=criterion_ids(writer, ref, uncheck),
        claimToken=claim,
        overrideClaim=override or None,
    )
    writer.report(rejected, f"{rejected['task']['ref']} is sent back, and first in line.")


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
        reopen = writer.suggest(f"edit {task['ref']} --status planned")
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
        bool, Option("--children", help="Also cancel what is open below it, instead of parking it.")
    ] = False,
    claim: ClaimIfHeld = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Cancel a task or a question.

    The reason is added to its record. What depended on it waits for it no longer.
    """
    writer = Writer(url, token, as_json)
    cancelled = writer.send(
        "taskUpdate",
        CHANGED_TASK,
        taskId=ref,
        status="CANCELLED",
        appendExecutionRecord=text_of("reason", reason, reason_file),
        claimToken=claim,
        overrideClaim=override or None,
    )
    ref = cancelled["task"]["ref"]
    if children:
        _cancel_below(writer, cancelled, override)
        return
    writer.report_state(cancelled)
    if not as_json and any(hint["code"] == "OPEN_CHILDREN" for hint in cancelled["hints"]):
        tell(f"To cancel them too: {writer.suggest(f'cancel {ref} --children')}")


def _cancel_below(writer: Writer, cancelled: Json, override: bool) -> None:
    """From the top down, since a parent that is open may finish itself with its last child."""
    ref, below = cancelled["task"]["ref"], []
    for child in _descendants(writer, ref):
        if child["status"] not in ("DONE", "CANCELLED"):
            also = writer.send(
                "taskUpdate",
                NOW_READY,
                taskId=child["ref"],
                status="CANCELLED",
                appendExecutionRecord=f"Cancelled with {ref}.",
                overrideClaim=override or None,
            )
            below.append(child["ref"])
            cancelled["nowReady"] += also["nowReady"]
    hints = [hint for hint in cancelled["hints"] if hint["code"] != "OPEN_CHILDREN"]
    result = f"{ref} is CANCELLED" + (f", with {listed(below)}." if below else ".")
    writer.report(cancelled | {"hints": hints, "alsoCancelled": below}, result)


def _descendants(writer: Writer, ref: str) -> Iterator[Json]:
    for child in writer.nodes("task.children", _CHILDREN, id=ref):
        yield child
        if child["childProgress"]["total"]:
            yield from _descendants(writer, child["ref"])
