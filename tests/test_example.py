import signal

import pytest
from support.client import refs


def test_it_shows_every_feature(api):
    shop = api.project("SHOP", "rules { id } attention { nodes { reason task { ref } } }")
    assert len(shop["rules"]) == 3
    assert shop["attention"]["nodes"][0] == {"reason": "QUESTION", "task": {"ref": "SHOP-23"}}
    assert "SHOP-9" in refs(api.task("SHOP-21", "children { nodes { ref } }")["children"])
    assert api.task("SHOP-5", "decisions { replaces }")["decisions"][0]["replaces"]
    assert api.task("SHOP-13", "claim { worker expired } pastAttempts { worker outcome }") == {
        "claim": {"worker": "agent-2", "expired": False},
        "pastAttempts": [{"worker": "agent-1", "outcome": "RELEASED"}],
    }


@pytest.fixture
def deleted_example(api, new_server):
    """Other tests read the example, so it is put back if the test leaves it any different."""
    shape = "revision progress { total }"
    before = api.project("SHOP", shape)
    api.do("projectDelete", projectId="SHOP", preview=False)
    yield
    if api.project("SHOP", shape) != before:
        api.attempt("projectDelete", projectId="SHOP", preview=False)
        new_server("--example").start().stop()


def test_a_start_that_is_killed_as_soon_as_it_shows_leaves_it_whole(
    api, new_server, deleted_example
):
    starting = new_server("--example").launch()
    try:
        while not api.project("SHOP", "id"):
            assert starting.process.poll() is None, starting.log
    finally:
        starting.stop(signal.SIGKILL)
    assert api.project("SHOP", "progress { total }") == {"progress": {"total": 23}}
    assert api.task("SHOP-13", "worker") == {"worker": "agent-2"}  # the last step
