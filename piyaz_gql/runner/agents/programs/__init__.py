"""The ready-made agents. Each module says how to start one, and how to read what it prints."""

from piyaz_gql.runner.agents.programs.claude import Claude
from piyaz_gql.runner.agents.programs.codex import Codex
from piyaz_gql.runner.agents.programs.gemini import Gemini
from piyaz_gql.runner.agents.programs.opencode import OpenCode
from piyaz_gql.runner.agents.programs.program import Program

READY_MADE: dict[str, type[Program]] = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": OpenCode,
}
