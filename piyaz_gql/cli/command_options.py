"""How the user's commands run, for `setup` and `draft`, which have only some of `work`'s flags."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from piyaz_gql.config.reading import Config
from piyaz_gql.runner.options import CommandOptions
from piyaz_gql.runner.sandbox import SandboxOptions

_AS_GIVEN = {"setup", "teardown", "copy", "timeout"}


def command_options(config: Config, flags: Mapping[str, Any]) -> CommandOptions:
    """A flag that is None or an empty list leaves the files' value."""
    settings = config.options | {k: v for k, v in flags.items() if v not in (None, (), [])}
    return CommandOptions(
        started_in=Path.cwd(),
        work_dir=Path(settings["work_dir"]) if "work_dir" in settings else None,
        sandbox=SandboxOptions(
            not settings.get("no_sandbox"),
            [Path(path) for path in settings.get("writable", ())],
            [Path(path) for path in settings.get("readable", ())],
            settings.get("pass_env", ()),
        ),
        **{key: settings[key] for key in settings.keys() & _AS_GIVEN},
    )
