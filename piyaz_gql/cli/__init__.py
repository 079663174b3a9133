"""The `piyaz-gql` command. What is slow to import is imported by the command that needs it."""

import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from piyaz_gql import __version__
from piyaz_gql.cli.insecure import offer_insecure
from piyaz_gql.cli.output import tell
from piyaz_gql.client import Failure

# The headings of --help, and under each the modules with their commands.
SECTIONS = {
    "Planning": {
        "projects": "init configure",
        "planning": "plan",
        "editing": "add edit",
        "linking": "link unlink",
        "rules": "rule",
        "setup": "setup",
        "drafting": "draft",
    },
    "Reading": {
        "lists": "projects list search ready blocked path",
        "documents": "overview context log",
        "graph": "graph",
        "changes": "changes",
        "runs": "diff logs",
    },
    "Running agents": {"work": "work"},
    "A worker's loop": {"claiming": "claim renew", "finishing": "done release ask"},
    "A person's part": {
        "inbox": "inbox",
        "settling": "answer approve reject retry cancel",
        "redacting": "redact",
        "steering": "tell redo revert acknowledge shipped",
        "pull_requests": "summary pr",
    },
    "The server and its data": {
        "serving": "serve status stop open mcp",
        "tokens": "token",
        "importing": "import",
        "exporting": "export",
        "query": "query",
    },
}
MODULES = {
    command: module
    for section in SECTIONS.values()
    for module, commands in section.items()
    for command in commands.split()
}


class _Sectioned(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        offer_insecure(self)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, MODULES))
        for heading, section in SECTIONS.items():
            rows = [
                (name.ljust(width), self.commands[name].get_short_help_str(formatter.width))
                for name in " ".join(section.values()).split()
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"piyaz-gql {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def app_for(command: str) -> typer.Typer:
    """With only the module of the command given, since Typer builds all that it is told of."""
    app = typer.Typer(
        cls=_Sectioned,
        callback=_root,
        help="A task graph that briefs coding agents. Every command but `serve` is a client of a "
        "running server.",
        epilog="Example: piyaz-gql serve --example",
        no_args_is_help=True,
        rich_markup_mode=None,  # Rich's help would double the time to start
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in [MODULES[command]] if command in MODULES else dict.fromkeys(MODULES.values()):
        app.add_typer(import_module(f"{__name__}.{module}").commands)
    return app


def main() -> None:
    try:
        app_for("".join(sys.argv[1:2]))(prog_name="piyaz-gql")
    except Failure as failure:
        tell(str(failure))
        sys.exit(failure.exit_code)
