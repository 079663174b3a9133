"""`piyaz-gql plan`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli.files import STANDARD_STREAM, read_text
from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ProjectId, Token, Url
from piyaz_gql.cli.output import show_json, show_table, tell
from piyaz_gql.cli.writing import Writer
from piyaz_gql.client import Client, ExitCode, Failure, Json, Refused
from piyaz_gql.model import limits
from piyaz_gql.model.names import counted, listed

if TYPE_CHECKING:
    from piyaz_gql.cli.plan_file import Plan, Remark

commands = Typer()

_REMARKS_SHOWN = 50
_TITLES_LOOKED_UP = 9
_TITLED = """query($id: ID!, $title: String!) { project(id: $id) {
  tasks(filter: {text: $title}, first: 5) { nodes { ref title status } }
} }"""


@commands.command(epilog="Example: piyaz-gql plan SHOP plan.yaml --dry-run")
def plan(
    project: ProjectId,
    file: Annotated[Path, Argument(metavar="FILE", help="YAML or JSON, or - for standard input.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Only check it and show it.")] = False,
    again: Annotated[
        bool, Option("--again", help="Add the tasks even if the project seems to have them.")
    ] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Add a whole plan from a file, or none of it.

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
    writer, name = Writer(url, token, as_json), "stdin" if file == STANDARD_STREAM else str(file)
    read = _read(name, read_text(file))
    tasks = [{"key": entry.key, "task": entry.task} for entry in read.entries]
    twins = [] if again else _applied_before(writer, project, read)
    try:
        applied = writer.mutate(
            "planApply",
            "created { task { ref state } } edgeCount",
            projectId=project,
            tasks=tasks,
            addRules=read.rules,
            preview=dry_run or bool(twins),
        )
    except Refused as refusal:
        failure = writer.explained(refusal)
        raise _placed(name, read, refusal) or failure from None
    if twins:
        raise Failure(
            f"{project} seems to have this plan already: {listed(twins)} have its titles. "
            "Nothing was added. Leave those tasks out, or add them once more with --again."
        )
    _report(read, applied, dry_run, as_json)


def _read(name: str, text: str) -> "Plan":
    from piyaz_gql.cli.plan_file import Place, Plan, Remark
    from piyaz_gql.cli.yaml_tree import Unreadable, read_json, read_yaml

    if len(text) > limits.REQUEST_BYTES:
        raise Failure(f"{name} is too large: a plan is at most {limits.REQUEST_BYTES:,} bytes.")
    # Not all JSON is YAML: tabs and escaped emoji are not.
    is_json = name.lower().endswith(".json") or (
        name == "stdin" and text.lstrip()[:1] in ("{", "[")
    )
    try:
        read = Plan(read_json(text) if is_json else read_yaml(text))
    except Unreadable as error:
        raise _failure(name, [Remark(Place(error.line, ""), str(error))]) from None
    if read.problems:
        raise _failure(name, read.problems)
    if read.warnings:
        tell(_lines(name, read.warnings))
    return read


def _applied_before(client: Client, project: str, read: "Plan") -> list[str]:
    """The tasks that bear the plan's first titles, if most of those are taken."""
    titles = [entry.task["title"] for entry in read.entries[:_TITLES_LOOKED_UP]]
    twins = []
    for title in titles:
        if title.strip() and len(title) <= limits.SEARCH_TEXT:
            found = client.get("project.tasks.nodes", _TITLED, id=project, title=title)
            same = [it for it in found if it["title"] == title and it["status"] != "CANCELLED"]
            twins += [task["ref"] for task in same[:1]]
    return twins if 2 * len(twins) > len(titles) else []


def _placed(name: str, read: "Plan", refusal: Refused) -> Failure | None:
    from piyaz_gql.cli.plan_file import Remark

    remarks = [Remark(read.place_of(e.get("field") or ()), e["message"]) for e in refusal.errors]
    if not any(remark.place.owner for remark in remarks):
        return None
    return _failure(name, remarks, refusal.exit_code)


def _failure(name: str, remarks: Sequence["Remark"], code: ExitCode = ExitCode.FAILED) -> Failure:
    return Failure(f"{_lines(name, remarks)}\nNothing was added.", code)


def _lines(name: str, remarks: Sequence["Remark"]) -> str:
    lines = []
    in_order = sorted(remarks, key=lambda remark: remark.place.line or 0)
    for (line, owner, field), message in in_order[:_REMARKS_SHOWN]:
        parts = f"{name}:{line}" if line else name, ", ".join(filter(None, (owner, field))), message
        lines.append(harmless_line(": ".join(filter(None, parts))))
    if len(remarks) > _REMARKS_SHOWN:
        lines.append(f"And {len(remarks) - _REMARKS_SHOWN:,} more.")
    return "\n".join(lines)


def _report(read: "Plan", applied: Json, dry_run: bool, as_json: bool) -> None:
    made = [it["task"] or {"ref": None, "state": None} for it in applied["created"]]
    pairs = list(zip(read.entries, made, strict=True))
    if as_json:
        tasks = [{"key": entry.key, **task, **entry.task} for entry, task in pairs]
        edges = applied["edgeCount"]
        show_json({"dryRun": dry_run, "tasks": tasks, "edgeCount": edges, "rules": read.rules})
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
    counts = {"task": len(pairs), "edge": applied["edgeCount"], "rule": len(read.rules)}
    summary = ", ".join(counted(n, noun) for noun, n in counts.items())
    tell(f"Would add {summary}. This was a dry run." if dry_run else f"Added {summary}.")
