"""The ways in which work on one task stops short. A `Failure` stops the whole run instead."""


class FailedAttempt(Exception):
    """The agent gave nothing that can be used. The text tells the next one why."""


class CannotLand(Exception):
    """The work conflicts with the target or fails the check. The text says where."""


class TurnedStale(Exception):
    """What the task builds on changed while it was being worked on."""


class Interrupted(Exception):
    """The run is stopping, or the claim was lost."""
