"""`piyaz-gql inbox`."""

import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from textwrap import shorten
from typing import Annotated, NamedTuple

from typer import Argument, BadParameter, Option, Typer

from piyaz_gql.cli import shown
from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Token, Url, command_line, complete_project
from piyaz_gql.cli.output import show_json, show_table, show_text, tell
from piyaz_gql.cli.times import past
from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json
from piyaz_gql.config.files import default_project
from piyaz_gql.model.enums import AttentionReason
from piyaz_gql.model.names import counted, listed, some_of
from piyaz_gql.model.run_wording import describe_cost, describe_runner
from piyaz_gql.model.times import from_iso

commands = Typer()

_ATTENTION = f"""attention({PAGE}) {{
  nodes {{ reason since note task {{
    {shown.FIELDS} ref title description executionRecord handoverNote worker stale
    acceptanceCriteria {{ id checked }}
    decisions {{ id text }}
    runSummary {{ lastChange {{ id }} }}
    blockers(first: 3) {{ totalCount nodes {{ ref status }} }}
    waiting: edges(first: 3, edgeType: DEPENDS_ON, direction: INCOMING) {{
      totalCount nodes {{ sourceTask {{ ref state }} }}
    }}
  }} }}
  {PAGE_INFO}
}}"""
_STANDING = """identifier status
  progress { total done cancelled ready inProgress inReview }
  runners { name state reason pausedUntil lastSeenAt }
  runs(first: 0) { totalCount }
  usage { costUsd isComplete }
  lately: usage(since: $since) { costUsd isComplete }"""
_ONE_PROJECT = f"query($id: ID!, $since: DateTime) {{ project(id: $id) {{ {_STANDING} }} }}"
_ALL_PROJECTS = f"""query($since: DateTime, $after: String) {{
  projects({PAGE}) {{ nodes {{ {_STANDING} }} {PAGE_INFO} }}
}}"""
_DETAIL_CHARACTERS = 400


class _Kind(NamedTuple):
    heading: str
    detail: str  # the field that says most about it
    commands: list[str]
    shows_decisions: bool = False


_APPROVE, _REJECT = "approve {ref} --if-version {version}", "reject {ref} --if-version {version}"
_PLAN_OR_DROP = ["edit {ref} --status planned", "cancel {ref}"]
_KEEP_OR_REDO = ["acknowledge {ref}", "redo {ref}"]
_KINDS = {
    AttentionReason.QUESTION: _Kind("A question", "description", ["answer {ref}"]),
    AttentionReason.REVIEW: _Kind(
        "Waiting for review",
        "executionRecord",
        [_APPROVE, _REJECT, "context {ref} --depth review"],
        shows_decisions=True,
    ),
    AttentionReason.OUT_OF_ATTEMPTS: _Kind(
        "Out of attempts", "handoverNote", ["retry {ref}", "cancel {ref}", "context {ref}"]
    ),
    AttentionReason.LEASE_EXPIRED: _Kind("Its worker went silent", "handoverNote", ["retry {ref}"]),
    AttentionReason.UNCLAIMED: _Kind(
        "In progress with no claim, so no agent gets it",
        "handoverNote",
        ["retry {ref}", "done {ref}"],
    ),
    AttentionReason.STALE: _Kind(
        "What it builds on has changed", "handoverNote", ["changes {ref} --acknowledge"]
    ),
    AttentionReason.QUESTION_CANCELLED: _Kind(
        "Held, since its question was cancelled", "description", _PLAN_OR_DROP
    ),
    AttentionReason.BUILT_ON_REVERTED: _Kind(
        "Built on work that was reverted", "executionRecord", [*_KEEP_OR_REDO, "revert {ref}"]
    ),
    AttentionReason.OUTDATED: _Kind(
        "Done, but outdated", "executionRecord", _KEEP_OR_REDO, shows_decisions=True
    ),
    AttentionReason.SUGGESTED: _Kind("Suggested", "description", _PLAN_OR_DROP),
}


