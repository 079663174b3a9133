"""OpenCode."""

import json
import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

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

_STOPS = {"ProviderAuthError": Stop.NO_ACCESS, "ContextOverflowError": Stop.CONTEXT_FULL}
_LOGGED_REFUSAL = re.compile(r'timestamp=(\S+) .*"stream error".* error\.error="(?:\w+: )?(.*)"')
_SETTINGS_VARIABLE = "OPENCODE_CONFIG_CONTENT"


class OpenCodeReader(Reader):
    _dollars = 0.0
    _last_event_at = 0.0  # in milliseconds

    def read_event(self, event: dict[str, Any]) -> bool:
        self._last_event_at = amount(event.get("timestamp")) or self._last_event_at
        match event:
            case {"type": "text", "part": {"synthetic": True}}:
                pass  # its own prompt to the model
            case {"type": "text", "part": {"text": str(text)}}:
                self.says(text)
            case {"type": "tool_use", "part": {"tool": str(tool), "state": dict(state)}}:
                self.uses(tool, state.get("input"))
                self.gets(state.get("output") or state.get("error"))
            case {"type": "step_finish", "part": dict(step)}:
                self.answered()
                self.has_ended = True  # it has no last event, and any step may be its last
                self._add_usage(step)
            case {"type": "error", "error": {"name": str(name)} as error}:
                self.has_ended = True
                self._read_error(name, error.get("data"))
            case _:
                return event.get("type") in ("step_start", "reasoning")
        return True

    def finish(self, status: int | None, errors: str) -> None:
        """It waits out a long limit in silence, until it is stopped. Only its log says why."""
        if status is None and (refusals := _LOGGED_REFUSAL.findall(errors)):
            at, message = refusals[-1]
            with suppress(ValueError):
                if datetime.fromisoformat(at).timestamp() * 1000 >= self._last_event_at:
                    self.fails(message)

    def _read_error(self, name: str, data: object) -> None:
        fields = data if isinstance(data, dict) else {}
        self.fails(str(fields.get("message") or name), fields.get("statusCode"), _STOPS.get(name))

    def _add_usage(self, step: dict[str, Any]) -> None:
        tokens = step["tokens"] if isinstance(step.get("tokens"), dict) else {}
        cache = tokens["cache"] if isinstance(tokens.get("cache"), dict) else {}
        before = self.usage
        self._dollars += amount(step.get("cost")) or 0
        self.usage = Usage(
            None,
            total(before.input_tokens, tokens.get("input"), cache.get("read"), cache.get("write")),
            total(before.output_tokens, tokens.get("output"), tokens.get("reasoning")),
            self._dollars or None,  # it also gives 0 for a model whose price it does not know
            before.cached_tokens + (count(cache.get("read")) or 0),
        )


class OpenCode(Program):
    reader = OpenCodeReader
    keys = tuple(
        f"{provider}_API_KEY"
        for provider in (
            "OPENCODE ANTHROPIC OPENAI OPENROUTER GEMINI GOOGLE_GENERATIVE_AI AZURE CEREBRAS "
            "DEEPSEEK FIREWORKS GROQ MISTRAL MOONSHOT TOGETHER XAI ZHIPU"
        ).split()
    )

    def arguments(self) -> list[str]:
        titled = ["--title", self.folder.name]  # or it pays a model to write one
        logs = ["--print-logs", "--log-level", "ERROR"]
        return ["run", "--format", "json", *titled, *logs, *self.model_option]

    def prepare(self) -> Needs:
        needs = Needs({_SETTINGS_VARIABLE: json.dumps(self._settings())})
        if self.is_sandboxed:
            needs.writable = self._mirror(needs, "XDG_DATA_HOME", ".local/share", ["auth.json"])
            needs.read_only = [
                *self._mirror(needs, "XDG_CONFIG_HOME", ".config", ["*"]),
                *self._mirror(needs, "XDG_STATE_HOME", ".local/state", ["model.json"]),
            ]
        return needs

    def _mirror(self, needs: Needs, variable: str, default: str, names: list[str]) -> list[Path]:
        """It writes beside its settings as it starts, so it gets folders of its own."""
        users, ours = home_of(variable, default), self.scratch / variable.lower()
        needs.variables[variable] = str(ours)
        if variable != "XDG_STATE_HOME":
            # The commands that it runs look here too, and find what the sandbox lets them.
            link_entries(users, ours, leaving_out=["opencode"])
        return link_entries(users / "opencode", ours / "opencode", only=names)

    def _settings(self) -> dict[str, Any]:
        """Laid over the user's own. By default it may run any command, the check among them."""
        settings: dict[str, Any] = {}
        with suppress(ValueError, TypeError):
            settings |= json.loads(os.environ.get(_SETTINGS_VARIABLE, "{}"))
        if self.is_sandboxed:
            # Nobody is there to ask, and a question that is turned down ends its run.
            settings.setdefault("permission", {"external_directory": "allow"})
        if self.mcp_url:
            headers = (
                {"Authorization": f"Bearer {{env:{TOKEN_VARIABLE}}}"} if self.mcp_token else {}
            )
            server = {"type": "remote", "url": self.mcp_url, "headers": headers, "oauth": False}
            settings["mcp"] = {**settings.get("mcp", {}), MCP_SERVER: server}
        return settings
