"""The command that runs agents on a project's tasks."""

import os
import time
from pathlib import Path

from typer import Context, Exit, Typer

from piyaz_gql.cli import work_options as o
from piyaz_gql.cli.configured import Configured
from piyaz_gql.cli.options import DEFAULT_URL, Token, Url
from piyaz_gql.cli.output import show_text, tell
from piyaz_gql.cli.pull_request_options import ForgeKind, ForgeUrl
from piyaz_gql.client import ExitCode, Failure

commands = Typer()


@commands.command(
    cls=Configured,
    epilog='Example: piyaz-gql work SHOP --agents 4 --check "pytest -q" --agent claude',
)
def work(
    context: Context,
    project: o.Project = None,
    command: o.Command = None,
    agent: o.Agent = None,
    agents: o.Agents = 1,
    reviewer: o.Reviewer = None,
    setup: o.Setup = None,
    check: o.Check = None,
    teardown: o.Teardown = None,
    copy: o.Copy = None,
    check_retries: o.CheckRetries = 1,
    batch: o.Batch = 1,
    protect: o.Protect = None,
    allow_unchecked: o.AllowUnchecked = False,
    approve_plans: o.ApprovePlans = False,
    into: o.Into = None,
    base: o.Base = None,
    remote: o.Remote = None,
    delete_branches: o.DeleteBranches = False,
    pr: o.Pr = False,
    forge: ForgeKind = None,
    forge_url: ForgeUrl = None,
    budget: o.Budget = None,
    until: o.Until = None,
    wait: o.Wait = 12 * 3600,
    timeout: o.Timeout = 3600,
    idle_timeout: o.IdleTimeout = None,
    max_tasks: o.MaxTasks = None,
    tags: o.Tags = None,
    watch: o.Watch = False,
    notify: o.Notify = None,
    writable: o.Writable = None,
    readable: o.Readable = None,
    pass_env: o.PassEnv = None,
    no_sandbox: o.NoSandbox = False,
    name: o.Name = None,
    work_dir: o.WorkDir = None,
    dry_run: o.DryRun = False,
    demo: o.Demo = False,
    pace: o.Pace = 3,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Run coding agents on a project's tasks, and merge what passes the check.

    Run it in a git repository. Each task gets a clone and a branch of its own, in a sandbox, and
    your checkout is left alone. piyaz.toml may hold the options.
    """
    if os.name != "posix":
        raise Failure("`work` needs Linux or macOS. On Windows, use WSL.", ExitCode.USAGE)
    if demo and any(
        [project, agent, reviewer, into, base, remote, setup, check, tags, dry_run, pr]
    ):
        raise Failure("--demo brings its own project, repository and agents.", ExitCode.USAGE)
    if not timeout:
        raise Failure("--timeout must be above 0.", ExitCode.USAGE)
    if not demo and not project:
        raise Failure("Name a project here or in piyaz.toml, or try --demo.", ExitCode.USAGE)

    from piyaz_gql.cli.background import ensure_server
    from piyaz_gql.cli.work_screen import new_screen
    from piyaz_gql.config.choosing import choose_profiles
    from piyaz_gql.config.files import read_table, user_file
    from piyaz_gql.runner.agents import next_time
    from piyaz_gql.runner.demo import demo_profiles, run_demo
    from piyaz_gql.runner.dry_run import describe_next
    from piyaz_gql.runner.options import CommandOptions, Options
    from piyaz_gql.runner.place import Place
    from piyaz_gql.runner.run import run
    from piyaz_gql.runner.sandbox import SandboxOptions

    config = context.obj
    options = Options(
        url=url,
        token=token,
        project=project or "",
        commands=CommandOptions(
            started_in=Path.cwd(),
            setup=setup,
            teardown=teardown,
            copy=copy or (),
            timeout=timeout,
            work_dir=work_dir,
            sandbox=SandboxOptions(
                not no_sandbox,
                writable or (),
                readable or (),
                pass_env or (),
                withheld=("GH_TOKEN", "GITEA_TOKEN") if pr else (),
            ),
        ),
        profiles=demo_profiles(pace)
        if demo
        else choose_profiles(config, agent, command or [], reviewer),
        agents=agents,
        name=name,
        tags=[tag.strip() for some in tags or () for tag in some.split(",") if tag.strip()],
        into=into,
        base=base,
        remote=remote or ("origin" if pr else None),
        check=check,
        check_retries=check_retries,
        batch=batch,
        protect=protect or (),
        allow_unchecked=allow_unchecked,
        approve_plans=approve_plans,
        delete_branches=delete_branches,
        idle_timeout=idle_timeout,
        max_tasks=max_tasks,
        watch=watch,
        budget=budget,
        until=None if until is None else next_time(until, time.time()),
        wait=wait,
        notify=notify,
        pr=pr,
        pr_is_users=_source(context, "pr") == "COMMANDLINE"
        or bool(read_table(user_file()).get("pr")),
        forge=forge,
        forge_url=forge_url,
    )
    if dry_run:
        return show_text(describe_next(Place(options)))
    if config.checkout_file and url == DEFAULT_URL and _source(context, "url") == "DEFAULT":
        ensure_server()
    screen = new_screen()
    with screen.showing():
        ending = run_demo(options, screen) if demo else run(Place(options), screen)
    show_text(ending.summary)
    if ending.reason:
        tell(ending.reason)
    raise Exit(ending.exit_code)


def _source(context: Context, parameter: str) -> str | None:
    source = context.get_parameter_source(parameter)
    return source.name if source else None
