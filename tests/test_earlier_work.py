import pytest
from support.client import edge
from support.documents import assert_sound, briefing, kinds, named, section, size

FINISHED = {
    "ledger": {
        "title": "Write refunds to the ledger",
        "executionRecord": "postEntry() books each refund twice. " * 40,
        "decisions": ["Entries are never changed"],
        "files": ["shop/books.py"],
    },
    "dropped": {"title": "Refunding by voucher", "status": "CANCELLED", "executionRecord": "Fraud"},
    "mail": {"title": "Send mail", "description": "Over SMTP", "files": ["shop/postman.py"]},
    "linked": {"title": "Refund ledger schema"},
    "other": {"title": "Draw the logo", "description": "Add it to the page, and update the tests"},
}
JOBS = {
    "by_words": {"title": "Partial refund", "description": "Post an entry to the ledger"},
    "by_file": {"title": "Retry bounces", "files": ["shop/postman.py"]},
    "by_mention": {"title": "Retry bounces", "description": "Start in `postman.py`."},
    "unlike": {"title": "Add dark mode", "description": "Update the tests for it"},
    "unfinished": {"title": "Partial refund ledger"},
}


def suggested(api, ref, count=5, **asked):
    return named(briefing(api, ref, earlier_work=count, **asked), "EARLIER_WORK")


@pytest.fixture(scope="module")
def task(api):
    api.new_task(api.new_project(), "Partial refund in the ledger", status="DONE")
    finished = {key: {"status": "DONE", **fields} for key, fields in FINISHED.items()}
    return api.plan(api.new_project(), finished | JOBS, [edge("by_words", "linked")])


@pytest.mark.parametrize(
    ("job", "expected"),
    [("by_words", "ledger dropped"), ("by_file", "mail"), ("by_mention", "mail"), ("unlike", "")],
)
def test_it_lists_the_projects_close_finished_tasks_that_are_not_named_yet(
    api, task, job, expected
):
    assert suggested(api, task[job]) == [task[name] for name in expected.split()]


def test_an_entry_says_why_it_is_there_and_what_was_built(api, task):
    context = briefing(api, task["by_words"], earlier_work=1)
    _, introduction, entry = section(context, "EARLIER_WORK").split("\n\n")
    title, why, built, decided, files = entry.splitlines()
    assert "suggestions, and bind nobody" in introduction and len(entry.encode()) <= 600
    assert title == f"- **{task['ledger']}** Write refunds to the ledger (DONE)"
    assert set(why.split(": ")[1].split(", ")) == {"refund", "ledger", "post", "entry"}
    assert built.startswith("  - Built: postEntry() books") and built.endswith("…")
    assert (decided, files) == (
        "  - Decided: Entries are never changed (d1)",
        "  - Files: shop/books.py",
    )
    by_file = briefing(api, task["by_file"], earlier_work=1)["markdown"]
    assert "  - Shared files: shop/postman.py\n  - Asked for: Over SMTP\n" in by_file


def test_it_follows_the_prerequisites_and_is_not_for_reviewers(api, task):
    for depth in ("AGENT", "PLANNING"):
        found = kinds(briefing(api, task["by_words"], depth, earlier_work=5))
        assert found[found.index("PREREQUISITES") + 1] == "EARLIER_WORK"
    assert (
        suggested(api, task["by_words"], depth="REVIEW")
        == suggested(api, task["by_words"], 0)
        == []
    )


@pytest.mark.parametrize(("count", "expected"), [(-1, "INVALID_INPUT"), (11, "LIMIT_EXCEEDED")])
def test_the_count_has_a_range(api, task, count, expected):
    asked = (
        f"query($id: ID!) {{ task(id: $id) {{ context(earlierWork: {count}) {{ markdown }} }} }}"
    )
    code, message = api.error(asked, id=task["by_words"])
    assert code == expected and "earlierWork" in message


def test_it_takes_only_the_room_that_is_left(api, project):
    done = {"title": "Cache prices", "status": "DONE", "executionRecord": "Built so. " * 99}
    ref = api.new_task(project, "Cache prices for longer", description="x" * 4000)
    api.plan(project, {str(n): done for n in range(12)})
    assert len(suggested(api, ref, 10)) == 10
    alone = briefing(api, ref)
    for room, count in ((0, 0), (900, 1), (1500, 2)):
        context = briefing(api, ref, max_bytes=size(alone) + room, earlier_work=10)
        assert_sound(context, size(alone) + room)
        assert len(named(context, "EARLIER_WORK")) == count and context["omissions"] == []
        assert (
            context["markdown"].replace(section(context, "EARLIER_WORK"), "") == alone["markdown"]
        )


def test_it_follows_tasks_as_they_are_finished_and_reopened(api, project):
    earlier, ref = (api.new_task(project, "需要用户表结构 (+a:b^) OR") for _ in range(2))
    api.update(ref, status="IN_PROGRESS")
    api.update(earlier, status="DONE")
    assert suggested(api, ref) == [earlier]
    assert not api.task(ref)["stale"]
    api.update(earlier, status="PLANNED")
    api.new_task(project, "Something else", status="DONE")
    assert suggested(api, ref) == []
