"""The client's retries and leases, against a real server behind a line that fails."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from support.commands import Cli
from support.servers import eventually

from piyaz_gql.client import Client, Lease, Refused, Unavailable


@contextmanager
def bad_line(api, *faults):
    """Passes every request on, and spoils the first answers. Gives its URL."""
    faults = list(faults)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {"Content-Type": "application/json"}
            answer = api.http.post(self.path, content=body, headers=headers).content
            fault = faults.pop(0) if faults else None
            if fault == "unavailable":
                answer = b'{"errors": [{"message": "Away", "extensions": {"code": "UNAVAILABLE"}}]}'
            if fault != "hang up":
                self.send_response(502 if fault == "gateway" else 200)
                self.end_headers()
                self.wfile.write(b"Bad gateway" if fault == "gateway" else answer)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as line:
        Thread(target=line.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{line.server_port}"
        finally:
            line.shutdown()


def test_a_write_whose_answers_are_lost_is_done_once(api, project, tmp_path):
    with bad_line(api, "hang up", "unavailable", "gateway") as url:
        assert Cli(url, api.token, tmp_path)("add", project, "Once") == f"{project}-1\n"
    assert api.project(project, "progress { total }") == {"progress": {"total": 1}}


def test_a_read_is_repeated_only_with_patience_and_until_it_is_given_up(api):
    with bad_line(api, "hang up", "hang up") as url:
        with pytest.raises(Unavailable):
            Client(url).query("{ __typename }")
        assert Client(url, patience=60).query("{ __typename }") == {"__typename": "Query"}
    with bad_line(api, "hang up") as url, pytest.raises(Unavailable):
        (client := Client(url, patience=60)).give_up()
        client.query("{ __typename }")


def test_a_write_that_takes_no_key_is_not_repeated(api, project):
    with bad_line(api, "hang up") as url, pytest.raises(Unavailable, match="look before"):
        Client(url).mutate("projectDelete", projectId=project, preview=False)


def test_a_refusal_has_its_code_and_field(api, project):
    with pytest.raises(Refused) as refusal:
        Client(api.url, api.token).mutate("taskCreate", projectId=project, task={"title": " "})
    assert (refusal.value.code, refusal.value.errors[0]["field"]) == (
        "INVALID_INPUT",
        ["task", "title"],
    )


def test_a_lease_is_renewed_and_notices_staleness_and_loss(api):
    project, ref = api.graph("A>B(done)")
    token, lost = api.claim(project)["claimToken"], Event()
    first = api.task(ref["A"], "claim { expiresAt }")
    with Lease(Client(api.url, api.token), ref["A"], token, 0.05, lost.set) as lease:
        eventually(lambda: api.task(ref["A"], "claim { expiresAt }") != first)
        assert not lease.stale
        api.update(ref["B"], executionRecord="It changed")
        eventually(lambda: lease.stale)
        assert not lease.lost
        api.update(ref["A"], status="PLANNED", overrideClaim=True)
        assert lost.wait(30) and lease.lost.code == "CLAIM_LOST"
