"""From the files and the flags to the profiles of one run."""

import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.config.profiles import PROGRAMS, Profile, Profiles
from piyaz_gql.config.reading import Config


def choose_profiles(
    config: Config, agent: str | None, words: Sequence[str], reviewer: str | None
) -> Profiles:
    """The words after `--` are a whole command, or with `agent` more arguments for that one.

    An agent that is named on the command line gets every task, whatever the files say.
    """
    known = {name: Profile(name=name, program=name) for name in PROGRAMS} | config.profiles
    for profile in config.profiles.values():
        if profile.fallback:
            _named(known, profile.fallback, f"The fallback of the profile {profile.name}")
    specialists: list[Profile] = []
    if agent is not None:
        default = _named(known, agent, "--agent")
        default = replace(default, args=(*default.args, *words))
    elif words:
        default = _own_command(words, known)
    else:
        default = _named(known, _default_name(config), "`agent`")
        specialists = [one for one in config.profiles.values() if one.tags or one.from_attempt > 1]
    reviewing = None if reviewer is None else _reviewer(reviewer, known)
    chosen = Profiles(default, reviewing, tuple(specialists), known)
    # Only those in use need be installed.
    located = {one: _located(one) for one in [*chosen.builders, *chosen.for_review()]}
    return Profiles(
        located[default],
        located[reviewing] if reviewing else None,
        tuple(located[profile] for profile in specialists),
        {name: located.get(profile, profile) for name, profile in known.items()},
    )


def _default_name(config: Config) -> str:
    if config.agent is not None:
        return config.agent
    if len(config.profiles) == 1:
        return next(iter(config.profiles))
    if config.profiles:
        raise _misuse(
            "piyaz.toml needs [agent.default], for the tasks that no other profile takes."
        )
    raise _misuse("Name an agent with --agent or in piyaz.toml, or put its command after `--`.")


def _named(known: dict[str, Profile], name: str, subject: str) -> Profile:
    if name not in known:
        raise _misuse(
            f"{subject} is one of {', '.join(known)}, and not {name!r}. "
            "Put another command after `--`, or give it a profile in piyaz.toml."
        )
    return known[name]


def _reviewer(text: str, known: dict[str, Profile]) -> Profile:
    try:
        return known.get(text) or _own_command(shlex.split(text) or [text], known, " (reviewer)")
    except ValueError as error:
        raise _misuse(f"--reviewer is not a command: {error}.") from None


def _own_command(words: Sequence[str], known: dict[str, Profile], role: str = "") -> Profile:
    # Pauses go by the name, so it must be no other profile's.
    name = Path(words[0]).name + role
    return Profile(name=f"{name} (command)" if name in known else name, command=tuple(words))


def _located(profile: Profile) -> Profile:
    """`./agent` means the user's file, which an agent's folder may lack or hold in another form."""
    word = profile.command[0] if profile.command else profile.program or ""
    if not (found := shutil.which(word)):
        raise _misuse(f"There is no program {word!r} that can be run.")
    return replace(profile, executable=str(Path(found).absolute()))


def _misuse(message: str) -> Failure:
    return Failure(message, ExitCode.USAGE)
