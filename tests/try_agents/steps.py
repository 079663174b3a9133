"""What the scripted model does in answer to one request."""

from dataclasses import dataclass, field


@dataclass
class Write:
    path: str
    text: str


@dataclass
class Shell:
    command: str


@dataclass
class CallMcp:
    tool: str
    arguments: dict = field(default_factory=dict)


@dataclass
class Say:
    text: str


@dataclass
class Refuse:
    why: str  # limit, key, credit or context
