"""Tells secrets from other settings, and masks them in what commands print."""

import io
import json
import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from dotenv.parser import parse_stream

MASK = b"[masked]"
_SHORTEST = 6  # masking less would garble a log, and hide little
_LARGEST_FILE_BYTES = 2**16  # a larger one is data, not settings
_SECRET_NAME = re.compile(
    r"secret|passw(or)?d|passphrase|credential|api_?key|token(?!s|izer)|authorization"
    r"|(?<![a-z])(auth|cookie|dsn|jwt|keys?|pass|pat|tokens|webhook)(?![a-z])"
    r"|_pwd$|connection_?string|extraheader|custom_headers|extraheader|otlp_headers|^(bw|op)_session",
    re.IGNORECASE,
)
_USER_IN_URL = re.compile(r"(?<=://)(?!git@)([^/\s@]+)@")
_SETTING_NAME = re.compile(r"""(?<![\w.-])([\w.-]+)["']?(?:\s*=|:\s|>|(?<=") +["'])""")
_COMMONPLACE = re.compile(
    r"development|production|staging|testing|default|enabled|disabled|localhost|postgres"
    r"|127\.0\.0\.1|0\.0\.0\.0|(http://)?localhost:\d+/?",
    re.IGNORECASE,
)


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def without_passwords(text: str) -> str:
    """Of the addresses in it."""
    return _USER_IN_URL.sub("", text)


def without_credentials(settings: str) -> str:
    kept = [
        line
        for line in settings.splitlines(keepends=True)
        if not any(map(is_secret_name, _SETTING_NAME.findall(line)))
    ]
    return without_passwords("".join(kept))


def secrets_among(variables: Mapping[str, str]) -> Iterator[str]:
    for name, value in variables.items():
        is_path = os.path.isabs(value) and os.path.exists(value)
        if is_secret_name(name) and not is_path:
            yield value
        yield from _passwords_in(value)


def secrets_in(path: Path) -> list[str]:
    """The values in a file of settings: JSON, `NAME=value`, `name: value`, or just lines."""
    with path.open("rb") as file:
        data = file.read(_LARGEST_FILE_BYTES + 1)
    if len(data) > _LARGEST_FILE_BYTES or b"\0" in data:
        return []
    values = list(_values_in(data.decode("utf-8-sig", errors="surrogateescape")))
    return [*values, *(password for value in values for password in _passwords_in(value))]


def _values_in(text: str) -> Iterator[str]:
    with suppress(ValueError, RecursionError):
        yield from _strings_in(json.loads(text))
        return
    for binding in parse_stream(io.StringIO(text, newline=None)):
        line = binding.original.string.strip()
        if binding.value and binding.value.strip("="):
            yield binding.value
        elif binding.error or (binding.key and not is_secret_name(binding.key)):
            # The line of a key in base64 reads as a name, with or without "=" at its end.
            value = line.partition(": ")[2] or line
            if not re.fullmatch(r"[A-Z_]+=.{0,2}|[\w-]+:|\[.*\]", value):
                yield value.strip("\"' ")


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(inner)


def _passwords_in(text: str) -> list[str]:
    return [user.partition(":")[2] or user for user in _USER_IN_URL.findall(text)]


class Mask:
    """Knows a secret whole, by each of its lines, and as JSON writes it."""

    def __init__(self, secrets: Iterable[str]) -> None:
        forms = {
            form.strip()
            for secret in secrets
            for form in (secret, *secret.splitlines(), json.dumps(secret)[1:-1])
        }
        self._forms = sorted(
            os.fsencode(form)
            for form in forms
            if len(form) >= _SHORTEST and not _COMMONPLACE.fullmatch(form)
        )
        self._longest = max(map(len, self._forms), default=0)
        # In reverse, a secret comes before any other that is its beginning.
        self._pattern = re.compile(b"|".join(map(re.escape, reversed(self._forms))) or b"(?!)")

    def apply(self, data: bytes) -> bytes:
        return self._pattern.sub(MASK, data) if self._forms else data

    def split(self, data: bytes) -> tuple[bytes, bytes]:
        """What can be handed on, masked, and an end that may prove to begin a secret."""
        starts = range(max(len(data) - self._longest + 1, 0), len(data))
        cut = next((start for start in starts if self._begins_one(data[start:])), len(data))
        if cut < len(data):
            cut = min([cut, *(m.start() for m in self._pattern.finditer(data) if m.end() > cut)])
        return self.apply(data[:cut]), data[cut:]

    def _begins_one(self, end: bytes) -> bool:
        after = bisect_right(self._forms, end)
        return after < len(self._forms) and self._forms[after].startswith(end)
