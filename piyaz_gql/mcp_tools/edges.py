"""piyaz_edge."""

from piyaz_gql.mcp_tools import answers, items
from piyaz_gql.mcp_tools.answers import Answer
from piyaz_gql.mcp_tools.tool import Tool
from piyaz_gql.model import inputs
from piyaz_gql.model.results import EdgeResult
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.services import Call


async def _create_edge(call: Call, request: inputs.EdgeCreate) -> Answer:
    return await _of_edge(call, "Created", await edges.create_edge(call, request))


async def _update_edge(call: Call, request: inputs.EdgeUpdate) -> Answer:
    return await _of_edge(call, "Updated", await edges.update_edge(call, request))


async def _remove_edge(call: Call, request: inputs.EdgeRemove) -> Answer:
    return await _of_edge(call, "Removed", await edges.remove_edge(call, request))


async def _of_edge(call: Call, verb: str, result: EdgeResult) -> Answer:
    line, data = items.edge(result.edge) if result.edge else (answers.GONE, None)
    return await answers.of_write(call, result, f"{verb}: {line}", edge=data)


EDGE = Tool(
    "piyaz_edge",
    "Create, update or remove an edge. If removing the target makes the source impossible, it "
    "is depends_on; if only harder, relates_to. The note briefs whoever starts the source: "
    'say what it gets from the target ("Reads the users table it creates"); "needed" or '
    '"related" is refused, as are rings and duplicates. update takes edgeId; remove takes '
    "edgeId, or source, target and type.",
    {"create": _create_edge, "update": _update_edge, "remove": _remove_edge},
    {"sourceTaskId": "The dependent: UUID or ref.", "targetTaskId": "The prerequisite."},
    destructive=True,
)
