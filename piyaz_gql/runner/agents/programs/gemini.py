"""Gemini CLI."""

import json
import re
import time
from dataclasses import replace
from typing import Any

from piyaz_gql.runner.agents.programs.program import (
    MCP_SERVER,
    Needs,
    Program,
    home_of,
    link_entries,
)
from piyaz_gql.runner.agents.reader import Reader
from piyaz_gql.runner.agents.results import Stop, Usage, count

_CANNOT_START = (41, 52, 55)  # no sign-in, bad settings, an untrusted folder
_HTTP_STATUSES = {status % 256: status for status in (401, 402, 403, 404, 429, 500, 502, 503, 504)}
_NOT_LINKED = "tmp history projects.json* state.json installation_id extensions policies".split()
_SIGN_IN = ("oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
_SECONDS_IN = {"h": 3_600, "m": 60, "s": 1, "ms": 0.001}


class GeminiReader(Reader):
    _unsaid = ""  # its words come a few at a time

    def read_event(self, event: dict[str, Any]) -> bool:
        match event:
            case {"type": "message", "role": "assistant", "content": str(words)}:
                self.answered()
                self._unsaid += words
                return True
        self._say_the_rest()
        match event:
            case {"type": "init", "model": str(model)}:
                self.usage = Usage(model)
            case {"type": "tool_use", "tool_name": str(tool)}:
                self.uses(tool, event.get("parameters"))
            case {"type": "tool_result"}:
                self.gets(event.get("output"))
            case {"type": "error", "message": str(message)}:
                self.fails(message)
            case {"type": "result", "status": str(status)}:
                self._read_result(event, status)
            case _:
                return event.get("type") == "message"
        return True

    def finish(self, status: int | None, errors: str) -> None:
        self._say_the_rest()
        # It exits with the service's HTTP status, of which the system keeps one byte.
        if status in _CANNOT_START:
            self.fails(
                errors.strip().rpartition("\n")[2] or "It cannot start.", stop=Stop.NO_ACCESS
            )
        elif status in _HTTP_STATUSES and (not self.trouble or self.trouble.stop is Stop.FAILED):
            http_status = _HTTP_STATUSES[status]
            self.fails(self.trouble.message if self.trouble else f"{http_status}", http_status)
        if self.trouble and (seconds := wait_in(self.trouble.message)):
            self.trouble = replace(self.trouble, retry_at=time.time() + seconds)

    def _say_the_rest(self) -> None:
        if self._unsaid:
            self.says(self._mask(self._unsaid))
        self._unsaid = ""

    def _read_result(self, event: dict[str, Any], status: str) -> None:
        self.has_ended = True
        stats = event["stats"] if isinstance(event.get("stats"), dict) else {}
        read, everything = count(stats.get("input_tokens")), count(stats.get("total_tokens"))
        written = count(stats.get("output_tokens"))
        if written is not None and read is not None and everything:
            written = max(written, everything - read)  # thinking is paid for as output
        self.usage = Usage(self.usage.model, read, written, None, count(stats.get("cached")) or 0)
        match status, event.get("error"):
            case "error", {"message": str(message)}:
                self.fails(message)
            case "error", _:
                self.fails(self.trouble.message if self.trouble else "It gave no reason.")
            case _ if read == 0 and not self.has_answered:
                self.fails("The prompt is too long, so it was not sent.", stop=Stop.CONTEXT_FULL)
            case _:
                self.trouble = None


def wait_in(message: str) -> float | None:
    found = re.search(r"(?:retry in|reset after) ((?:\d+(?:\.\d+)?(?:ms|[hms]))+)", message)
    parts = re.findall(r"([\d.]+)(ms|[hms])", found[1]) if found else []
    return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts) or None


class Gemini(Program):
    reader = GeminiReader
    keys = ("GEMINI_API_KEY", "GOOGLE_API_KEY")

    def arguments(self) -> list[str]:
        return [
            *("--approval-mode", "auto_edit", "--skip-trust", *self.model_option),
            *("--include-directories", str(self.folder), "--output-format", "stream-json"),
            *("--prompt", "Do what is asked above."),
        ]

    def prepare(self) -> Needs:
        """No option adds an MCP server, so it gets a home of its own with one more extension."""
        users, ours = home_of("GEMINI_CLI_HOME", "") / ".gemini", self.scratch / ".gemini"
        linked = link_entries(users, ours, leaving_out=_NOT_LINKED)
        linked += link_entries(users / "extensions", ours / "extensions", leaving_out=[MCP_SERVER])
        extension = ours / "extensions" / MCP_SERVER
        extension.mkdir()
        headers = {"Authorization": f"Bearer {self.mcp_token}"} if self.mcp_token else {}
        servers = {MCP_SERVER: {"httpUrl": self.mcp_url, "headers": headers}}
        manifest = {"name": MCP_SERVER, "version": "1.0.0"}
        (extension / "gemini-extension.json").write_text(
            json.dumps(manifest | ({"mcpServers": servers} if self.mcp_url else {}))
        )
        linked += link_entries(
            users / "policies", ours / "policies", leaving_out=[f"{MCP_SERVER}.toml"]
        )
        (ours / "policies" / f"{MCP_SERVER}.toml").write_text(self._policy())
        return Needs(
            {"GEMINI_CLI_HOME": str(self.scratch), "GEMINI_CLI_TRUST_WORKSPACE": "true"},
            writable=[entry for entry in linked if entry.name in _SIGN_IN],
            read_only=[entry for entry in linked if entry.name not in _SIGN_IN],
        )

    def _policy(self) -> str:
        shell: dict[str, object] = {"toolName": "run_shell_command", "allowRedirection": True}
        if not self.is_sandboxed:
            shell["commandPrefix"] = self.allowed_commands
        rules: list[dict[str, object]] = [shell, {"toolName": "*", "mcpName": MCP_SERVER}]
        return "\n".join(
            '[[rule]]\ndecision = "allow"\npriority = 0\n'
            + "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in rule.items())
            for rule in rules
        )
