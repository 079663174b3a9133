"""Where a run says what it is doing."""

from typing import Protocol

from piyaz_gql.client import Json


class Screen(Protocol):
    """Called from any thread."""

    def step(self, ref: str, title: str, step: str) -> None: ...

    def ended(self, ref: str, outcome: str) -> None: ...

    def progress(self, counts: Json) -> None: ...

    def say(self, text: str) -> None: ...
