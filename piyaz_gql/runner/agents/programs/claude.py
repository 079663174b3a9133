"""Claude Code."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from piyaz_gql.runner.agents.programs.claude_sign_in import carry_renewals, shared_folder
from piyaz_gql.runner.agents.programs.program import (
    MCP_SERVER,
    TOKEN_VARIABLE,
    Needs,
    Program,
    home_of,
    link_entries,
)
from piyaz_gql.runner.agents.reader import Reader
from piyaz_gql.runner.agents.results import Stop, Usage, amount, count, total

_STOPS = {
    "rate_limit": Stop.LIMIT,
    "overloaded": Stop.LIMIT,
    "server_error": Stop.LIMIT,
    "authentication_failed": Stop.NO_ACCESS,
    "billing_error": Stop.NO_ACCESS,
    "prompt_too_long": Stop.CONTEXT_FULL,
}
# What else is in its folder is state, such as the user's conversations. Each run has its own.
_SETTINGS = (
    "settings.json CLAUDE.md agents commands hooks local output-styles plugins rules skills"
).split()
_MESSAGE_FIELDS = (
    "input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_tokens",
    "output_tokens",
)
_MODEL_FIELDS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")


class ClaudeReader(Reader):
    def __init__(self, *given: Any) -> None:
        super().__init__(*given)
        self._messages: dict[str, dict[str, Any]] = {}  # each part of a message repeats its usage
        self._resets_at: float | None = None

    def read_event(self, event: dict[str, Any]) -> bool:
        match event:
            case {"type": "system", "subtype": "init", "model": str(model)}:
                self.usage = replace(self.usage, model=model)
            case {"type": "system", "subtype": "api_retry"}:
                status, error = event.get("error_status"), str(event.get("error"))
                stop = _STOPS.get(error) if status else Stop.LIMIT  # no status: no connection
                self.fails(f"The request failed ({status or 'no answer'}, {error}).", status, stop)
            case {"type": "rate_limit_event", "rate_limit_info": dict(limit)}:
                is_rejected = limit.get("status") == "rejected"
                self._resets_at = amount(limit.get("resetsAt")) if is_rejected else None
            case {"type": "assistant", "error": str(error), "message": {"content": list(parts)}}:
                text = " ".join(str(part.get("text", "")) for part in parts if type(part) is dict)
                self.fails(text or error, event.get("api_error_status"), _STOPS.get(error))
            case {"type": "assistant", "message": {"content": list(parts)} as message}:
                self._read_answer(parts)
                self._add_usage(message)
            case {"type": "user", "message": {"content": list(parts)}}:
                for part in parts:
                    if isinstance(part, dict) and part.get("type") == "tool_result":
                        self.gets(part.get("content"))
            case {"type": "result"}:
                self._read_result(event)
            case _:
                return event.get("type") == "system"
        return True

    def finish(self, status: int | None, errors: str) -> None:
        if self._resets_at and status != 0 and not self.trouble:
            self.fails("Its usage limit is reached.", stop=Stop.LIMIT)
        if self.trouble and self.trouble.stop is Stop.LIMIT:
            self.trouble = replace(self.trouble, retry_at=self._resets_at)

    def _read_answer(self, parts: list[Any]) -> None:
        self.answered()
        for part in parts:
            match part:
                case {"type": "text", "text": str(text)}:
                    self.says(text)
                case {"type": "tool_use", "name": str(tool)}:
                    self.uses(tool, part.get("input"))

    def _add_usage(self, message: Any) -> None:
        if isinstance(usage := message.get("usage"), dict):
            self._messages[str(message.get("id"))] = usage
            self._set_tokens(list(self._messages.values()), _MESSAGE_FIELDS)

    def _read_result(self, event: dict[str, Any]) -> None:
        self.has_ended = True
        # `usage` leaves out what its subagents used.
        by_model = event.get("modelUsage")
        if isinstance(by_model, dict) and by_model:
            self._set_tokens(list(by_model.values()), _MODEL_FIELDS)
            self.usage = replace(self.usage, model=self.usage.model or next(iter(by_model)))
        else:
            self._set_tokens([event.get("usage")], _MESSAGE_FIELDS)
        self.usage = replace(self.usage, cost_usd=amount(event.get("total_cost_usd")))
        words = event["result"] if isinstance(event.get("result"), str) else ""
        if event.get("is_error") is not True:
            self.trouble, self.last_words = None, words or self.last_words
            return
        errors = event["errors"] if isinstance(event.get("errors"), list) else []
        message = words or " ".join(map(str, errors)) or str(event.get("subtype"))
        stop = _STOPS.get(str(event.get("terminal_reason")))
        if not stop and self.trouble and self.trouble.stop is not Stop.FAILED:
            stop = self.trouble.stop
        self.fails(message, event.get("api_error_status"), stop)

    def _set_tokens(self, usages: list[Any], fields: tuple[str, ...]) -> None:
        fresh, written, cached, output = (
            total(*(usage.get(name) for usage in usages if isinstance(usage, dict)))
            for name in fields
        )
        self.usage = Usage(
            self.usage.model, total(fresh, written, cached), output, None, count(cached) or 0
        )


class Claude(Program):
    reader = ClaudeReader
    keys = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")

    def arguments(self) -> list[str]:
        tools = [f"Bash({command} *)" for command in self.allowed_commands]
        tools += ["Bash"] if self.is_sandboxed else []
        servers = []
        if self.mcp_url:
            tools.append(f"mcp__{MCP_SERVER}")
            # It fills in the variable, so that the token is on no command line.
            headers = {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"} if self.mcp_token else {}
            server = {"type": "http", "url": self.mcp_url, "headers": headers}
            servers = ["--mcp-config", json.dumps({"mcpServers": {MCP_SERVER: server}})]
        return [
            *("--print", "--permission-mode", "acceptEdits", "--allowedTools", *tools),
            *("--add-dir", str(self.folder), *servers, *self.model_option),
            *("--output-format", "stream-json", "--verbose"),
        ]

    def prepare(self) -> Needs:
        if not self.is_sandboxed:
            return Needs()
        ours, sign_in = self.scratch / "claude", shared_folder(_users_folder())
        linked = link_entries(_users_folder(), ours, only=_SETTINGS)
        # It rewrites this one at every start, and it names the MCP servers too.
        account = home_of("CLAUDE_CONFIG_DIR", "") / ".claude.json"
        if account.is_file():
            shutil.copy(account, ours)
        self.keep_signed_in()
        variables = {
            "CLAUDE_CONFIG_DIR": str(ours),
            "CLAUDE_SECURESTORAGE_CONFIG_DIR": str(sign_in),
        }
        return Needs(variables, writable=[sign_in], read_only=linked)

    def keep_signed_in(self) -> None:
        if self.is_sandboxed:
            carry_renewals(_users_folder())


def _users_folder() -> Path:
    return home_of("CLAUDE_CONFIG_DIR", ".claude")
