"""Checks both files and lays the checkout's over the user's."""

import os
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from piyaz_gql.config.files import bad_file, checkout_file, read_table, user_file
from piyaz_gql.config.keys import CheckoutKeys, PriceKeys, ProfileKeys, UserKeys, keys_of
from piyaz_gql.config.profiles import Price, Profile

DEFAULT_PROFILE = "default"


@dataclass
class Config:
    options: dict[str, Any] = field(default_factory=dict)  # those given, by their parameter's name
    agent: str | None = None  # the program or profile that takes the tasks which no other takes
    profiles: dict[str, Profile] = field(default_factory=dict)
    checkout_file: Path | None = None  # if there is one


def read_config(folder: Path) -> Config:
    """For a command that was started in `folder`."""
    config = Config()
    _add_file(config, user_file(), UserKeys)
    if (path := checkout_file(folder)) and path.is_file():
        config.checkout_file = path
        _add_file(config, path, CheckoutKeys)
    return config


def _add_file(config: Config, path: Path, allowed: type[CheckoutKeys]) -> None:
    table = read_table(path)
    if isinstance(table.get("agent"), str):
        config.agent = table.pop("agent")
    try:
        keys = allowed.model_validate(table)
    except ValidationError as error:
        raise bad_file(path, *map(_explain, error.errors())) from None
    if DEFAULT_PROFILE in keys.agent:
        config.agent = DEFAULT_PROFILE
    config.profiles |= {name: _profile(name, one, path) for name, one in keys.agent.items()}
    options = keys.model_dump(exclude_unset=True, by_alias=True, exclude={"agent"})
    for key in options.keys() & {"writable", "readable"}:
        options[key] = [_beside(path, text) for text in options[key]]
    if "work_dir" in options:
        options["work_dir"] = _beside(path, options["work_dir"])
    config.options |= options


def _profile(name: str, keys: ProfileKeys, file: Path) -> Profile:
    command = keys.command
    if command and "/" in command[0]:
        command = [_beside(file, command[0]), *command[1:]]
    return Profile(
        name=name,
        command=tuple(command),
        args=tuple(keys.args),
        tags=tuple(keys.tags),
        price=Price(**keys.price.model_dump()) if keys.price else None,
        **keys.model_dump(exclude={"command", "args", "tags", "price"}),
    )


def _beside(file: Path, path: str) -> str:
    """A path in a file means the same wherever the command is started."""
    return str(file.parent / os.path.expanduser(path))


def _explain(problem: ErrorDetails) -> str:
    place = [part for part in problem["loc"] if isinstance(part, str)]
    key = ".".join(place)
    if problem["type"] == "extra_forbidden":
        return _explain_unknown(key, place)
    if problem["type"] in ("model_type", "dict_type") and place[-1:] != ["price"]:
        return f'`{key}`: write agent = "claude", or a table for each profile: [agent.default].'
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "it must")
    return f"`{key}`: {message.replace('Field required', 'it is missing')}."


def _explain_unknown(key: str, place: list[str]) -> str:
    options = keys_of(UserKeys)
    if key in options:
        return (
            f"`{key}` is not for a repository to choose. "
            f"Give it as --{key.replace('_', '-')}, or in your own {user_file()}."
        )
    known = {1: options, 3: keys_of(ProfileKeys), 4: keys_of(PriceKeys)}[len(place)]
    if place[-1] in options:
        return f"`{key}` is not known. To set `{place[-1]}`, move it above the first [table]."
    nearest = get_close_matches(place[-1], known, n=1, cutoff=0)[0]
    return f"`{key}` is not known. The nearest key is `{nearest}`."
