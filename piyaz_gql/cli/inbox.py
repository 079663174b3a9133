"""`piyaz-gql inbox`."""

import sys
from datetime import UTC, datetime
from textwrap import shorten

from typer import Typer

from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, ProjectId, Token, Url, command_line
from piyaz_gql.cli.output import show_json, show_table, show_text
from piyaz_gql.client import PAGE, PAGE_INFO, Client, Json
from piyaz_gql.model.names import counted, listed, some_of

commands = Typer()

_ATTENTION = f"""query($id: ID!, $after: String) {{ project(id: $id) {{ attention({PAGE}) {{
  nodes {{ reason since task {{
    ref title description executionRecord handoverNote worker stale
    acceptanceCriteria {{ id checked }}
    blockers(first: 3) {{ totalCount nodes {{ ref status }} }}
    waiting: edges(first: 3, edgeType: DEPENDS_ON, direction: INCOMING) {{
      totalCount nodes {{ sourceTask {{ ref state }} }}
    }}
  }} }}
  {PAGE_INFO}
}} }} }}"""
_PROGRESS = """query($id: ID!) {
  project(id: $id) { progress { total done cancelled ready inProgress inReview } }
}"""
_DETAIL_CHARACTERS = 400

# For each reason: its heading, the field that says most about it, and the commands that settle it.
_REASONS = {
    "QUESTION": ("A question", "description", ["answer {}"]),
    "REVIEW": (
        "Waiting for review",
        "executionRecord",
        ["approve {}", "reject {}", "context {} --depth review"],
    ),
    "OUT_OF_ATTEMPTS": ("Out of attempts", "handoverNote", ["retry {}", "cancel {}", "context {}"]),
    "LEASE_EXPIRED": ("Its worker went silent", "handoverNote", ["retry {}"]),
    "UNCLAIMED": ("In progress with no worker", "handoverNote", ["retry {}", "done {}"]),
    "STALE": ("What it builds on has changed", "handoverNote", ["changes {} --acknowledge"]),
}


@commands.command(epilog="Example: piyaz-gql inbox SHOP")
def inbox(
    project: ProjectId, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """List what needs a person, and how to settle each."""
    client = Client(url, token)
    found = client.nodes("project.attention", _ATTENTION, id=project)
    items = [_item(attention, url) for attention in found]
    if as_json:
        show_json(items)
    elif items and sys.stdout.isatty():  # a table would fold the commands, which are for copying
        show_text("\n".join(map(_paragraph, items)))
    else:
        rows = ((i["ref"], i["reason"], i["since"], i["title"], i["commands"][0]) for i in items)
        show_table((), rows, "" if items else _all_clear(client, project, url))


def _all_clear(client: Client, project: str, url: str) -> str:
    """Drafts and parked tasks are not on the list, though only a person can free them."""
    count = client.get("project.progress", _PROGRESS, id=project)
    left = count["total"] - count["done"] - count["cancelled"]
    if not left or count["ready"] or count["inProgress"] or count["inReview"]:
        return "Nothing needs a person."
    return (
        f"No question or review waits, but no work can start, with {counted(left, 'task')} left. "
        "Plan the drafts, and cancel or move what is below a cancelled epic:\n"
        f"    {command_line(url, f'list {project} --status draft')}\n"
        f"    {command_line(url, f'blocked {project}')}"
    )


def _item(attention: Json, url: str) -> Json:
    task = attention["task"]
    _, field, settling = _REASONS[attention["reason"]]
    return {
        "ref": task["ref"],
        "reason": attention["reason"],
        "since": attention["since"],
        "title": task["title"],
        "worker": task["worker"],
        "detail": task[field] or None,
        "warnings": _warnings(attention["reason"], task),
        "commands": [command_line(url, words.format(task["ref"])) for words in settling],
    }


def _warnings(reason: str, task: Json) -> list[str]:
    """What whoever settles it should know beforehand."""
    warnings = []
    if reason == "QUESTION" and (edges := task["waiting"]["nodes"]):
        askers = [edge["sourceTask"] for edge in edges]
        warnings.append(f"Asked for {_standings(askers, 'state', task['waiting']['totalCount'])}.")
    if blockers := task["blockers"]["nodes"]:
        total = task["blockers"]["totalCount"]
        warnings.append(f"Blocked by {_standings(blockers, 'status', total)}.")
    if reason != "REVIEW":
        return warnings
    if task["stale"]:
        warnings.append("Stale: its spec, a prerequisite, a parent or a rule changed under it.")
    if unchecked := [c["id"] for c in task["acceptanceCriteria"] if not c["checked"]]:
        warnings.append(f"Unchecked criteria: {listed(unchecked)}.")
    return warnings


def _standings(tasks: list[Json], field: str, total: int) -> str:
    return some_of([f"{task['ref']} ({task[field]})" for task in tasks], total)


def _paragraph(item: Json) -> str:
    facts = _REASONS[item["reason"]][0], item["worker"], _age(item["since"])
    lines = [f"{item['ref']}  {item['title']}", f"  {', '.join(filter(None, facts))}"]
    if detail := item["detail"] != item["title"] and item["detail"]:
        is_question = item["reason"] == "QUESTION"  # which cannot be answered from a part of it
        shown = detail.splitlines() if is_question else [shorten(detail, _DETAIL_CHARACTERS)]
        lines += [f"  > {line}" for line in shown]
    lines += [f"  {warning}" for warning in item["warnings"]]
    lines += [f"    {command}" for command in item["commands"]]
    return "".join(f"{harmless_line(line)}\n" for line in lines)


def _age(since: str) -> str:
    minutes = int((datetime.now(UTC) - datetime.fromisoformat(since)).total_seconds() // 60)
    if minutes < 120:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    return f"{minutes // 60} hours ago" if minutes < 48 * 60 else f"{minutes // 1440} days ago"
