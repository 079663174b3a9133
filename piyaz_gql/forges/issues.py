"""A repository's open issues, as a file that the server imports."""

import json
from collections.abc import Iterator

from piyaz_gql.client import Client, Json
from piyaz_gql.forges.description import issue_id
from piyaz_gql.forges.forge import Forge, login_of

_STORED = """query($id: ID!, $externalId: String) { project(id: $id) {
  tasks(filter: {externalId: $externalId}, first: 1) { nodes { title description } }
} }"""


def issue_lines(
    forge: Forge, labels: list[str], client: Client, into: str | None
) -> Iterator[bytes]:
    yield _line({"format": "piyaz-gql-issues", "repository": forge.repository.lower()})
    # By number, since one comes twice if another is opened between two pages.
    issues = {issue["number"]: issue for issue in forge.open_issues(labels)}
    for number, issue in sorted(issues.items()):
        entry = {
            "id": issue_id(forge.repository, number),
            "title": issue["title"],
            "description": issue.get("body"),
            "url": issue["html_url"],
            "labels": issue["labels"],
            "author": login_of(issue),
            # A migrated issue shows whoever migrated it as its user.
            "trusted": not issue.get("original_author") and forge.can_write(login_of(issue)),
            "created_at": issue["created_at"],
        }
        if into and not entry["trusted"]:
            entry |= _as_accepted(client, into, entry["id"])
        yield _line(entry)


def _as_accepted(client: Client, project: str, external_id: str) -> Json:
    """Once it is here, its author cannot reword it: a person accepts only what they have read."""
    stored = client.get("project.tasks.nodes", _STORED, id=project, externalId=external_id)
    return {name: task[name] for task in stored for name in ("title", "description")}


def _line(entry: Json) -> bytes:
    return json.dumps(entry).encode() + b"\n"
