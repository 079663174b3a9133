"""`piyaz-gql draft`."""

import os
import shlex
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from piyaz_gql.cli.configured import Configured
from piyaz_gql.cli.files import STANDARD_STREAM, creating, read_text
from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.cli.options import DEFAULT_URL, Token, Url, duration
from piyaz_gql.cli.output import show_text, tell
from piyaz_gql.cli.planning import apply_plan
from piyaz_gql.cli.writing import Writer
from piyaz_gql.client import ExitCode, Failure, read_only_token
from piyaz_gql.model import limits
from piyaz_gql.model.names import counted, listed
from piyaz_gql.model.plan_shape import Entry, Plan
from piyaz_gql.plans.waves import sharing_files, waves_of

commands = Typer()


@commands.command(cls=Configured, epilog="Example: piyaz-gql draft PRD.md --output plan.yaml")
def draft(
    context: Context,
    file: Annotated[
        Path, Argument(metavar="FILE", help="The requirements, or - for standard input.")
    ],
    command: Annotated[
        list[str] | None,
        Argument(metavar="[-- COMMAND...]", help="Your agent; with --agent, more arguments."),
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="Where to write the plan.")
    ] = Path("plan.yaml"),
    project: Annotated[
        str | None,
        Option("--project", metavar="PROJECT", help="By default, the one in piyaz.toml."),
    ] = None,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="A profile, or a ready-made agent.")
    ] = None,
    timeout: Annotated[
        int, Option(parser=duration, metavar="TIME", help="For one run of the agent, such as 30m.")
    ] = 3600,
    writable: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Let the agent write here too.")
    ] = None,
    readable: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Let the agent read this too.")
    ] = None,
    pass_env: Annotated[
        list[str] | None, Option(metavar="NAME", help="Give the agent this secret variable.")
    ] = None,
    no_sandbox: Annotated[
        bool,
        Option(
            "--no-sandbox/--sandbox",
            envvar="PIYAZ_GQL_NO_SANDBOX",
            help="Give the agent all of your rights.",
        ),
    ] = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Have an agent write a plan file from requirements.

    Run it in a git repository. The agent reads your last commit, in a folder whose edits are
    dropped. The project stays as it is until you give the file to `plan`.
    """
    if os.name != "posix":
        raise Failure("`draft` needs Linux or macOS. On Windows, use WSL.", ExitCode.USAGE)
    if not project:
        raise Failure("Name a project with --project, or in piyaz.toml.", ExitCode.USAGE)
    if output.suffix.lower() == ".json" or output == STANDARD_STREAM:
        raise Failure("--output must name a YAML file, such as plan.yaml.", ExitCode.USAGE)
    requirements = _read_requirements(file)

    from piyaz_gql.cli.command_options import command_options
    from piyaz_gql.config.choosing import choose_profiles
    from piyaz_gql.plans.drafts import title_of, with_requirements
    from piyaz_gql.runner.drafting import PLAN_FILE, Drafter, RefusedPlan
    from piyaz_gql.runner.trial import trial_folder

    config = context.obj
    profiles = choose_profiles(config, agent, command or [], None).for_task((), attempt=1)
    writer = Writer(url, token, as_json=False)
    found = writer.get("project", "query($id: ID!) { project(id: $id) { id } }", id=project)
    # The folder is only read, so it needs no setup.
    options = replace(command_options(config, context.params), setup=None, teardown=None, copy=())
    title = title_of(requirements, "Requirements" if file == STANDARD_STREAM else file.name)

    def checked(name: str, text: str) -> Plan:
        try:
            plan = apply_plan(writer, project, name, text, dry_run=True).plan
        except Failure as failure:
            if failure.exit_code != ExitCode.FAILED:
                raise
            raise RefusedPlan(str(failure).removesuffix("\nNothing was added.")) from None
        if not plan.entries:
            raise RefusedPlan(f"{name} has no tasks.")
        if done := [_name(it) for it in plan.entries if it.task.get("status") == "DONE"]:
            raise RefusedPlan(f"{name}: Leave out what is DONE already: {listed(done)}.")
        return plan

    def finished(text: str) -> tuple[str, Plan]:
        whole = with_requirements(checked(PLAN_FILE, text), title, requirements)
        return whole, checked("The plan under its top task", whole)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the agent is ended too
    with (
        creating(output) as written,
        trial_folder(options, writer.token) as folder,
        read_only_token(writer, found["id"]) as run_token,
    ):
        idle_timeout = config.options.get("idle_timeout")
        drafter = Drafter(profiles, folder, (url, run_token), idle_timeout, tell)
        try:
            whole, plan = drafter.draft(requirements, finished)
        except Failure as failure:
            notes = f"{_keep(drafter.text, output)}\nCost: {drafter.spending.describe()}."
            raise Failure(f"{failure}{notes}", failure.exit_code) from None
        written.write(whole.encode())
    lines = [*_outline(plan.entries), f"Cost: {drafter.spending.describe()}."]
    show_text("".join(f"{harmless_line(line)}\n" for line in lines))
    adding = writer.suggest(shlex.join(["plan", project, str(output)]))
    tell(f"Wrote {output}. Read it, and then add it with: {adding}")


def _read_requirements(file: Path) -> str:
    """Without spaces at the ends of lines, with which YAML would put all on one quoted line."""
    text = "\n".join(line.rstrip() for line in read_text(file).splitlines()).strip("\n")
    if not text:
        raise Failure(f"{file} is empty.")
    if len(text) > limits.LONG_TEXT:
        raise Failure(f"{file} is too long: a task holds at most {limits.LONG_TEXT:,} characters.")
    return text


def _keep(text: str, output: Path) -> str:
    """What was paid for is not lost, though it cannot be used as it is."""
    if text.strip():
        for number in range(1, 100):
            path = output.with_name(f"{output.stem}.refused-{number}.yaml")
            with suppress(Failure):
                with creating(path) as file:
                    file.write(text.encode())
                return f"\nIts last try is in {path}."
    return ""


def _outline(entries: Sequence[Entry]) -> Iterator[str]:
    waves = waves_of(entries)
    work = [[it for it in wave if not _is_question(it)] for wave in waves]
    for number, wave in enumerate(waves, 1):
        yield f"Wave {number}"
        yield from (f"  {'Question: ' * _is_question(it)}{_name(it)}" for it in wave)
    yield ""
    tasks, most = counted(sum(map(len, work)), "task"), max(map(len, work))
    yield f"{tasks} in {counted(len(waves), 'wave')}; up to {most} can run at once."
    for number, wave in enumerate(work, 1):
        for one, other in sharing_files(wave):
            yield f"In wave {number}, these share files: {_name(one)}; {_name(other)}."
    for entry in (it for wave in work for it in wave if not it.task.get("acceptanceCriteria")):
        yield f"No criteria: {_name(entry)}."


def _is_question(entry: Entry) -> bool:
    return entry.task.get("kind") == "QUESTION"


def _name(entry: Entry) -> str:
    return f"{entry.task['title']} ({entry.key})" if entry.has_key else str(entry.task["title"])
