"""Bytes to JSON values, with every failure told by its line."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import orjson

from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, refusal

_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>", "|||||||")
CONFLICT = "a merge conflict marker. Resolve the conflict and try again"
NOT_UTF8 = "the file is not UTF-8. Save it as UTF-8 and try again"


def bad_line(line: int, cause: str) -> Refusal:
    return refusal(ErrorCode.INVALID_INPUT, f"Line {line}: {cause.rstrip('.')}.")


def json_lines(
    path: Path, parse: Callable[[str], Any] = orjson.loads
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object. The default parser refuses NaN and lone surrogates."""
    for line, text in text_lines(path):
        try:
            value = parse(text)
        except json.JSONDecodeError as error:
            raise not_json(error, line) from None
        if not isinstance(value, dict):
            raise bad_line(line, "each line must hold one JSON object")
        yield line, value


def json_document(path: Path) -> Any:
    """The whole file as one value, with its numbers as spelt."""
    try:
        return parse_as_spelt(whole_text(path))
    except json.JSONDecodeError as error:
        raise not_json(error, 1) from None


def whole_text(path: Path) -> str:
    return _decode(path.read_bytes(), 1)


def text_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Split as bytes, since `str` would also split at U+2028."""
    with path.open("rb") as file:
        for line, raw in enumerate((raw for chunk in file for raw in chunk.splitlines()), 1):
            if text := _decode(raw, line).rstrip():
                yield line, text


def parse_as_spelt(text: str) -> Any:
    """Numbers stay text, so that the id 31.10 is not 31.1 and none is too large."""
    try:
        return _AS_SPELT.decode(text)
    except RecursionError:
        cause = "Nested too deeply"
    except FloatingPointError as constant:
        cause = f"{constant} is not a JSON number"
    raise json.JSONDecodeError(cause, text, _fault_position(text))


def not_json(error: json.JSONDecodeError, first_line: int) -> Refusal:
    """`first_line` is where the parsed text starts in the file."""
    line = first_line + error.lineno - 1
    if error.doc.startswith(_CONFLICT_MARKERS, error.pos - error.colno + 1):
        return bad_line(line, CONFLICT)
    if "\0" in error.doc[:2]:  # UTF-16 with no byte order mark decodes, as ASCII between NULs
        return bad_line(line, NOT_UTF8)
    cause = error.msg.removesuffix(" at")
    return bad_line(line, f"not valid JSON, or cut off ({cause} at column {error.colno})")


def _decode(raw: bytes, first_line: int) -> str:
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise bad_line(first_line + error.object.count(b"\n", 0, error.start), NOT_UTF8) from None


def _fault_position(text: str) -> int:
    """The standard parser does not say where NaN or deep nesting is, and orjson does."""
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError as error:
        return error.pos
    return 0


def _refuse_constant(name: str) -> NoReturn:
    raise FloatingPointError(name)


_AS_SPELT = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=_refuse_constant)
