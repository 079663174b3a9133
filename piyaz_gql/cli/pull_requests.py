"""`piyaz-gql summary` and `pr`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, SoleProject, Token, Url
from piyaz_gql.cli.output import show_text, tell
from piyaz_gql.cli.pull_request_options import (
    PATIENCE_SECONDS,
    ForgeKind,
    ForgeRemote,
    ForgeUrl,
    configured,
    forge_at,
    remote_name,
)
from piyaz_gql.client import Client, ExitCode, Failure

commands = Typer()

_IDENTIFIER = "query($id: ID!) { project(id: $id) { identifier } }"


@commands.command(epilog="Example: piyaz-gql summary SHOP")
def summary(project: SoleProject, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Describe the work that is landed and not shipped, in Markdown."""
    from piyaz_gql.forges.project import ProjectReader
    from piyaz_gql.forges.summary import summary as summary_of

    reader = ProjectReader(Client(url, token), project)
    found = reader.read()
    show_text(summary_of(found, found.landed, reader.details(found.landed)))


@commands.command(epilog="Example: piyaz-gql pr SHOP")
def pr(
    project: SoleProject,
    into: Annotated[
        str | None, Option(metavar="BRANCH", help="The target; by default, piyaz/PROJECT.")
    ] = None,
    base: Annotated[
        str | None,
        Option(metavar="REF", help="The branch to merge into; by default, the target's base."),
    ] = None,
    remote: ForgeRemote = None,
    forge: ForgeKind = None,
    forge_url: ForgeUrl = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Push the target, and open or update its pull request.

    It prints the pull request's address. The forge's token comes from GH_TOKEN, `gh auth token`
    or GITEA_TOKEN.
    """
    from threading import Event

    from piyaz_gql.forges import PullRequestKeeper, RemoteBranches
    from piyaz_gql.runner.git.base import Base
    from piyaz_gql.runner.git.checkout import Checkout, user_environment
    from piyaz_gql.runner.git.remote import Remote

    client = Client(url, token)
    identifier = client.get("project.identifier", _IDENTIFIER, id=project)
    checkout = Checkout(Path.cwd(), user_environment(client.token))
    shared = Remote(remote_name(remote), checkout, Event())
    repository = forge_at(shared.address, forge, forge_url)
    target = into or configured("into") or f"piyaz/{identifier}"
    shared.fetch(time.monotonic())
    ours, theirs = checkout.refs(f"refs/heads/{target}", shared.copy_of(target))
    if not (ours or theirs):
        message = f"There is no branch {target}. Run `piyaz-gql work`, or name one with --into."
        raise Failure(message, ExitCode.USAGE)
    chosen = Base(target, checkout, shared)
    chosen.choose(base or configured("base"), ours or theirs)
    if not chosen.branch_on_remote:
        raise Failure(f"{target} has no base. Name one with --base.", ExitCode.USAGE)

    def push() -> None:
        if not ours or shared.push(ours, target):
            return
        if not theirs or checkout.git.ask("merge-base", "--is-ancestor", ours, theirs).status:
            raise Failure(
                f"{target} has diverged from {shared.name}'s. Push it if you rebased it, "
                "or else merge the two. Then run this again."
            )

    branches = RemoteBranches(checkout.git, shared.name, target, chosen.branch_on_remote)
    news = PullRequestKeeper(client, project, repository, branches).publish(push, PATIENCE_SECONDS)
    for line in news.lines:
        tell(line)
    if news.url:
        show_text(f"{news.url}\n")
    else:
        tell(f"{target} holds nothing that is landed and not shipped.")
