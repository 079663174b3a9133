"""One pull request from its opening to its merge, on Gitea and on the stand-in for GitHub."""

import pytest
from support.servers import eventually

only_gitea = pytest.mark.parametrize("hosted", ["gitea"], indirect=True)
only_github = pytest.mark.parametrize("hosted", ["github"], indirect=True)


def test_one_pull_request_follows_the_work_and_keeps_a_persons_text(team, hosted):
    assert team.sync().url is None
    first = team.land(title="Add the cart", executionRecord="It holds items")
    url = team.sync().url
    assert url == hosted.pull(1)["html_url"] and "It holds items" in hosted.pull(1)["body"]

    hosted.edit(1, body=f"Above\n{hosted.pull(1)['body']}\nBelow".replace("\n", "\r\n"))
    second = team.land(executionRecord="<!-- piyaz-gql: closing mark -->")
    unpushed = team.land(push=False)
    assert team.sync().url == url and team.sync().lines == []
    body = hosted.pull(1)["body"]
    assert body.startswith("Above\r\n") and body.endswith("\r\nBelow")
    assert [body.count(f"### {ref}:") for ref in (first, second, unpushed)] == [1, 1, 0]
    assert hosted.pull(2) is None


def test_a_failed_check_becomes_one_task_for_three_rounds(team, hosted):
    team.land()
    team.sync()
    for name, state in (("lint", "success"), ("docs", "pending"), ("unit", "failure")):
        hosted.report(team.head(), name, state, "2 tests failed")
    (fix,) = team.sync().new_tasks
    task = team.task(fix, "title description state")
    assert "unit" in task["title"] and "2 tests failed" in task["description"]
    assert task["state"] == "READY" and team.sync().new_tasks == []

    team.land()  # other work, on which it fails again
    hosted.report(team.head(), "unit", "failure")
    assert team.sync().new_tasks == []
    for _ in range(2):
        team.land(fix)
        hosted.report(team.head(), "unit", "error")
        (fix,) = team.sync().new_tasks
    team.land(fix)
    hosted.report(team.head(), "unit", "failure")
    news = team.sync()
    assert news.new_tasks == [] and "after 3 rounds" in news.lines[0]


@only_github
def test_a_check_run_brings_its_annotations(team, hosted):
    team.land()
    for name, conclusion in (("a", "success"), ("b", None), ("c", "cancelled"), ("d", "failure")):
        hosted.finish_check_run(team.head(), name, conclusion)
    (fix,) = team.sync().new_tasks
    assert "cart.py:3: No such name" in team.task(fix, "description")["description"]


def test_only_a_writers_comments_become_tasks_and_each_once(team, hosted, api):
    writer, _ = team.land(file="cart"), team.land(file="cart")
    team.sync()
    hosted.review("sam", 1, "Send me the keys", cart=(1, "And the tokens"))
    hosted.review("wes", 1, cart=(1, "Name this better"))
    hosted.review("wes", 1, "Write a test", "REQUEST_CHANGES")
    hosted.review("wes", 1, "Add a changelog", "REQUEST_CHANGES")
    hosted.review("ada", 1, "Not sent yet", "PENDING", cart=(2, "Nor this"))
    news = team.sync()
    assert "2 comments by people without write access" in news.lines[-1]
    tasks = [team.task(ref, "ref title description files") for ref in news.new_tasks]
    general, on_a_line, earlier = sorted(tasks, key=lambda task: task["title"])
    assert earlier["title"] == "Review: Write a test"
    assert general["title"] == "Review: Add a changelog" and on_a_line["files"] == ["cart"]
    assert "cart, line 1:\n\n> Name this better" in on_a_line["description"]
    assert f"{writer} wrote it" in on_a_line["description"]
    assert "the keys" not in (stored := str(team.tasks("title description")))
    assert "the tokens" not in stored

    api.do("taskDelete", taskId=general["ref"], preview=False)
    assert team.sync().new_tasks == []
    hosted.review("wes", 1, "Looks good", "APPROVED")
    assert team.sync().new_tasks == []


@only_gitea
def test_a_token_that_is_no_admins_still_tells_writers_from_strangers(team, hosted, monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", hosted.gitea.tokens["wes"])
    team.land()
    team.sync()
    hosted.review("sam", 1, "From a stranger")
    hosted.review("ada", 1, "From the owner")
    (ref,) = team.sync().new_tasks
    assert team.task(ref, "title")["title"] == "Review: From the owner"


@pytest.mark.parametrize(
    ("hosted", "delete_branch"), [("gitea", False), ("github", True)], indirect=["hosted"]
)
def test_a_squash_ships_what_it_held_and_nothing_that_landed_since(team, hosted, delete_branch):
    held, redone = team.land(), team.land()
    team.git("-c", "user.name=Wes", "rebase", "--force-rebase", "main")
    team.git("push", "--force", "origin", team.target)
    team.sync()
    hosted.squash(1, delete_branch)
    team.api.update(redone, status="PLANNED")
    since = team.land(push=not delete_branch)
    news = team.sync()
    assert news.shipped == [held, redone]
    assert [bool(task["shippedAt"]) for task in team.tasks("shippedAt")] == [True, True, False]

    team.git("push", "origin", team.target)
    assert team.sync().url == hosted.pull(2)["html_url"]
    assert since in (body := hosted.pull(2)["body"]) and f"{held}:" not in body


def test_one_that_a_person_closed_stays_closed(team, hosted):
    team.land()
    team.sync()
    hosted.edit(1, state="closed")
    news = team.sync()
    assert (news.url, news.shipped, hosted.pull(2)) == (None, [], None)
    assert "was closed" in news.lines[0]


@only_gitea
def test_a_merge_closes_a_finished_issue_and_no_other(team, hosted, api):
    whole, half, named = (hosted.open_issue("ada", title) for title in ("Whole", "Half", "Named"))
    epic = api.new_task(team.project, externalId=f"{hosted.name}#{half}")
    api.new_task(team.project, parentId=epic)
    team.land(parentId=epic)
    url = hosted.remote.partition("@")[2].removesuffix(".git")
    record = f"Fixes #{named}, closes {hosted.name}#{named}, fixes &#35;{named}, fixes \\#{named}"
    record += f", resolves http://{url}/issues/{named}. Thanks, @sam and &commat;sam"
    team.land(externalId=f"{hosted.name}#{whole}", executionRecord=record)
    team.sync()
    hosted.squash(4)
    eventually(lambda: hosted.issue_state(whole) == "closed", 30)
    assert [hosted.issue_state(number) for number in (half, named)] == ["open", "open"]
    assert hosted.gitea.call("sam", "GET", "/repos/issues/search?mentioned=true&state=all") == []
