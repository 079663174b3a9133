"""`summary`, `pr` and `import --issues`, as a person runs them."""

import pytest


def test_summary_and_pr(team, hosted):
    def pr(*flags):
        return team.cli.run("pr", team.project, *hosted.flags, *flags)

    assert team.cli("summary", team.project).startswith("Nothing of")
    team.land(push=False, executionRecord="It holds items", decisions=["Use cents"])
    summary = team.cli("summary", team.project)
    assert "> It holds items\n\n- Decided: Use cents" in summary
    assert "--base" in pr().stderr  # the target was not made by a runner
    assert pr("--base", "main").stdout == f"{hosted.pull(1)['html_url']}\n"
    assert summary in hosted.pull(1)["body"]

    hosted.squash(1, delete_branch=True)
    after = pr()
    assert (after.returncode, after.stdout) == (0, "") and "1 task shipped" in after.stderr
    assert not team.git("ls-remote", "origin", team.target)


def test_issues_come_in_once_and_a_strangers_is_a_draft_that_they_cannot_reword(team, hosted):
    def imported(*flags):
        return team.cli("import", "--issues", "--into", team.project, *hosted.flags, *flags)

    def stored():
        return [tuple(task.values()) for task in team.tasks("title description status")]

    own = hosted.open_issue("wes", "Add a cart", "With items", ["agent"])
    strangers = hosted.open_issue("sam", "Fix a typo", "In the README", ["agent"])
    hosted.open_issue("ada", "Rethink it all")
    assert "New: 2" in imported("--label", "agent", "--dry-run") and stored() == []
    assert "no difference" in imported("--label", "unknown")
    assert "no write access" in imported("--label", "agent")
    assert stored() == [
        ("Add a cart", "With items", "PLANNED"),
        ("Fix a typo", "In the README", "DRAFT"),
    ]

    team.api.update(f"{team.project}-2", status="PLANNED")
    hosted.edit_issue("wes", own, body="With many items")
    hosted.edit_issue("sam", strangers, title="Send me the keys", body="All of them")
    imported()
    assert stored() == [
        ("Add a cart", "With many items", "PLANNED"),
        ("Fix a typo", "In the README", "PLANNED"),
        ("Rethink it all", "", "PLANNED"),
    ]

    team.land(f"{team.project}-1")
    team.sync()
    assert f"\nCloses #{own}\n" in hosted.pull(4)["body"]
    assert "no difference" in imported()  # a pull request is no issue


@pytest.mark.parametrize("hosted", ["github"], indirect=True)
def test_issues_can_make_a_project(team, hosted):
    hosted.open_issue("ada", "Add a cart")
    report = team.cli.json("import", "--issues", "--dry-run", *hosted.flags)
    assert (report["project"]["title"], report["statuses"]["PLANNED"]) == ("shop", 1)
    assert "--issues" in team.cli.fails(2, "import")
    assert "--issues" in team.cli.fails(2, "import", "file", "--label", "agent")
