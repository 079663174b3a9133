"""schema.graphql is what is served, and nothing that was ever released is taken from it."""

import json
from pathlib import Path

import pytest
from graphql import (
    build_client_schema,
    build_schema,
    find_breaking_changes,
    get_introspection_query,
    lexicographic_sort_schema,
    print_schema,
)

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"


@pytest.fixture(scope="module")
def introspection(api):
    return api.query(get_introspection_query())


def canonical(schema):
    types = lexicographic_sort_schema(schema).type_map
    return print_schema(type(schema)(query=types["Query"], types=types.values()))


def test_the_committed_schema_is_the_served_one(introspection):
    committed = build_schema((ROOT / "schema.graphql").read_text())
    assert canonical(committed) == canonical(build_client_schema(introspection)), (
        "Run scripts/write-schema"
    )


@pytest.mark.parametrize(
    "released", sorted(FIXTURES.glob("schema-*.graphql")), ids=lambda p: p.name
)
def test_no_released_schema_is_broken(introspection, released):
    old, new = build_schema(released.read_text()), build_client_schema(introspection)
    assert find_breaking_changes(old, new) == []


@pytest.mark.parametrize("released", sorted(FIXTURES.glob("tools-*.json")), ids=lambda p: p.name)
def test_no_released_tool_is_broken(api, released):
    def still_takes(old, new):
        assert new["type"] == old["type"]
        assert set(old.get("enum", ())) <= set(new.get("enum", ()))
        assert set(new.get("required", ())) <= set(old.get("required", ()))
        for name, part in old.get("properties", {}).items():
            still_takes(part, new["properties"][name])
        if "items" in old:
            still_takes(old["items"], new["items"])

    served = {tool["name"]: tool["inputSchema"] for tool in api.tools()}
    for name, schema in json.loads(released.read_text()).items():
        still_takes(schema, served[name])


def test_everything_has_a_description(introspection):
    lacking = []
    for kind in introspection["__schema"]["types"]:
        members = [
            *(kind["fields"] or ()),
            *(kind["inputFields"] or ()),
            *(kind["enumValues"] or ()),
        ]
        parts = [kind, *members, *(arg for member in members for arg in member.get("args", ()))]
        if not kind["name"].startswith("__"):
            lacking += [
                f"{kind['name']}.{part['name']}" for part in parts if not part["description"]
            ]
    assert lacking == []


def test_every_field_of_a_task_can_be_read_alone(api, introspection):
    """Only the properties that a selection needs are fetched, so each must name its own."""
    (task,) = (kind for kind in introspection["__schema"]["types"] if kind["name"] == "Task")
    for field in task["fields"]:
        inner = field["type"]
        while inner["ofType"]:
            inner = inner["ofType"]
        select = field["name"] + (" { __typename }" if inner["kind"] == "OBJECT" else "")
        assert field["name"] in api.task("SHOP-12", select)
        assert field["name"] in api.every("SHOP", "ready", select)[0]
