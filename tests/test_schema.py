"""schema.graphql is what is served, and it and the tools keep what the last release offered."""

import json
import subprocess
import sys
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
from support.releases import LAST_RELEASE, check_out
from support.servers import environment

ROOT = Path(__file__).parents[1]
PRINT_TOOLS = """import json
from piyaz_gql.mcp_tools.server import TOOLS
print(json.dumps({name: tool.offered_schema for name, tool in TOOLS.items()}))"""

# CHANGELOG.md gives the upgrade step of each. A release empties both.
SCHEMA_BREAKS = set()
TOOL_BREAKS = {"piyaz_claim.overrideClaim"}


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


def test_the_last_releases_schema_is_broken_only_where_the_changelog_says(introspection):
    released = subprocess.check_output(
        ["git", "show", f"{LAST_RELEASE}:schema.graphql"], cwd=ROOT, text=True
    )
    breaks = find_breaking_changes(build_schema(released), build_client_schema(introspection))
    assert {found.description for found in breaks} == SCHEMA_BREAKS


def breaks_in(old, new, at):
    """Where a tool's schema no longer takes what it took."""
    if (
        new is None
        or new["type"] != old["type"]
        or not set(old.get("enum", ())) <= set(new.get("enum", ()))
        or not set(new.get("required", ())) <= set(old.get("required", ()))
    ):
        yield at
        return
    for name, part in old.get("properties", {}).items():
        yield from breaks_in(part, new["properties"].get(name), f"{at}.{name}")
    if "items" in old:
        yield from breaks_in(old["items"], new["items"], at)


def test_the_last_releases_tools_are_broken_only_where_the_changelog_says(api, tmp_path):
    released = subprocess.check_output(
        [sys.executable, "-c", PRINT_TOOLS],
        env=environment(**check_out(LAST_RELEASE, tmp_path)),
        cwd=tmp_path,
    )
    served = {tool["name"]: tool["inputSchema"] for tool in api.tools()}
    tools = json.loads(released).items()
    assert {
        at for name, old in tools for at in breaks_in(old, served.get(name), name)
    } == TOOL_BREAKS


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
