"""The commands that take a task and keep hold of it."""

import time
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from piyaz_gql.cli.options import (
    DEFAULT_URL,
    AsJson,
    Claim,
    MaxBytes,
    Ref,
    Token,
    Url,
    configured_project,
    duration,
)
from piyaz_gql.cli.task_options import Texts, repeated
from piyaz_gql.cli.writing import HINTS, TASK, Writer
from piyaz_gql.client import ExitCode, Json
from piyaz_gql.model import limits

commands = Typer()

_HELD = f"{TASK} claim {{ kind worker expiresAt }}"


@commands.command(epilog="Example: piyaz-gql claim SHOP --worker ann --wait 5m")
def claim(
    target: Annotated[
        str,
        Argument(
            metavar="[PROJECT|REF]",
            help="A project, for its next task, or a task's ref; by default, piyaz.toml's project.",
            default_factory=configured_project,
            show_default=False,
        ),
    ],
    worker: Annotated[
        str, Option(envvar="PIYAZ_GQL_WORKER", metavar="NAME", help="Who is taking it.")
    ],
    review: Annotated[
        bool, Option("--review", help="Take another worker's finished work, to review it.")
    ] = False,
    wait: Annotated[
        int, Option(parser=duration, metavar="TIME", help="How long to wait for work, such as 5m.")
    ] = 0,
    lease: Annotated[
        int, Option(parser=duration, metavar="TIME", help="How long it lasts between renewals.")
    ] = limits.DEFAULT_LEASE_SECONDS,
    tags: Annotated[Texts, repeated("--tag", "NAME", "Only a task with this tag.")] = None,
    category: Annotated[str | None, Option(metavar="NAME", help="Only this category.")] = None,
    max_attempts: Annotated[
        int, Option(metavar="N", help="Pass over a task that was claimed this often.")
    ] = limits.DEFAULT_MAX_ATTEMPTS,
    max_bytes: MaxBytes = limits.DEFAULT_BUDGET_BYTES,
    quiet: Annotated[
        bool, Option("--quiet", "-q", help="Print only the ref and the claim's token.")
    ] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Take a task or a review, and print its briefing.

    With nothing to take, the exit code is 5 if the rest needs a person, 6 if work may yet come,
    and 7 if all is finished.
    """
    writer = Writer(url, token, as_json)
    depth = "REVIEW" if review else "AGENT"
    briefing = f"context(depth: {depth}, maxBytes: {max_bytes}) {{ revision markdown }}"
    wanted = {
        "taskId" if "-" in target else "projectId": target,
        "worker": worker,
        "kind": "REVIEW" if review else "IMPLEMENT",
        "leaseSeconds": lease,
        "tags": tags,
        "category": category,
        "maxAttempts": max_attempts,
    }
    select = f"claimToken task {{ {_HELD} {'' if quiet else briefing} }} {HINTS}"
    taken = _acquire(writer, select, wanted, wait)
    if not (task := taken["task"]):
        writer.report(taken, "")
        raise Exit(_why_nothing(taken))
    if quiet:
        return writer.report(taken, f"{task['ref']}\t{taken['claimToken']}")
    header = _how_to_go_on(writer, task, taken["claimToken"], review)
    return writer.report(taken, f"{header}\n\n{task['context']['markdown'].rstrip()}")


@commands.command(epilog="Example: piyaz-gql renew SHOP-9 --claim TOKEN")
def renew(
    ref: Ref, claim: Claim, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """Keep a claim from running out.

    It fails if the claim is lost, and says so if what the task builds on has changed.
    """
    writer = Writer(url, token, as_json)
    held = writer.send("claimRenew", f"task {{ {_HELD} }} {HINTS}", taskId=ref, claimToken=claim)
    writer.report(held, _until(held["task"]))


def _acquire(writer: Writer, select: str, wanted: Json, wait: int) -> Json:
    """One call waits for a minute at most, so a longer wait takes several."""
    give_up_at = time.monotonic() + wait
    while True:
        seconds = max(0, min(round(give_up_at - time.monotonic()), limits.WAIT_SECONDS))
        taken = writer.send("claimAcquire", select, **wanted, waitSeconds=seconds)
        is_over = _why_nothing(taken) is ExitCode.ALL_FINISHED
        if taken["task"] or is_over or give_up_at - time.monotonic() < 1:
            return taken
        time.sleep(1)  # a server that is shutting down answers at once


def _why_nothing(taken: Json) -> ExitCode:
    codes = {hint["code"] for hint in taken["hints"]}
    if "ALL_FINISHED" in codes:
        return ExitCode.ALL_FINISHED
    return ExitCode.NEEDS_PERSON if "NEEDS_PERSON" in codes else ExitCode.NOTHING_YET


def _until(task: Json) -> str:
    if not task["claim"]:  # a repeated call reads the task as it is now
        return f"The claim on {task['ref']} has ended."
    return f"{task['ref']} is yours until {task['claim']['expiresAt'][:19]}Z."


def _how_to_go_on(writer: Writer, task: Json, claim_token: str, review: bool) -> str:
    steps = {"renew": "", "done": " --record TEXT --check IDS", "ask": " QUESTION"}
    if review:
        steps = {"renew": "", "approve": "", "reject": " --note TEXT --uncheck IDS"}
    lines = [
        "    " + writer.suggest(f"{command} {task['ref']} --claim {claim_token}{rest}")
        for command, rest in (steps | {"release": " --note TEXT"}).items()
    ]
    return "\n".join([f"{_until(task)} Renew the claim before then, or end it:", "", *lines])
