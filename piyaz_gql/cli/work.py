"""The command that runs agents on a project's tasks."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from piyaz_gql.cli.options import DEFAULT_URL, Token, Url, duration
from piyaz_gql.cli.output import show_text, tell
from piyaz_gql.client import ExitCode, Failure

commands = Typer()


@commands.command(
    epilog='Example: piyaz-gql work SHOP --agents 4 --check "pytest -q" --agent claude'
)
def work(
    project: Annotated[
        str | None, Argument(metavar="PROJECT", help="The project's identifier, such as SHOP.")
    ] = None,
    command: Annotated[
        list[str] | None,
        Argument(
            metavar="[-- COMMAND...]", help="Your agent; with --agent, more arguments for it."
        ),
    ] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="A ready-made command: claude, codex or gemini.")
    ] = None,
    agents: Annotated[int, Option(min=1, metavar="N", help="How many run at once.")] = 1,
    reviewer: Annotated[
        str | None, Option(metavar="CMD", help="A ready-made name, or a command, that reviews.")
    ] = None,
    into: Annotated[
        str | None, Option(metavar="BRANCH", help="The target; by default, piyaz/PROJECT.")
    ] = None,
    remote: Annotated[
        str | None, Option(metavar="NAME", help="Fetch from this remote, and push to it.")
    ] = None,
    setup: Annotated[
        str | None, Option(metavar="CMD", help="A shell command for each new worktree.")
    ] = None,
    check: Annotated[
        str | None, Option(metavar="CMD", help="A shell command that each merge must pass.")
    ] = None,
    timeout: Annotated[
        int, Option(parser=duration, metavar="TIME", help="For one attempt, such as 90s or 30m.")
    ] = 3600,
    max_tasks: Annotated[
        int | None, Option(min=1, metavar="N", help="Claim this many at most; a retry counts.")
    ] = None,
    tags: Annotated[
        list[str] | None,
        Option("--tags", metavar="TAGS", help="Only tasks with all of these, split at commas."),
    ] = None,
    watch: Annotated[
        bool, Option("--watch", help="Wait for answers and reviews instead of ending.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print the next task's command and input; claim nothing.")
    ] = False,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="The worker; by default, runner@HOST.")
    ] = None,
    work_dir: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where worktrees and logs are kept.")
    ] = None,
    demo: Annotated[
        bool, Option("--demo", help="Watch scripted agents build a scratch project. No model.")
    ] = False,
    pace: Annotated[
        float, Option(min=0, metavar="SECONDS", help="How long each agent of the demo takes.")
    ] = 3,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Run coding agents on a project's tasks, and merge what passes the check.

    Run it in a git repository. Each task gets a worktree and a branch of its own, and your checkout
    is left alone. The agents run with your rights.
    """
    if os.name != "posix":
        raise Failure("`work` needs Linux or macOS. On Windows, use WSL.", ExitCode.USAGE)
    if demo and any([project, agent, reviewer, into, remote, setup, check, tags, dry_run]):
        raise Failure("--demo brings its own project, repository and agents.", ExitCode.USAGE)
    if not timeout:
        raise Failure("--timeout must be above 0.", ExitCode.USAGE)
    if not demo and not project:
        raise Failure("Name a project, or try --demo.", ExitCode.USAGE)

    from piyaz_gql.cli.work_screen import new_screen
    from piyaz_gql.runner.demo import run_demo
    from piyaz_gql.runner.dry_run import describe_next
    from piyaz_gql.runner.options import Options, agent_command, reviewer_command
    from piyaz_gql.runner.run import run
    from piyaz_gql.runner.workshop import Workshop

    options = Options(
        url=url,
        token=token,
        project=project or "",
        checkout=Path.cwd(),
        agent=[] if demo else agent_command(agent, command or []),
        reviewer=None if reviewer is None else reviewer_command(reviewer),
        agents=agents,
        into=into,
        remote=remote,
        setup=setup,
        check=check,
        timeout=timeout,
        max_tasks=max_tasks,
        tags=[tag.strip() for some in tags or () for tag in some.split(",") if tag.strip()],
        watch=watch,
        name=name,
        work_dir=work_dir,
    )
    screen = new_screen()
    if dry_run:
        return show_text(describe_next(Workshop(options, screen)))
    with screen.showing():
        ending = run_demo(options, screen, pace) if demo else run(Workshop(options, screen))
    show_text(ending.summary)
    if ending.failure:
        tell(ending.failure)
    raise Exit(ending.exit_code)
