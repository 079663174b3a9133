"""What a tool is: some actions, each with typed parameters in and an `Answer` out."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_type_hints

from piyaz_gql.mcp_tools.answers import Answer
from piyaz_gql.mcp_tools.parameters import (
    Schema,
    as_inputs,
    as_offered,
    schema_of,
    snake,
    validated,
)
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import camel, quoted, refusal
from piyaz_gql.model.list_sizes import check_list_sizes
from piyaz_gql.operations.projects.projects import get_project
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks.task_lists import get_task

# Its `request` is annotated with a TypedDict, which names all that the action takes.
Action = Callable[[Call, Any], Awaitable[Answer]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    actions: Mapping[str, Action]
    explanations: Mapping[str, str] = field(default_factory=dict)
    selector: str | None = "action"  # the parameter that names the action, if there are several
    read_only: bool = False
    destructive: bool = False
    offered_as: Mapping[str, Schema] = field(default_factory=dict)  # what an action reads itself
    limited_as: tuple[type, ...] = ()  # the inputs whose limits hold for that

    @cached_property
    def _shapes(self) -> dict[str, Any]:
        return {name: get_type_hints(run)["request"] for name, run in self.actions.items()}

    @cached_property
    def _schema(self) -> Schema:
        schemas = [schema_of(shape) for shape in self._shapes.values()]
        if not self.selector:
            return schemas[0]
        properties = {self.selector: {"type": "string", "enum": list(self.actions)}}
        for schema in schemas:
            properties |= schema["properties"]
        return {"type": "object", "properties": properties, "required": [self.selector]}

    @cached_property
    def offered_schema(self) -> Schema:
        schema = as_offered(self._schema)
        schema["properties"] |= {name: as_offered(it) for name, it in self.offered_as.items()}
        for name, explanation in self.explanations.items():
            schema["properties"][name]["description"] = explanation
        return schema

    async def run(self, call: Call, arguments: dict[str, Any]) -> Answer:
        """A parameter that the action would not use is refused, and not lost."""
        for shape in (*self._shapes.values(), *self.limited_as):
            check_list_sizes(shape, arguments)
        given = as_inputs(arguments, self._schema)
        name = given.pop(self.selector, None) if self.selector else next(iter(self.actions))
        if name is None:
            raise _invalid(f"This needs {self.selector}: {', '.join(self.actions)}.")
        shape = self._shapes[name]
        known = set(map(snake, schema_of(shape)["properties"]))
        if missing := sorted(shape.__required_keys__ - given.keys()):
            subject = name if self.selector == "action" else "This"
            raise _invalid(f"{subject} needs {', '.join(map(camel, missing))}.")
        # Beside a task, its project may be named to be sure.
        is_beside_task = {"project_id", "task_id"} <= given.keys() and "task_id" in known
        unused = [key for key in given if key not in known and given[key] != ""]
        if unused := [key for key in unused if not (key == "project_id" and is_beside_task)]:
            takes = ", ".join(schema_of(shape)["properties"])
            raise _invalid(f"{name} does not take {', '.join(map(camel, unused))}, only {takes}.")
        request = validated(shape, given)
        if is_beside_task:
            await _check_project(call, request["task_id"], str(given["project_id"]))
        return await self.actions[name](call, request)


async def _check_project(call: Call, task_key: str, project_key: str) -> None:
    identifier, _, number = task_key.upper().partition("-")
    if identifier == project_key.upper() and number.isdigit():
        return
    task = await get_task(call, task_key, ("ref",))
    if (await get_project(call, project_key)).id != task.project_id:
        raise _invalid(f"{task.ref} is not in project {quoted(project_key)}.")


def _invalid(message: str) -> Exception:
    return refusal(ErrorCode.INVALID_INPUT, message)
