"""The options of `work`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from piyaz_gql.cli.options import duration


def _text(metavar: str, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help)


def _time(help: str) -> Any:
    return Option(parser=duration, metavar="TIME", help=help)


def _switch(name: str, help: str) -> Any:
    """With a twin that turns it off, so that a flag can overrule piyaz.toml."""
    return Option(f"--{name}/--no-{name}", show_default=False, help=help)


Project = Annotated[
    str | None, Argument(metavar="PROJECT", help="Such as SHOP. By default, piyaz.toml's.")
]
Command = Annotated[
    list[str] | None,
    Argument(metavar="[-- COMMAND...]", help="Your agent; with --agent, more arguments for it."),
]

Agent = Annotated[
    str | None, _text("NAME", "A profile of piyaz.toml, or claude, codex, gemini or opencode.")
]
Agents = Annotated[int, Option(min=1, metavar="N", help="How many agents and reviewers at once.")]
Reviewer = Annotated[str | None, _text("CMD", "A name as for --agent, or a command, that reviews.")]
Name = Annotated[str | None, _text("NAME", "The worker; by default, runner@HOST.", "--name")]
Tags = Annotated[
    list[str] | None, _text("TAGS", "Only tasks with all of these, split at commas.", "--tags")
]

Into = Annotated[str | None, _text("BRANCH", "The target; by default, piyaz/PROJECT.")]
Base = Annotated[
    str | None,
    _text("REF", "The branch that the team merges into, or none. The target remembers it."),
]
Remote = Annotated[str | None, _text("NAME", "Fetch from this remote, and push to it.")]
DeleteBranches = Annotated[
    bool, _switch("delete-branches", "Delete a task's branch once it has landed.")
]

Setup = Annotated[str | None, _text("CMD", "A shell command for each new folder.")]
Teardown = Annotated[str | None, _text("CMD", "A shell command to run before a folder is removed.")]
Copy = Annotated[
    list[str] | None, _text("GLOB", "Ignored files, such as .env, to copy into each folder.")
]
Check = Annotated[str | None, _text("CMD", "A shell command that each merge must pass.")]
CheckRetries = Annotated[
    int,
    Option(min=0, metavar="N", help="How often to repeat a failed check before blaming a task."),
]
Batch = Annotated[int, Option(min=1, metavar="N", help="Check up to N waiting tasks together.")]
Protect = Annotated[
    list[str] | None, _text("GLOB", "Paths that only a task whose files name them may change.")
]
AllowUnchecked = Annotated[
    bool, _switch("allow-unchecked", "Land work whose agent said nothing of a criterion.")
]
ApprovePlans = Annotated[bool, _switch("approve-plans", "Let a person approve each split first.")]

Timeout = Annotated[int, _time("For one run of an agent, setup or check, such as 90s or 30m.")]
IdleTimeout = Annotated[
    int | None, _time("For an agent without output; by default 15m if ready-made, else off (0).")
]
Wait = Annotated[int, _time("How long to wait for a usage limit to end.")]
MaxTasks = Annotated[
    int | None, Option(min=1, metavar="N", help="Claim this many at most; a retry counts.")
]
Budget = Annotated[
    float | None, Option(min=0, metavar="DOLLARS", help="Start no agent once this is spent.")
]
Until = Annotated[str | None, _text("HH:MM", "Start no agent after this time, such as 07:00.")]
Watch = Annotated[bool, _switch("watch", "Wait for answers and reviews instead of ending.")]
Notify = Annotated[
    str | None, _text("CMD", "A shell command that gets a line of JSON when there is news.")
]

Pr = Annotated[
    bool, _switch("pr", "Keep one pull request open, and act on its checks and comments.")
]

Writable = Annotated[list[Path] | None, _text("PATH", "Let commands write here too.")]
Readable = Annotated[list[Path] | None, _text("PATH", "Let commands read here too.")]
PassEnv = Annotated[list[str] | None, _text("NAME", "Let commands see this secret variable.")]
NoSandbox = Annotated[
    bool,
    Option(
        "--no-sandbox/--sandbox",
        envvar="PIYAZ_GQL_NO_SANDBOX",
        show_default=False,
        help="Give agents and checks all of your rights.",
    ),
]
WorkDir = Annotated[Path | None, _text("FOLDER", "Where the agents' folders and logs are kept.")]

DryRun = Annotated[
    bool, _switch("dry-run", "Print the next task's command and input; claim nothing.")
]
Demo = Annotated[
    bool, Option("--demo", help="Watch scripted agents build a scratch project. No model.")
]
Pace = Annotated[
    float, Option(min=0, metavar="SECONDS", help="How long each agent of the demo takes.")
]
