"""A tool's parameters: their schema, and reading them as real clients send them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import orjson
from pydantic import TypeAdapter, ValidationError

from piyaz_gql.model import limits
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Path, Refusal, camel, quoted, refusal, user_error
from piyaz_gql.model.times import from_iso

Schema = dict[str, Any]

# These overrule a refusal, or vouch for what only a runner or a plan file knows.
WITHHELD = frozenset({"force", "landed_commit", "plan_key"})
_TIMES = frozenset({"not_before"})  # milliseconds in `model.inputs`

_TOO_LARGE = f"A number must be from -{limits.LARGEST_INT:,} to {limits.LARGEST_INT:,}."


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


@cache
def schema_of(shape: type) -> Schema:
    """Of a TypedDict, in as few bytes as say it all, since an agent pays for them on every turn."""
    full = _adapter(shape).json_schema()
    return _compact(full, full.get("$defs", {}))


def _compact(schema: Schema, definitions: Schema) -> Schema:
    if "$ref" in schema:
        return _compact(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:  # always "or null", which is what leaving it out nearly always means
        return _compact(schema["anyOf"][0], definitions)
    compact: Schema = {key: schema[key] for key in ("type", "enum") if key in schema}
    if "items" in schema:
        compact["items"] = _compact(schema["items"], definitions)
    if "properties" in schema:
        compact["properties"] = {
            camel(name): {"type": "string"} if name in _TIMES else _compact(part, definitions)
            for name, part in schema["properties"].items()
            if name not in WITHHELD
        }
    if "required" in schema:
        compact["required"] = [camel(name) for name in schema["required"]]
    return compact


def as_offered(schema: Schema) -> Schema:
    """With the values of the model's enums in lower case."""
    offered = dict(schema)
    if "enum" in schema:
        offered["enum"] = [_offered(value) for value in schema["enum"]]
    if "items" in schema:
        offered["items"] = as_offered(schema["items"])
    if "properties" in schema:
        offered["properties"] = {k: as_offered(v) for k, v in schema["properties"].items()}
    return offered


def _offered(value: str) -> str:
    return value.lower() if value.isupper() else value


def as_inputs(value: Any, schema: Schema, at: Path = ()) -> Any:
    """From a client's spelling to that of `model.inputs`. A misspelt key is never passed over."""
    if isinstance(value, str) and schema["type"] in ("array", "object"):
        with suppress(orjson.JSONDecodeError):  # validation then says what it should be
            value = parsed if isinstance(parsed := orjson.loads(value), list | dict) else value
    if isinstance(value, list) and "items" in schema:
        return [as_inputs(item, schema["items"], (*at, n)) for n, item in enumerate(value)]
    if isinstance(value, dict) and (known := schema.get("properties")):
        if unknown := value.keys() - known.keys():
            message = f"There is no parameter {quoted(min(unknown))} here: {', '.join(known)}."
            raise refusal(ErrorCode.INVALID_INPUT, message, at)
        return {
            snake(key): as_inputs(item, known[key], (*at, key))
            for key, item in value.items()
            if not _is_unused(key, item, known[key])
        }
    if at and snake(str(at[-1])) in _TIMES:
        return from_iso(str(value))
    if "enum" in schema:
        for choice in schema["enum"]:
            if isinstance(value, str) and value.lower() == choice.lower():
                return choice
        choices = ", ".join(map(_offered, schema["enum"]))
        raise refusal(ErrorCode.INVALID_INPUT, f"It must be one of {choices}.", at)
    return value


def _is_unused(name: str, value: object, schema: Schema) -> bool:
    """Clients fill what they do not use with null, or with "" where that can mean nothing else."""
    is_text = schema["type"] == "string" and "enum" not in schema
    return value is None or (
        value == "" and (not is_text or name.endswith(("after", "Before", "Id", "Key", "Token")))
    )


def snake(name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name)


def validated(shape: type, given: Mapping[str, Any]) -> Any:
    try:
        request = _adapter(shape).validate_python(given)
    except ValidationError as error:
        problems = [(item["msg"] + ".", item["loc"]) for item in error.errors()]
    else:
        if not (problems := [(_TOO_LARGE, at) for at in _huge_numbers(request)]):
            return request
    raise Refusal(*(user_error(ErrorCode.INVALID_INPUT, *problem) for problem in problems))


def _huge_numbers(value: Any, at: tuple[str | int, ...] = ()) -> Iterator[tuple[str | int, ...]]:
    """JSON's numbers have no bounds, but GraphQL's have, and the operations count on that."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in _TIMES:
                yield from _huge_numbers(item, (*at, key))
    elif isinstance(value, int | float) and not abs(value) <= limits.LARGEST_INT:
        yield at
