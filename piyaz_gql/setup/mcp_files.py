"""Registers our MCP server in the file that an agent's program reads in the repository."""

import json
import tomllib
from pathlib import Path
from typing import Any

from piyaz_gql.setup.edits import Edit, LeftAlone, appended, content_of

_NAME = "piyaz"


def mcp_edit(top: Path, program: str, command: list[str]) -> Edit | None:
    """The command finds the owner's token by itself, so the file holds none."""
    server: dict[str, Any] = {"command": command[0], "args": command[1:]}
    others: dict[str, Any] = {}
    if program == "codex":
        name, table = ".codex/config.toml", "mcp_servers"
    elif program == "opencode":
        name = "opencode.jsonc" if (top / "opencode.jsonc").exists() else "opencode.json"
        table, server = "mcp", {"type": "local", "command": command}
    elif program == "gemini":
        name, table = ".gemini/settings.json", "mcpServers"
        others = {"context": {"fileName": ["GEMINI.md", "AGENTS.md"]}}  # by default, only the first
    else:
        name, table = ".mcp.json", "mcpServers"
    content = content_of(top, name)
    try:
        if name.endswith(".toml"):
            changed = _with_toml_table(content, table, server)
        else:
            changed = _with_json_entry(content, table, server, others)
    except (ValueError, TypeError, AttributeError):
        raise LeftAlone(
            f"{name} has comments or a form that could be lost, so it is left alone. "
            f'Add "{_NAME}" to its {table} yourself: {json.dumps(server)}'
        ) from None
    return Edit(top / name, changed, f"register the MCP server in {name}") if changed else None


def _with_json_entry(
    content: bytes, table: str, server: dict[str, Any], others: dict[str, Any]
) -> bytes | None:
    settings = json.loads(content.strip() or "{}")
    if _NAME in settings.setdefault(table, {}):
        return None
    settings[table][_NAME] = server
    settings |= {key: value for key, value in others.items() if key not in settings}
    return f"{json.dumps(settings, indent=2, ensure_ascii=False)}\n".encode()


def _with_toml_table(content: bytes, table: str, server: dict[str, Any]) -> bytes | None:
    if _NAME in tomllib.loads(content.decode("utf-8-sig")).get(table, {}):
        return None
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in server.items()]
    changed = appended(content, f"[{table}.{_NAME}]\n{''.join(lines)}")
    tomllib.loads(changed.decode("utf-8-sig"))  # an inline table cannot be added to
    return changed
