"""Every GraphQL document in the pages' code fits schema.graphql. No browser is needed."""

import re
from pathlib import Path

import pytest
from graphql import NoUnusedFragmentsRule, build_schema, parse, specified_rules, validate

ROOT = Path(__file__).parents[2]
SCHEMA = build_schema((ROOT / "schema.graphql").read_text())
SOURCES = {
    path: path.read_text().replace("\\`", "")
    for path in sorted((ROOT / "piyaz_gql/web/static").rglob("*.js"))
}
CONSTANT = re.compile(r'const ([A-Z_]+) =\s*([`"])(.*?)\2;', re.DOTALL)
DOCUMENT = re.compile(
    r'([`"])((?:#[^\n]*\n)*(?:query|mutation|subscription|fragment) [A-Z(].*?)\1', re.DOTALL
)
# It only repeats `task(id:)` once for each ref. What it selects is a fragment, which is checked.
BUILT_AT_RUN_TIME = "query Neighbours"


def constants_in(source):
    return {name: text for name, _, text in CONSTANT.findall(source)}


def expanded(text, constants):
    return re.sub(r"\$\{(.*?)\}", lambda found: expanded(constants[found[1]], constants), text)


def documents():
    shared = constants_in(SOURCES[ROOT / "piyaz_gql/web/static/data/fragments.js"])
    for path, source in SOURCES.items():
        for _, text in DOCUMENT.findall(source):
            if not text.startswith(BUILT_AT_RUN_TIME):
                yield path.name, expanded(text, shared | constants_in(source))


def problems_in(document):
    is_fragment = document.startswith("fragment")
    rules = [r for r in specified_rules if not (is_fragment and r is NoUnusedFragmentsRule)]
    return [error.message for error in validate(SCHEMA, parse(document), rules)]


def test_every_document_fits_the_schema():
    found = list(documents())
    assert [(name, problem) for name, text in found for problem in problems_in(text)] == []
    files = {"app.js", "examples.js", "graphs.js", "mutations.js", "queries.js", "watch.js"}
    assert {name for name, _ in found} >= files


@pytest.mark.parametrize("kind", ["query", "mutation", "subscription", "fragment"])
def test_a_misspelt_field_is_noticed(kind):
    document = next(text for _, text in documents() if text.startswith(kind))
    assert "nonsense" in str(problems_in(document.replace("{", "{ nonsense ", 1)))
