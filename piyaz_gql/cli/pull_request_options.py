"""The options that name a forge, for `pr`, `work --pr` and `import --issues`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from piyaz_gql.client import Client, ExitCode, Failure
from piyaz_gql.config.files import checkout_file, read_text_value, user_file

if TYPE_CHECKING:
    from piyaz_gql.forges import Forge

PATIENCE_SECONDS = 90  # with a forge that is away, or asks for a minute's pause

ForgeKind = Annotated[
    str | None,
    Option(
        "--forge", metavar="KIND", help="github, gitea or forgejo; by default, from the remote."
    ),
]
ForgeUrl = Annotated[
    str | None,
    Option(
        "--forge-url",
        metavar="URL",
        help="The address of Gitea or Forgejo, or of GitHub's API; by default, from the remote.",
    ),
]
ForgeRemote = Annotated[
    str | None,
    Option("--remote", metavar="NAME", help="The forge's git remote; by default, origin."),
]


def configured(key: str) -> str | None:
    """What `work` would take from piyaz.toml."""
    return read_text_value(checkout_file(Path.cwd()), key) or read_text_value(user_file(), key)


def remote_name(given: str | None) -> str:
    return given or configured("remote") or "origin"


def forge_at(address: str, kind: str | None, forge_url: str | None) -> "Forge":
    from piyaz_gql.forges import open_forge

    forge_url = forge_url or read_text_value(user_file(), "forge_url")
    forge = open_forge(address, kind or configured("forge"), forge_url)
    forge.check_access()  # with no patience yet: a forge that was never there is a wrong address
    forge.rest.patience = PATIENCE_SECONDS
    return forge


def issues_file(
    client: Client,
    into: str | None,
    labels: Sequence[str],
    remote: str | None,
    kind: str | None,
    forge_url: str | None,
) -> bytes:
    """What `import --issues` sends to the server."""
    import subprocess

    from piyaz_gql.forges.issues import issue_lines

    command = ["git", "remote", "get-url", "--", remote_name(remote)]
    found = subprocess.run(command, capture_output=True, text=True)
    if found.returncode:
        message = f"--issues needs a git repository with a remote. {found.stderr.strip()}"
        raise Failure(message, ExitCode.USAGE)
    forge = forge_at(found.stdout.strip(), kind, forge_url)
    return b"".join(issue_lines(forge, list(labels), client, into))
