"""How a call or a command fails: one message, and an exit code that scripts can act on."""

import json
from enum import IntEnum
from typing import Any


class ExitCode(IntEnum):
    FAILED = 1
    USAGE = 2
    UNAVAILABLE = 3
    DENIED = 4
    NEEDS_PERSON = 5
    NOTHING_YET = 6
    ALL_FINISHED = 7
    CLOSED_PIPE = 141  # what a shell reports for SIGPIPE


_EXIT_CODES = {"UNAUTHENTICATED": ExitCode.DENIED, "FORBIDDEN": ExitCode.DENIED}
_ADVICE = {"UNAUTHENTICATED": " Give a valid one with --token or PIYAZ_GQL_TOKEN."}


class Failure(Exception):
    def __init__(self, message: str, exit_code: ExitCode = ExitCode.FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class Refused(Failure):
    """The server turned the request down, so sending it again would not help."""

    def __init__(self, errors: list[dict[str, Any]], payload: dict[str, Any] | None = None) -> None:
        self.errors, self.code, self.payload = errors, _code(errors), payload or {}
        message = _messages(errors) + _ADVICE.get(self.code, "")
        super().__init__(message, _EXIT_CODES.get(self.code, ExitCode.FAILED))


class Unavailable(Failure):
    """The server or its database is away. A write that ends this way may have happened."""

    def __init__(self, message: str) -> None:
        super().__init__(message, ExitCode.UNAVAILABLE)


class NoServer(Unavailable):
    def __init__(self, url: str) -> None:
        super().__init__(
            f"No server answers at {url}. Start one with `piyaz-gql serve --detach`, "
            "or name another with --url or PIYAZ_GQL_URL."
        )


def refused(errors: list[dict[str, Any]]) -> Failure:
    """From GraphQL errors, or from the userErrors of a mutation."""
    return Unavailable(_messages(errors)) if _code(errors) == "UNAVAILABLE" else Refused(errors)


def bad_response(url: str, status: int, body: bytes) -> Failure:
    try:
        return refused(json.loads(body)["errors"])
    except (ValueError, LookupError, TypeError, AttributeError):
        message = f"{url} answered with status {status}, and not as piyaz-gql does; check --url."
        from_gateway = status in (502, 503, 504)
        return Unavailable(message) if from_gateway else Failure(message)


def broke_off(url: str) -> Failure:
    return Unavailable(f"The connection to {url} broke off. A write may or may not have happened.")


def file_failure(action: str, path: object, error: OSError) -> Failure:
    return Failure(f"Cannot {action} {path}: {error.strerror}.")


def _code(errors: list[dict[str, Any]]) -> str:
    return str(errors[0].get("code") or errors[0].get("extensions", {}).get("code", ""))


def _messages(errors: list[dict[str, Any]]) -> str:
    return "\n".join(error["message"] for error in errors)
