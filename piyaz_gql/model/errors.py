"""The failures that callers are told about. Anything else is a bug, and is masked."""

from collections.abc import Sequence
from dataclasses import dataclass

from piyaz_gql.model.enums import ErrorCode

Path = Sequence[str | int]


@dataclass(frozen=True)
class UserError:
    code: ErrorCode
    message: str
    field: list[str] | None = None
    cycle: list[str] | None = None


def user_error(
    code: ErrorCode, message: str, at: Path = (), cycle: list[str] | None = None
) -> UserError:
    return UserError(code, message, [camel(str(part)) for part in at] or None, cycle)


def camel(name: str) -> str:
    """A field's name as callers spell it."""
    head, *rest = name.split("_")
    return head + "".join(word.capitalize() for word in rest)


def quoted(text: str) -> str:
    """Users' text inside a message: short, and with control characters spelt out."""
    return repr(text if len(text) <= 80 else text[:80] + "…")


class ExpectedError(Exception):
    """Its code and message are safe to show to the caller."""

    code: str


class Refusal(ExpectedError):
    """The request was understood and turned down. Nothing was written."""

    def __init__(self, *errors: UserError) -> None:
        super().__init__(" ".join(error.message for error in errors))
        self.errors = list(errors)
        self.code = errors[0].code


def refusal(code: ErrorCode, message: str, at: Path = ()) -> Refusal:
    return Refusal(user_error(code, message, at))


def not_found(noun: str, key: str, at: Path = ()) -> Refusal:
    return refusal(ErrorCode.NOT_FOUND, f"There is no {noun} {quoted(key)}.", at)


class Unavailable(ExpectedError):
    """The database is away. A write that ends this way may or may not have happened."""

    code = "UNAVAILABLE"


class Unauthenticated(ExpectedError):
    code = "UNAUTHENTICATED"


class StartupError(Exception):
    """Why the server cannot start, in one sentence for whoever started it."""
