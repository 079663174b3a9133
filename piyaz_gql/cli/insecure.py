"""`--insecure`, for every command that takes a token."""

import os
from typing import Any

from typer.core import TyperOption

from piyaz_gql.client.address import INSECURE_VARIABLE
from piyaz_gql.config.files import read_table, user_file


def offer_insecure(command: Any) -> None:
    """To a command, or to all in a group. It sets the variable, which every client reads."""
    for below in getattr(command, "commands", {}).values():
        offer_insecure(below)
    names = {parameter.name for parameter in command.params}
    if "token" in names and "insecure" not in names:
        option = TyperOption(
            param_decls=["--insecure"],
            is_flag=True,
            expose_value=False,
            callback=_allow,
            help="Send the token over http:// to another machine.",
        )
        command.params.append(option)


def _allow(context: object, option: object, is_wanted: bool) -> None:
    if is_wanted or read_table(user_file()).get("insecure") is True:
        os.environ[INSECURE_VARIABLE] = "1"
