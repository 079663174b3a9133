"""Codex CLI."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, cast

from platformdirs import user_cache_path

from piyaz_gql.runner.agents.programs.program import (
    MCP_SERVER,
    TOKEN_VARIABLE,
    Needs,
    Program,
    home_of,
    link_entries,
)
from piyaz_gql.runner.agents.reader import Reader
from piyaz_gql.runner.agents.results import Stop, Usage, count

# Each run in the sandbox has its own, and so no run can read or change the user's conversations.
_STATE = (
    "*.sqlite* *.jsonl *.lock *-locks .tmp tmp log cache sessions archived_sessions "
    "shell_snapshots memories models_cache.json version.json installation_id"
).split()
_SIGN_IN = "auth.json"
_SESSION_END_BYTES = 4 * 2**20


class CodexReader(Reader):
    thread_id = ""

    def read_event(self, event: dict[str, Any]) -> bool:
        match event:
            case {"type": "thread.started", "thread_id": str(thread_id)}:
                self.thread_id = thread_id
            case {"type": "item.started" | "item.completed" as step, "item": dict(item)}:
                self._read_item(item, is_complete=step == "item.completed")
            case {"type": "error", "message": str(message)}:  # it may yet try again
                self._read_error(message)
            case {"type": "turn.failed", "error": {"message": str(message)}}:
                self.has_ended = True
                self._read_error(message)
            case {"type": "turn.completed"}:
                self.has_ended, self.trouble = True, None
                self.usage = _usage(event.get("usage"))
            case _:
                return event.get("type") in ("turn.started", "item.updated")
        return True

    def finish(self, status: int | None, errors: str) -> None:
        if self.trouble and self.trouble.stop is Stop.LIMIT:
            reset = reset_in(self.trouble.message, datetime.now())
            self.trouble = replace(self.trouble, retry_at=reset)

    def _read_item(self, item: dict[str, Any], is_complete: bool) -> None:
        match item:
            case {"type": "error", "message": str(warning)}:
                self.note(warning)
            case {"type": "agent_message", "text": str(text)} if is_complete:
                self.says(text)
            case {"type": "command_execution"} if is_complete:
                self.answered()
                self.gets(item.get("aggregated_output"))
            case {"type": "command_execution"}:
                self.uses("shell", item)
            case {"type": "file_change", "changes": list(changes)} if is_complete:
                for change in changes:
                    self.uses("edit", change)
            case {"type": "mcp_tool_call", "result": {"content": output}}:
                self.gets(output)
            case {"type": "mcp_tool_call", "error": {"message": output}}:
                self.gets(output)
            case {"type": "mcp_tool_call", "tool": str(tool)} if not is_complete:
                self.uses(tool, item.get("arguments"))
            case _:
                self.answered()

    def _read_error(self, message: str) -> None:
        status = re.search(r"status:? (\d{3})\b", message)
        self.fails(message, int(status[1]) if status else None)


def reset_in(message: str, now: datetime) -> float | None:
    """It gives the time only as local text, to the minute, with a date if that is not today's."""
    found = re.search(r"try again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)", message, re.I)
    if not found:
        return None
    day = f"{found[1]}{found[2]}" if found[1] else now.strftime("%b %d, %Y")
    with suppress(ValueError):
        moment = datetime.strptime(f"{day} {found[3]}", "%b %d, %Y %I:%M %p")
        return (moment + timedelta(minutes=1)).timestamp()
    return None


def _usage(given: object) -> Usage:
    fields = given if isinstance(given, dict) else {}
    return Usage(
        input_tokens=count(fields.get("input_tokens")),
        output_tokens=count(fields.get("output_tokens")),
        cached_tokens=count(fields.get("cached_input_tokens")) or 0,
    )


class Codex(Program):
    reader = CodexReader
    keys = ("CODEX_API_KEY", "OPENAI_API_KEY")

    def arguments(self) -> list[str]:
        settings: dict[str, object] = {"approval_policy": "never"}
        # Its own sandbox cannot start inside ours.
        sandbox = ["--sandbox", "danger-full-access" if self.is_sandboxed else "workspace-write"]
        if not self.is_sandboxed:
            sandbox += ["--add-dir", str(self.folder)]
        if self.check and not self.is_sandboxed:
            # Tests open local ports, and package managers write their caches.
            settings["sandbox_workspace_write.network_access"] = True
            sandbox += ["--add-dir", str(user_cache_path())]
        if self.mcp_url:
            server = f"mcp_servers.{MCP_SERVER}"
            settings[f"{server}.url"] = self.mcp_url
            settings[f"{server}.default_tools_approval_mode"] = "approve"
            if self.mcp_token:
                settings[f"{server}.bearer_token_env_var"] = TOKEN_VARIABLE
        overrides = [f"--config={key}={json.dumps(value)}" for key, value in settings.items()]
        return ["exec", "--json", *sandbox, *overrides, *self.model_option]

    def prepare(self) -> Needs:
        if not self.is_sandboxed:
            return Needs()
        linked = link_entries(_users_home(), self._home, leaving_out=_STATE)
        return Needs(
            {"CODEX_HOME": str(self._home)},
            writable=[entry for entry in linked if entry.name == _SIGN_IN],
            read_only=[entry for entry in linked if entry.name != _SIGN_IN],
        )

    def usage_on_disk(self, reader: Reader) -> Usage | None:
        """It prints its tokens only if all went well, and never its model."""
        thread_id = cast(CodexReader, reader).thread_id
        if not re.fullmatch(r"[\w-]+", thread_id):
            return None
        usage, model = Usage(), None
        for session in self._home.glob(f"sessions/*/*/*/*{thread_id}.jsonl"):
            for line in _last_lines(session):
                with suppress(ValueError, RecursionError):
                    match json.loads(line):
                        case {"type": "turn_context", "payload": {"model": str(named)}}:
                            model = named
                        case {"payload": {"info": {"total_token_usage": tokens}}}:
                            usage = _usage(tokens)
        return replace(reader.usage if usage.input_tokens is None else usage, model=model)

    @property
    def _home(self) -> Path:
        return self.scratch / "codex" if self.is_sandboxed else _users_home()


def _users_home() -> Path:
    return home_of("CODEX_HOME", ".codex")


def _last_lines(path: Path) -> list[bytes]:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                file.seek(max(path.stat().st_size - _SESSION_END_BYTES, 0))
                return file.read(_SESSION_END_BYTES).splitlines()
    return []
