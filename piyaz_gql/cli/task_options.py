"""The options for a task's fields that `add`, `edit` and `done` share."""

from typing import Annotated, Any

from typer import Option

from piyaz_gql.cli.options import split_ids
from piyaz_gql.cli.times import future
from piyaz_gql.client import Client
from piyaz_gql.model import enums

Texts = list[str] | None

_CRITERIA = "query($id: ID!) { task(id: $id) { acceptanceCriteria { id } } }"


def repeated(name: str, metavar: str, sentence: str) -> Any:
    return Option(name, metavar=metavar, help=f"{sentence} May be repeated.")


Status = Annotated[enums.TaskStatus | None, Option(case_sensitive=False, help="Its status.")]
Priority = Annotated[enums.Priority | None, Option(case_sensitive=False, help="Its priority.")]
Estimate = Annotated[float | None, Option(metavar="HOURS", help="How long it should take.")]
NotBefore = Annotated[
    str | None,
    Option(parser=future, metavar="TIME", help="Hold it until then: 2d, or 2026-03-01T18:00."),
]
Category = Annotated[str | None, Option(metavar="NAME", help="Its category.")]
Parent = Annotated[str | None, Option(metavar="REF", help="The task that it is a part of.")]
Branch = Annotated[str | None, Option(metavar="NAME", help="The branch that holds the work.")]
Commit = Annotated[str | None, Option(metavar="HASH", help="The commit that holds the work.")]
PullRequest = Annotated[str | None, Option("--pr", metavar="URL", help="Its pull request.")]
Acknowledge = Annotated[
    int | None,
    Option(metavar="REVISION", help="You have caught up to here; `changes` gives the number."),
]
Criteria = Annotated[Texts, repeated("--criterion", "TEXT", "Add an acceptance criterion.")]
Decisions = Annotated[Texts, repeated("--decision", "TEXT", "Add a decision that binds others.")]
Tags = Annotated[Texts, repeated("--tag", "NAME", "Add a tag.")]
Files = Annotated[Texts, repeated("--file", "PATH", "Add a file or folder that it touches.")]
Assignees = Annotated[Texts, repeated("--assignee", "NAME", "Add a worker who may take it.")]
Links = Annotated[Texts, repeated("--link", "URL", "Add a link.")]
Check = Annotated[Texts, repeated("--check", "IDS", "Criteria that are met: c1,c2 or all.")]
Uncheck = Annotated[Texts, repeated("--uncheck", "IDS", "Criteria not met: c1,c2 or all.")]


def criterion_ids(client: Client, ref: str, given: Texts) -> list[str]:
    if (ids := split_ids(given)) != ["all"]:
        return ids
    return [it["id"] for it in client.get("task.acceptanceCriteria", _CRITERIA, id=ref)]
