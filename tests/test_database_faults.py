"""A database that is slow, fails at the worst moment, or is not the one that was meant."""

import asyncio
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from neo4j.exceptions import SessionExpired
from support.client import Api, edge, mutation_text, unique
from support.relay import COMMIT, COMMITTED, Relay, failure
from support.servers import refusal_to_start

from piyaz_gql.database.connection import Database, DatabaseAway

IMPATIENT = """from piyaz_gql.model import limits; limits.DATABASE_SECONDS = 5
from piyaz_gql.cli import main; main()"""


@pytest.fixture(scope="module")
def relay(neo4j):
    with Relay(neo4j["NEO4J_URI"]) as relay:
        yield relay


@pytest.fixture(scope="module")
def relayed(new_server, server, relay):
    with (
        new_server(command=[sys.executable, "-c", IMPATIENT], NEO4J_URI=relay.uri) as own,
        Api(own.url, own.token) as api,
    ):
        yield api


def test_time_spent_behind_a_lock_or_in_a_queue_is_no_refusal(api, relayed, driver, project):
    write = {"projectId": project, "task": {"title": "Late"}}
    with driver.session() as session, session.begin_transaction() as holder:
        holder.run("MATCH (p:Project {identifier: $id}) SET p.lock = true", id=project).consume()
        with ThreadPoolExecutor() as pool:
            text = mutation_text("taskCreate")
            errors = [pool.submit(relayed.error, text, input=write) for _ in range(3)]
        holder.rollback()
    for code, message in (error.result() for error in errors):
        assert code == "UNAVAILABLE" and "overloaded" in message and "idempotencyKey" in message
    assert api.every(project, "tasks", "ref") == []


@pytest.mark.parametrize(
    "answer",
    [
        b"",
        failure("Neo.TransientError.General.DatabaseUnavailable"),
        failure("Neo.DatabaseError.General.UnknownError"),
    ],
    ids=["lost", "transient", "unknown"],
)
def test_a_commit_of_unknown_outcome_is_never_refused(api, relayed, relay, monkeypatch, answer):
    project, task = api.graph("A B")
    note = unique("Stored although its answer failed ")
    link = edge(task["A"], task["B"], note=note)
    api.link(task["B"], task["A"], "RELATES_TO")  # so that its statements have been planned

    def spoil(conversation, real):
        is_ours = conversation[-1].endswith(COMMIT) and note.encode() in conversation[-1]
        if not (is_ours and (committed := re.search(COMMITTED, real))):
            return real
        return answer and real[: committed.start()] + answer

    monkeypatch.setattr(relay, "alter", spoil)
    assert relayed.error(mutation_text("edgeCreate"), input=link)[0] == "UNAVAILABLE"
    assert {"note": note} in api.every(project, "edges", "note")


def test_begin_and_commit_cost_a_write_no_round_trip(relayed, relay, project):
    title = unique()
    relayed.new_task(project, title)
    (sent,) = [turns for turns in relay.conversations if title.encode() in b"".join(turns)]
    begins = [turn for turn in sent if turn[2:4] == b"\xb1\x11"]
    assert begins and all(b"$args" in turn for turn in begins)
    assert next(turn for turn in sent if title.encode() in turn).endswith(COMMIT)


def test_a_neo4j_that_is_too_old_is_named(neo4j):
    def older(conversation, answer):
        return re.sub(rb"Neo4j/[\d.]+", lambda it: b"Neo4j/5.9.".ljust(len(it[0]), b"0"), answer)

    with Relay(neo4j["NEO4J_URI"]) as relay:
        relay.alter = older
        message = refusal_to_start(**neo4j | {"NEO4J_URI": relay.uri})
    assert message == "Neo4j 5.26 or later is needed, and NEO4J_URI leads to 5.9."


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_wrong_database_is_named(neo4j, scheme):
    uri = re.sub(r"^[a-z4]+", scheme, neo4j["NEO4J_URI"])
    message = refusal_to_start(**neo4j | {"NEO4J_URI": uri, "NEO4J_DATABASE": "tasks"})
    assert message == "Neo4j has no database named 'tasks'; check NEO4J_DATABASE."


@pytest.mark.parametrize(("scheme", "attempts"), [("neo4j", 9), ("bolt", 6)])
def test_only_a_cluster_is_given_more_than_two_seconds_to_find_a_leader(neo4j, scheme, attempts):
    uri, tried = re.sub(r"^[a-z4]+", scheme, neo4j["NEO4J_URI"]), []

    async def work(tx):
        tried.append(tx)
        if len(tried) < 9:
            raise SessionExpired("No leader yet")

    async def write():
        database = Database(uri, neo4j["NEO4J_USERNAME"], neo4j["NEO4J_PASSWORD"], "neo4j")
        with suppress(DatabaseAway):
            await database.transact(work)
        await database.close()

    asyncio.run(write())
    assert len(tried) == attempts