@commands.command(epilog="Example: piyaz-gql inbox SHOP")
def inbox(
    project: Annotated[
        str | None,
        Argument(
            metavar="[PROJECT]",
            help="By default, the one in piyaz.toml, or else all.",
            autocompletion=complete_project,
        ),
    ] = None,
    everywhere: Annotated[bool, Option("--all", help="In all projects.")] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """List what needs a person, and how to settle each.

    It opens with what the runner is doing and what it has spent. In a pipe that goes to standard
    error, and each row has the ref, the reason, since when, the title and a command.
    """
    if project and everywhere:
        raise BadParameter("it takes no PROJECT.", param_hint="--all")
    project = None if everywhere else project or default_project(Path.cwd())
    projects, entries = _read(Client(url, token), project)
    items = [_item(entry, url) for entry in entries]
    opening = [harmless_line(line) for it in projects for line in _opening(it, not project)]
    for_a_person = sys.stdout.isatty() and not as_json
    if opening and not for_a_person:
        tell("\n".join(opening))
    if as_json:
        show_json(items)
    elif for_a_person:  # a table would fold the commands, which are for copying
        parts = [_paragraph(item) for item in items] or [_all_clear(projects, url)]
        show_text("\n".join(["\n".join(opening) + "\n"] * bool(opening) + parts))
    else:
        rows = ((i["ref"], i["reason"], i["since"], i["title"], i["commands"][0]) for i in items)
        show_table((), rows, "")
    for entry in entries:
        shown.remember(entry["task"])


def _read(client: Client, project: str | None) -> tuple[list[Json], list[Json]]:
    since = past("24h")
    if project:
        document = f"query($id: ID!, $after: String) {{ project(id: $id) {{ {_ATTENTION} }} }}"
        projects = [client.get("project", _ONE_PROJECT, id=project, since=since)]
        return projects, list(client.nodes("project.attention", document, id=project))
    found = client.nodes("projects", _ALL_PROJECTS, since=since)
    projects = [it for it in found if it["status"] != "ARCHIVED"]
    return projects, list(client.nodes("attention", f"query($after: String) {{ {_ATTENTION} }}"))


def _opening(project: Json, is_one_of_many: bool) -> Iterator[str]:
    start = f"{project['identifier']}: " * is_one_of_many
    for place, runner in enumerate(project["runners"]):  # newest first
        if place == 0 or runner["state"] != "STOPPED":
            facts = runner["name"], runner["state"], runner["reason"]
            until = runner["pausedUntil"] and from_iso(runner["pausedUntil"])
            yield start + describe_runner(*facts, until, from_iso(runner["lastSeenAt"]))
    if project["runs"]["totalCount"]:
        usages = project["lately"], project["usage"]
        lately, in_all = (describe_cost(it["costUsd"], it["isComplete"]) for it in usages)
        yield f"{start}Cost in the last 24 hours: {lately}. In all: {in_all}."


def _all_clear(projects: list[Json], url: str) -> str:
    """Drafts are not on the list, though only a person can free them."""
    lines = []
    for project in projects:
        name, count = project["identifier"], project["progress"]
        left = count["total"] - count["done"] - count["cancelled"]
        if left and not (count["ready"] or count["inProgress"] or count["inReview"]):
            lines += [
                f"No question or review waits in {name}, but no work can start, with "
                f"{counted(left, 'task')} left. Plan the drafts, or see what holds the rest:",
                f"    {command_line(url, f'list {name} --status draft')}",
                f"    {command_line(url, f'blocked {name}')}",
            ]
    return "\n".join(lines or ["Nothing needs a person."]) + "\n"


def _item(entry: Json, url: str) -> Json:
    task, kind = entry["task"], _KINDS[entry["reason"]]
    return {
        "ref": task["ref"],
        "version": task["version"],
        "reason": entry["reason"],
        "since": entry["since"],
        "title": task["title"],
        "worker": task["worker"],
        "note": entry["note"],
        "detail": task[kind.detail] or None,
        "decisions": task["decisions"] if kind.shows_decisions else [],
        "warnings": list(_warnings(entry["reason"], task)),
        "commands": [command_line(url, it.format(**task)) for it in _commands(kind, task)],
    }


def _commands(kind: _Kind, task: Json) -> list[str]:
    if _APPROVE not in kind.commands:
        return kind.commands
    found = kind.commands + ["diff {ref}"] * bool(task["runSummary"]["lastChange"])
    if task["stale"] or task["blockers"]["totalCount"]:  # an approval would be refused
        return [*found[1:], f"{_APPROVE} --force"]
    return found


def _warnings(reason: str, task: Json) -> Iterator[str]:
    """What whoever settles it should know beforehand."""
    if reason == "QUESTION" and (edges := task["waiting"]["nodes"]):
        askers = [edge["sourceTask"] for edge in edges]
        yield f"Asked for {_standings(askers, 'state', task['waiting']['totalCount'])}."
    if blockers := task["blockers"]["nodes"]:
        yield f"Blocked by {_standings(blockers, 'status', task['blockers']['totalCount'])}."
    if reason != "REVIEW":
        return
    if task["stale"]:
        yield "Stale: its spec, a prerequisite, a parent or a rule changed under it."
    if unchecked := [c["id"] for c in task["acceptanceCriteria"] if not c["checked"]]:
        yield f"Unchecked criteria: {listed(unchecked)}."


def _standings(tasks: list[Json], field: str, total: int) -> str:
    return some_of([f"{task['ref']} ({task[field]})" for task in tasks], total)


def _paragraph(item: Json) -> str:
    facts = _KINDS[item["reason"]].heading, item["worker"], _age(item["since"])
    lines = [f"{item['ref']}  {item['title']}", f"  {', '.join(filter(None, facts))}"]
    lines += [f"  ! {line}" for line in (item["note"] or "").splitlines()]
    if detail := item["detail"] != item["title"] and item["detail"]:
        is_question = item["reason"] == "QUESTION"  # which cannot be answered from a part of it
        quoted = detail.splitlines() if is_question else [shorten(detail, _DETAIL_CHARACTERS)]
        lines += [f"  > {line}" for line in quoted]
    for decision in item["decisions"]:
        lines.append(
            f"  Decision {decision['id']}: {shorten(decision['text'], _DETAIL_CHARACTERS)}"
        )
    lines += [f"  {warning}" for warning in item["warnings"]]
    lines += [f"    {command}" for command in item["commands"]]
    return "".join(f"{harmless_line(line)}\n" for line in lines)


def _age(since: str) -> str:
    from humanize import naturaltime

    return naturaltime(datetime.now(UTC) - datetime.fromisoformat(since))
