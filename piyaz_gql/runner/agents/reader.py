"""What the readers of all programs share: one event at a time in, a readable log and facts out."""

import json
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from piyaz_gql.runner.agents.results import Stop, Usage
from piyaz_gql.runner.names import one_line

_OUTPUT_CHARACTERS = 2_000
_SUBJECTS = ("command", "file_path", "filePath", "path", "pattern", "url", "query", "description")

# The first that matches wins: a service may answer 429 for a lack of credit too.
_CAUSES = {
    Stop.NO_ACCESS: r"credit balance|insufficient[ _](quota|credits|balance|funds)"
    r"|quota exceeded\. check your plan|billing_error|api key (not valid|is missing|expired)"
    r"|(invalid|incorrect) api key|not logged in|sign in again|missing environment variable",
    Stop.CONTEXT_FULL: r"context[ _](window|length)|prompt is too long|input token count",
    Stop.LIMIT: r"(usage|rate)[ _]limit|too many requests|quota|resource.(has.been.)?exhausted"
    r"|overloaded|at capacity|high demand|service unavailable|stream disconnected|fetch failed"
    r"|(unable to|cannot) connect|connection (error|refused|failed)|error sending request",
}


@dataclass(frozen=True)
class Trouble:
    stop: Stop
    message: str
    retry_at: float | None = None


def cause_of(message: str, status: object = None) -> Stop:
    """From what a model's service said as it refused. It is never given the agent's own words."""
    for stop, pattern in _CAUSES.items():
        if re.search(pattern, message, re.IGNORECASE):
            return stop
    if status in (401, 402, 403, 404):
        return Stop.NO_ACCESS
    if status == 413:
        return Stop.CONTEXT_FULL
    is_away = isinstance(status, int) and 500 <= status < 600
    return Stop.LIMIT if status == 429 or is_away else Stop.FAILED


def plain_message(message: str) -> str:
    """Programs pass on a service's error as JSON, which may hold another as a text."""
    start = message.find("{")
    try:
        body, _ = json.JSONDecoder().raw_decode(message, start) if start >= 0 else (None, 0)
    except (ValueError, RecursionError):
        body = None
    match body:
        case {"error": {"message": str(inner)}} | {"message": str(inner)} | {"detail": str(inner)}:
            return plain_message(inner)
    return message.strip()


class Reader(ABC):
    """Reads a program that prints one JSON event on each line."""

    def __init__(self, write: Callable[[str], None], mask: Callable[[str], str] = str) -> None:
        self._write = write
        self._mask = mask
        self.activity: str | None = None
        self.usage = Usage()
        self.last_words = ""
        self.trouble: Trouble | None = None  # the latest, unless the model has answered since
        self.has_answered = False
        self.has_ended = False  # it has printed the event that says how it ended
        self.known_events = 0
        self.unknown_events = 0

    @abstractmethod
    def read_event(self, event: dict[str, Any]) -> bool:
        """Whether it is of a kind that is known."""

    def finish(self, status: int | None, errors: str) -> None:  # noqa: B027
        """For what only its exit status or the end of its standard error tells."""

    def read_line(self, line: str) -> None:
        if not line.lstrip().startswith(("{", "[{")):
            if line.strip():
                self.note(line.rstrip())
            return
        try:
            event = json.loads(line, object_hook=self._masked)
        except (ValueError, RecursionError):
            event = None
        if isinstance(event, dict) and self.read_event(event):
            self.known_events += 1
        else:
            self.unknown_events += 1

    def _masked(self, fields: dict[str, Any]) -> dict[str, Any]:
        """In the line as it was printed, JSON's escapes may have hidden a secret."""
        return {
            key: self._mask(value.encode(errors="replace").decode())
            if isinstance(value, str)
            else value
            for key, value in fields.items()
        }

    def note(self, text: str) -> None:
        self._write(f"{text}\n")

    def answered(self) -> None:
        self.has_answered, self.trouble = True, None

    def says(self, text: str) -> None:
        self.answered()
        if text := text.strip():
            self.last_words, self.activity = text, one_line(text)
            self.note(text)

    def uses(self, tool: str, arguments: object) -> None:
        self.answered()
        given = arguments if isinstance(arguments, dict) else {}
        subject = next((given[key] for key in _SUBJECTS if isinstance(given.get(key), str)), "")
        self.activity = one_line(f"{tool} {subject}")
        self.note(f"> {tool} {subject}".rstrip())

    def gets(self, output: object) -> None:
        """What a tool gave back. The end is kept, where a command says how it went."""
        if isinstance(output, list):
            output = "\n".join(str(part.get("text", "")) for part in output if type(part) is dict)
        if isinstance(output, str) and (text := output.strip()):
            cut = "…" if len(text) > _OUTPUT_CHARACTERS else ""
            self.note(textwrap.indent(cut + text[-_OUTPUT_CHARACTERS:], "    "))

    def fails(self, message: str, status: object = None, stop: Stop | None = None) -> None:
        text = " ".join(plain_message(message).split())
        if not self.trouble or self.trouble.message != text:
            self.note(f"! {text}")
        self.trouble = Trouble(stop or cause_of(message, status), text)
