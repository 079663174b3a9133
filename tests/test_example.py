import signal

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


def test_a_start_that_is_killed_as_soon_as_it_shows_leaves_it_whole(api, new_server):
    api.do("projectDelete", projectId="SHOP", preview=False)
    starting = new_server("--example").launch()
    try:
        while not api.project("SHOP", "id"):
            assert starting.process.poll() is None, starting.log
    finally:
        starting.stop(signal.SIGKILL)
    assert api.project("SHOP", "progress { total }") == {"progress": {"total": 23}}
    assert api.task("SHOP-13", "worker") == {"worker": "agent-2"}  # the last step
