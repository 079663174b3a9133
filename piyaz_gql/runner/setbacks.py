"""The ways in which work on one task stops short. A `Failure` stops the whole run instead."""

import textwrap

from piyaz_gql.client import Failure


class FailedAttempt(Exception):
    """The agent gave nothing that can be used. The text tells the next one why."""


class AgentBroke(FailedAttempt):
    """It did not work at all, which may have nothing to do with the task."""

    def __init__(self, text: str, timed_out: bool = False) -> None:
        super().__init__(text)
        self.timed_out = timed_out


class NoAgentNow(Exception):
    """A limit or a cap keeps the agent from going on. It costs no attempt."""


class CannotLand(Exception):
    """The work conflicts, is refused by the gate or fails the check. The text says where."""


class NeedsPerson(Exception):
    """No agent can mend it. The text is the question to ask."""


class Obstacle(Exception):
    """It is no agent's fault, so it costs no attempt and leaves no handover note."""


class TurnedStale(Exception):
    """What the task builds on changed while it was being worked on."""


class Interrupted(Exception):
    """The run is stopping, the claim was lost, or a person has a message for the agent."""


class BrokenCheck(Failure):
    """No work can pass it, so the run stops, and the tasks get their attempts back."""

    def __init__(self, message: str, refs: list[str]) -> None:
        super().__init__(message)
        self.refs = refs


def declined(why: Exception) -> NeedsPerson:
    opening, _, said = str(why).partition("\n\n")
    return NeedsPerson(
        f"What should be done about the push that was declined?\n\n{opening}\n\n"
        f"{textwrap.indent(said, '    ')}\n\nThe work is kept on its branch."
    )
