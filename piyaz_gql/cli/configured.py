"""Commands whose options take their defaults from `piyaz.toml`."""

from pathlib import Path
from typing import Any

from typer.core import TyperCommand

_WITHOUT_FILES = {"--demo", "--help", "-h"}
_OF_EVERY_COMMAND = {"url", "token", "insecure"}  # options.py finds these


class Configured(TyperCommand):
    """It leaves the `Config` in the context's `obj`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        from piyaz_gql.config.reading import Config, read_config

        # Click would take the first word after `--` for a project that was left out.
        takes_command = any(parameter.name == "command" for parameter in self.params)
        end = args.index("--") if takes_command and "--" in args else len(args)
        own, words = args[:end], args[end + 1 :]
        ctx.obj = Config() if _WITHOUT_FILES.intersection(own) else read_config(Path.cwd())
        options = ctx.obj.options
        ctx.default_map = {key: options[key] for key in options.keys() - _OF_EVERY_COMMAND}
        rest = super().parse_args(ctx, own)
        if words:
            ctx.params["command"] = (*(ctx.params["command"] or ()), *words)
        return rest
