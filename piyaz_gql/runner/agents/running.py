"""Runs one agent to its end, and follows what it prints."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from piyaz_gql.client.address import base_url
from piyaz_gql.config.profiles import Profile
from piyaz_gql.runner.agents.endings import result_of
from piyaz_gql.runner.agents.own_command import PlainReader, WatchedLog, reported_usage
from piyaz_gql.runner.agents.programs import READY_MADE
from piyaz_gql.runner.agents.programs.program import TOKEN_VARIABLE, Needs, Program
from piyaz_gql.runner.agents.reader import Reader
from piyaz_gql.runner.agents.results import AgentResult, Usage
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.processes import Processes
from piyaz_gql.runner.sandbox import Access

READY_MADE_IDLE_SECONDS = 15 * 60


def run_agent(
    profile: Profile,
    processes: Processes,
    *,
    folder: Path,
    cwd: Path,
    prompt_file: Path,
    report: Path,
    log: Log,
    cancel: Event,
    variables: Mapping[str, str],
    check: str | None = None,
    mcp: tuple[str, str | None] | None = None,
    idle_timeout: float | None = None,
    on_progress: Callable[[str | None, Usage], None] = lambda activity, usage: None,
    on_answer: Callable[[], None] = lambda: None,
) -> AgentResult:
    """`report` must not exist yet. `mcp` is the server's address, and a token to read the project.

    If `cancel` is set it raises `Interrupted`, after a last call of `on_progress`.
    """
    if idle_timeout is None and profile.program:
        idle_timeout = READY_MADE_IDLE_SECONDS
    url, token = (base_url(mcp[0]), mcp[1]) if mcp else (None, None)
    ours = {"PIYAZ_GQL_REPORT": str(report), "PIYAZ_GQL_URL": url, TOKEN_VARIABLE: token}

    # Not among the system's temporary files, where Codex refuses to keep its home.
    with TemporaryDirectory(".home", dir=log.path.parent, ignore_cleanup_errors=True) as scratch:
        is_sandboxed = processes.sandbox.mechanism is not None
        program = _program(profile, folder, Path(scratch), check, url, token, is_sandboxed)
        needs = program.prepare() if program else Needs()
        reader_type = program.reader if program else PlainReader
        reader = reader_type(lambda text: log.write(text.encode(errors="replace")), processes.mask)

        def read_line(line: str) -> None:
            had_answered, before = reader.has_answered, (reader.activity, reader.usage)
            reader.read_line(line)
            if program:
                program.keep_signed_in()
            if reader.has_answered and not had_answered:
                on_answer()
            if (reader.activity, reader.usage) != before:
                on_progress(reader.activity, _completed(reader.usage, profile))

        try:
            ended = processes.run(
                _command(profile, program),
                folder,
                log if program else WatchedLog(log, read_line),
                cancel,
                {**variables, **{k: v for k, v in ours.items() if v}, **needs.variables},
                prompt_file,
                cwd=cwd,
                access=Access(
                    [Path(scratch), *needs.writable] if program else [],
                    needs.read_only,
                    program.keys if program else (),
                ),
                on_stdout_line=read_line if program else None,
                idle_timeout=idle_timeout or None,
            )
        finally:
            if program:
                program.keep_signed_in()
            reader.usage = _last_usage(reader, program, report, processes.mask)
            on_progress(reader.activity, _completed(reader.usage, profile))
    result = result_of(profile, reader, ended, os.path.isfile(report))
    result = replace(result, usage=_completed(result.usage, profile))
    on_progress(reader.activity, result.usage)
    return result


def command_of(profile: Profile, check: str | None, is_sandboxed: bool) -> list[str]:
    """To show. A real run names its own folder, and adds the MCP server."""
    return _command(profile, _program(profile, Path(), Path(), check, None, None, is_sandboxed))


def _program(
    profile: Profile,
    folder: Path,
    scratch: Path,
    check: str | None,
    url: str | None,
    token: str | None,
    is_sandboxed: bool,
) -> Program | None:
    if not profile.program:
        return None
    return READY_MADE[profile.program](
        folder=folder,
        scratch=scratch,
        model=profile.model,
        check=check,
        mcp_url=url and f"{url}/mcp",
        mcp_token=token,
        is_sandboxed=is_sandboxed,
    )


def _command(profile: Profile, program: Program | None) -> list[str]:
    first, *rest = profile.command or [
        profile.program or "",
        *(program.arguments() if program else ()),
    ]
    return [profile.executable or first, *rest, *profile.args]


def _last_usage(
    reader: Reader, program: Program | None, report: Path, mask: Callable[[str], str]
) -> Usage:
    # A model writes a ready-made agent's report, and does not know what it has cost.
    found = program.usage_on_disk(reader) if program else reported_usage(report, mask)
    return found or reader.usage


def _completed(usage: Usage, profile: Profile) -> Usage:
    return replace(usage, model=usage.model or profile.model).priced(profile.price)
