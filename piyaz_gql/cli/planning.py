"""`piyaz-gql plan`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option, Typer

from piyaz_gql.cli.files import STANDARD_STREAM, read_text
from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ProjectId, Token, Url
from piyaz_gql.cli.output import show_json, show_table, tell
from piyaz_gql.cli.writing import Writer
from piyaz_gql.client import ExitCode, Failure, Json, Refused
from piyaz_gql.model import limits
from piyaz_gql.model.names import counted
from piyaz_gql.model.plan_shape import Place, Plan, Remark
from piyaz_gql.model.plan_tree import Unreadable, read_json
from piyaz_gql.plans.additions import Additions, additions_to

commands = Typer()

_LINES_SHOWN = 50
_MARKDOWN_BOX = re.compile(r"^ *[-*+] +\[[ xX~-]\]\*? ", re.MULTILINE)


class Applied(NamedTuple):
    plan: Plan
    additions: Additions
    payload: Json
    dry_run: bool


@commands.command(epilog="Example: piyaz-gql plan SHOP plan.yaml --dry-run")
def plan(
    project: ProjectId,
    file: Annotated[Path, Argument(metavar="FILE", help="YAML or JSON, or - for standard input.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Only check it and show it.")] = False,
    again: Annotated[
        bool, Option("--again", help="Also add the tasks that the project has already.")
    ] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Add a whole plan from a file, or none of it.

    Applying a file again adds only what is new in it, and names what differs.

    \b
    rules:
      - Every change comes with a test
    tasks:
      - key: store
        title: Store links
        criteria: [A saved link survives a restart]
      - key: go
        kind: question
        title: May we open it to the public?
      - title: The web front
        dependsOn:
          store: Looks codes up in its table
          go: Says whether it needs a sign-in
        children:
          - title: Redirect short codes
            description: GET /CODE answers 302.
            files: [web.py]
    """
    name = "stdin" if file == STANDARD_STREAM else str(file)
    writer = Writer(url, token, as_json)
    applied = apply_plan(writer, project, name, read_text(file), dry_run=dry_run, again=again)
    report(applied, as_json)


def apply_plan(
    writer: Writer, project: str, name: str, text: str, *, dry_run: bool, again: bool = False
) -> Applied:
    read = _read(name, text)
    additions = additions_to(writer, project, read, again)
    try:
        payload = writer.mutate(
            "planApply",
            "created { task { ref state } } edgeCount",
            projectId=project,
            tasks=[{"key": entry.key, "task": task} for entry, task in additions.tasks],
            edges=additions.edges,
            addRules=additions.rules,
            preview=dry_run,
        )
    except Refused as refusal:
        failure: Failure = writer.explained(refusal)
        remarks = [
            Remark(read.place_of(additions.path_in_plan(it.get("field") or ())), it["message"])
            for it in refusal.errors
        ]
        if any(remark.place.owner for remark in remarks):
            failure = _failure(name, remarks, refusal.exit_code)
        raise failure from None
    return Applied(read, additions, payload, dry_run)


def _read(name: str, text: str) -> Plan:
    from piyaz_gql.plans.yaml_tree import read_yaml

    if len(text) > limits.REQUEST_BYTES:
        raise Failure(f"{name} is too large: a plan is at most {limits.REQUEST_BYTES:,} bytes.")
    if name.lower().endswith((".md", ".markdown")):
        raise _is_markdown(name)
    # Not all JSON is YAML: tabs and escaped emoji are not.
    is_json = name.lower().endswith(".json") or (
        name == "stdin" and text.lstrip()[:1] in ("{", "[")
    )
    try:
        read = Plan(read_json(text) if is_json else read_yaml(text))
    except Unreadable as error:
        if name == "stdin" and _MARKDOWN_BOX.search(text):
            raise _is_markdown("-") from None
        raise _failure(name, [Remark(Place(error.line, ""), str(error))]) from None
    if read.problems:
        raise _failure(name, read.problems)
    return read


def _is_markdown(name: str) -> Failure:
    return Failure(
        "This is Markdown, and `plan` takes YAML or JSON. If it lists tasks with boxes, use "
        f"`piyaz-gql import {name} --into PROJECT`. If it holds requirements, use "
        f"`piyaz-gql draft {name} --output plan.yaml`.\nNothing was added."
    )


def _failure(name: str, remarks: Sequence[Remark], code: ExitCode = ExitCode.FAILED) -> Failure:
    in_order = sorted(remarks, key=lambda remark: remark.place.line or 0)
    lines = [f"{name}{f':{it.place.line}' if it.place.line else ''}: {it}" for it in in_order]
    return Failure(f"{_some(lines)}\nNothing was added.", code)


def _some(lines: Sequence[str]) -> str:
    more = [f"And {len(lines) - _LINES_SHOWN:,} more."] * (len(lines) > _LINES_SHOWN)
    return "\n".join([*map(harmless_line, lines[:_LINES_SHOWN]), *more])


def report(applied: Applied, as_json: bool) -> None:
    _, additions, payload, dry_run = applied
    made = [it["task"] or {"ref": None, "state": None} for it in payload["created"]]
    pairs = list(zip((entry for entry, _ in additions.tasks), made, strict=True))
    if as_json:
        show_json(
            {
                "dryRun": dry_run,
                "tasks": [{"key": entry.key, **task, **entry.task} for entry, task in pairs],
                "edgeCount": payload["edgeCount"],
                "rules": additions.rules,
                "existing": [found._asdict() for found in additions.existing],
            }
        )
        return
    rows = (
        (
            task["ref"] or "-",
            task["state"] or "-",
            entry.key if entry.has_key else "-",
            "  " * entry.depth + entry.task["title"],
            " ".join(edge["targetTaskId"] for edge in entry.task.get("dependsOn", ())),
        )
        for entry, task in pairs
    )
    if pairs:
        show_table(("Task", "State", "Key", "Title", "Depends on"), rows, "")
    if additions.existing:
        _tell_existing(additions)
    counts = {"task": len(pairs), "edge": payload["edgeCount"], "rule": len(additions.rules)}
    summary = ", ".join(counted(n, noun) for noun, n in counts.items())
    tell(f"Would add {summary}. This was a dry run." if dry_run else f"Added {summary}.")


def _tell_existing(additions: Additions) -> None:
    count = counted(len(additions.existing), "task")
    tell(f"The project has {count} of this plan already. To add those once more, give --again.")
    lines = []
    for found in additions.existing:
        facts = ["is CANCELLED"] * (found.status == "CANCELLED")
        facts += [f"differs from the file in {', '.join(found.differs)}"] * bool(found.differs)
        lines += [f"{found.ref} ({found.title}) {' and '.join(facts)}."] * bool(facts)
    if lines:
        tell(f"{_some(lines)}\nA plan changes no task that is there; `piyaz-gql edit` does.")
