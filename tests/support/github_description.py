"""GitHub's OpenAPI description, from npm. It holds the stand-in's requests and replies to it."""

import json
import re
import subprocess
import tarfile
from functools import cache

from filelock import FileLock
from jsonschema import Draft4Validator

from piyaz_gql.settings import Settings

_PACKAGE = "@octokit/openapi@24.0.0"
_FILLERS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}


@cache
def _description():
    folder = Settings().cache_dir / "tests"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"github-openapi-{_PACKAGE.rpartition('@')[2]}.json"
    with FileLock(folder / "lock"):
        if not path.exists():
            name = subprocess.check_output(["npm", "pack", "-s", _PACKAGE], cwd=folder, text=True)
            with tarfile.open(packed := folder / name.strip()) as archive:
                path.write_bytes(
                    archive.extractfile("package/generated/api.github.com.json").read()
                )
            packed.unlink()
    return json.loads(path.read_bytes(), object_hook=_as_json_schema)


def _as_json_schema(node):
    if node.get("nullable") is True:
        if isinstance(node.get("type"), str):
            node["type"] = [node["type"], "null"]
        if "enum" in node:
            node["enum"] = [*node["enum"], None]
    return node


def _resolved(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = _description()["components"][kind][name]
    return node


def _validate(value, schema):
    Draft4Validator({"allOf": [schema], "components": _description()["components"]}).validate(value)


def _completed(value, schema):
    """With a filler for each required field that is left out. An unknown field is an error."""
    schema = _resolved(schema)
    if isinstance(value, list):
        return [_completed(item, schema["items"]) for item in value]
    if not isinstance(value, dict) or "properties" not in schema:
        return value
    fields = schema["properties"]
    missing = {name: _filler(fields[name]) for name in schema.get("required", ())}
    return {name: _completed(it, fields[name]) for name, it in (missing | value).items()}


def _filler(schema):
    schema = _resolved(schema)
    if schema.get("nullable"):
        return None
    return schema["enum"][0] if "enum" in schema else _FILLERS.get(schema.get("type"), {})


class Operation:
    def __init__(self, method, path):
        paths = _description()["paths"]
        fitting = [it for it in paths if re.fullmatch(re.sub(r"{\w+}", "[^/]+", it), path)]
        self._operation = paths[min(fitting, key=lambda it: it.count("{"))][method.lower()]

    def check_request(self, query, body):
        known = {it["name"]: it for it in map(_resolved, self._operation.get("parameters", ()))}
        for name, value in query.items():
            schema = known[name]["schema"]
            _validate(int(value) if schema.get("type") == "integer" else value, schema)
        if body is not None:
            schema = self._operation["requestBody"]["content"]["application/json"]["schema"]
            assert body.keys() <= schema["properties"].keys()
            _validate(body, schema)

    def reply(self, status, value):
        response = _resolved(self._operation["responses"][str(status)])
        schema = response["content"]["application/json"]["schema"]
        _validate(value := _completed(value, schema), schema)
        return value
