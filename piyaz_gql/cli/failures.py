"""How a command fails: one message, and an exit code that scripts can act on."""

import json
from enum import IntEnum
from typing import Any


class ExitCode(IntEnum):
    FAILED = 1
    USAGE = 2
    UNAVAILABLE = 3
    DENIED = 4
    CLOSED_PIPE = 141  # what a shell reports for SIGPIPE


_EXIT_CODES = {
    "UNAVAILABLE": ExitCode.UNAVAILABLE,
    "UNAUTHENTICATED": ExitCode.DENIED,
    "FORBIDDEN": ExitCode.DENIED,
}
_ADVICE = {"UNAUTHENTICATED": " Give a valid one with --token or PIYAZ_GQL_TOKEN."}


class Failure(Exception):
    def __init__(self, message: str, exit_code: ExitCode = ExitCode.FAILED) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def refused(errors: list[dict[str, Any]]) -> Failure:
    """From GraphQL errors, or from the userErrors of a mutation."""
    first = errors[0]
    code = first.get("code") or first.get("extensions", {}).get("code", "")
    message = "\n".join(error["message"] for error in errors) + _ADVICE.get(code, "")
    return Failure(message, _EXIT_CODES.get(code, ExitCode.FAILED))


def bad_response(url: str, status: int, body: bytes) -> Failure:
    try:
        return refused(json.loads(body)["errors"])
    except (ValueError, LookupError, TypeError, AttributeError):
        message = f"{url} answered with status {status}, and not as piyaz-gql does; check --url."
        from_gateway = status in (502, 503, 504)
        return Failure(message, ExitCode.UNAVAILABLE if from_gateway else ExitCode.FAILED)


def no_server(url: str) -> Failure:
    return Failure(
        f"No server answers at {url}. Start one with `piyaz-gql serve`, "
        "or name another with --url or PIYAZ_GQL_URL.",
        ExitCode.UNAVAILABLE,
    )


def broke_off(url: str) -> Failure:
    return Failure(
        f"The connection to {url} broke off. A write may or may not have happened.",
        ExitCode.UNAVAILABLE,
    )


def file_failure(action: str, path: object, error: OSError) -> Failure:
    return Failure(f"Cannot {action} {path}: {error.strerror}.")
