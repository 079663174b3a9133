"""What a tool is: typed parameters in, compact text out."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import Refusal, camel, quoted, refusal, user_error
from piyaz_gql.operations.services import Call

Request = TypeVar("Request")

_CASELESS = frozenset({"status", "priority", "edge_type", "depth", "state", "kind"})


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: type  # a TypedDict, with the names of `model.inputs`
    run: Callable[[Call, Any], Awaitable[str]]
    explanations: Mapping[str, str]
    read_only: bool = False

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.parameters)

    @cached_property
    def schema(self) -> dict[str, Any]:
        """As few bytes as say it all, since an agent pays for them on every turn."""
        full = self._adapter.json_schema()
        schema = _compact(full, full.get("$defs", {}))
        for name, explanation in self.explanations.items():
            schema["properties"][name]["description"] = explanation
        return schema

    def read(self, arguments: Mapping[str, Any]) -> Any:
        try:
            return self._adapter.validate_python(_as_inputs(arguments, self.schema))
        except ValidationError as error:
            problems = (
                user_error(ErrorCode.INVALID_INPUT, _lowered(item) + ".", item["loc"])
                for item in error.errors()
            )
            raise Refusal(*problems) from None


def _lowered(item: Mapping[str, Any]) -> str:
    return str(item["msg"]).lower().capitalize() if item["type"] == "enum" else str(item["msg"])


def _compact(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        return _compact(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:  # always "or null", which is what leaving it out nearly always means
        return _compact(schema["anyOf"][0], definitions)
    if "enum" in schema:
        return {"type": "string", "enum": [value.lower() for value in schema["enum"]]}
    compact = {key: schema[key] for key in ("type",) if key in schema}
    if "items" in schema:
        compact["items"] = _compact(schema["items"], definitions)
    if "properties" in schema:
        properties = schema["properties"].items()
        compact["properties"] = {camel(k): _compact(v, definitions) for k, v in properties}
    if "required" in schema:
        compact["required"] = [camel(name) for name in schema["required"]]
    return compact


def _as_inputs(value: Any, schema: Mapping[str, Any], name: str = "") -> Any:
    """From a tool's spelling to that of `model.inputs`. A misspelt key is never passed over."""
    if isinstance(value, list) and "items" in schema:
        return [_as_inputs(item, schema["items"], name) for item in value]
    if isinstance(value, dict) and (known := schema.get("properties")):
        if unknown := value.keys() - known.keys():
            message = f"There is no parameter {quoted(min(unknown))} here: {', '.join(known)}."
            raise refusal(ErrorCode.INVALID_INPUT, message)
        return {
            _snake(key): _as_inputs(item, known[key], _snake(key)) for key, item in value.items()
        }
    if isinstance(value, str) and "enum" in schema:
        return value.upper() if name in _CASELESS else value.lower()
    return value


def _snake(name: str) -> str:
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name)


def only(given: Mapping[str, Any], request_type: type[Request], *also: str) -> Request:
    """The parameters as one action's request. One that it would not use is refused, not lost."""
    fields: Any = request_type
    action = given.get("action", "")
    given = {k: v for k, v in given.items() if k != "action" and k not in also}
    if missing := [name for name in fields.__required_keys__ if given.get(name) is None]:
        message = f"{action} needs {', '.join(map(camel, sorted(missing)))}."
        raise refusal(ErrorCode.INVALID_INPUT, message)
    known = fields.__required_keys__ | fields.__optional_keys__
    if unused := [name for name, value in given.items() if name not in known and value is not None]:
        message = f"{action} does not take {', '.join(map(camel, unused))}."
        raise refusal(ErrorCode.INVALID_INPUT, message)
    return {name: value for name, value in given.items() if name in known}  # type: ignore[return-value]


def need(given: Mapping[str, Any], name: str) -> str:
    if not (value := given.get(name)):
        raise refusal(ErrorCode.INVALID_INPUT, f"This needs {camel(name)}.")
    return str(value)
