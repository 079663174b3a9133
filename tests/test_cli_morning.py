"""The commands with which a lead settles the morning, and changes their mind."""

import shlex

import pytest
from support.commands import Cli
from support.servers import eventually

from piyaz_gql.runner.records import Recorder


@pytest.fixture
def cli(server, tmp_path):
    return Cli(server.url, server.token, tmp_path)


def test_a_message_reaches_the_worker(cli, api, project):
    ref = api.new_task(project)
    assert "its next worker" in cli("tell", ref, "Mind the cache")
    token = api.claim(project, "ann")["claimToken"]
    assert cli("tell", ref, "-", stdin="Use the sandbox key").endswith("for ann.\n")
    assert "Use the sandbox key" in cli.fails(1, "done", ref, "--claim", token)


def test_done_work_is_redone_with_a_note(cli, api, project):
    ref = api.new_task(project, status="DONE")
    assert "missing" in cli.fails(2, "redo", ref)
    assert cli("redo", ref, "--note", "Use cents") == f"{ref} is READY.\n"
    assert api.task(ref, "notes { kind text }")["notes"] == [{"kind": "REDO", "text": "Use cents"}]


def test_a_revert_first_names_what_built_on_the_task(cli, api):
    project, ref = api.graph("Top(done)>Base(done)")
    revert, before = ("revert", ref["Base"], "--note", "It loses carts"), api.revision(project)
    assert f"{ref['Top']}  Task Top" in cli.on_terminal(*revert, typed="n\n", status=1)
    assert api.revision(project) == before
    result = cli.run(*revert, "--redo")
    assert result.stderr.startswith(f"1 DONE task built on {ref['Base']}")
    api.update(result.stdout.strip(), status="DONE")
    assert api.task(ref["Base"])["status"] == "PLANNED"


def test_the_inbox_gives_the_command_for_what_a_change_of_mind_leaves(cli, api):
    project, ref = api.graph("Gated Top(done)>Base(done) Old(done)")
    cli("cancel", cli("ask", ref["Gated"], "May we?").strip())
    api.update(cli("revert", ref["Base"], "--note", "It loses carts").strip(), status="DONE")
    cli("edit", ref["Old"], "--decision", "Use cents")
    ref["Idea"] = api.new_task(project, suggested=True)

    items = cli.json("inbox", project)
    assert [(item["ref"], item["reason"]) for item in items] == [
        (ref["Gated"], "QUESTION_CANCELLED"),
        (ref["Top"], "BUILT_ON_REVERTED"),
        (ref["Old"], "OUTDATED"),
        (ref["Idea"], "SUGGESTED"),
    ]
    assert "May we?" in items[0]["note"] and "It loses carts" in items[1]["note"]
    assert items[2]["decisions"] == [{"id": "d1", "text": "Use cents"}]
    for item in items:
        cli(*shlex.split(item["commands"][0])[1:])
    assert cli("inbox", project) == ""
    assert [row[0] for row in cli.rows("ready", project)] == [ref["Gated"], ref["Idea"]]


def test_the_inbox_opens_with_the_runner_and_the_cost(cli, api, project):
    ref = api.new_task(project, status="IN_REVIEW")
    assert cli.run("inbox", project).stderr == ""
    api.claim(project, "bob", kind="REVIEW", leaseSeconds=1)
    with Recorder(api.url, api.token, project, "laptop") as recorder:
        for _ in range(2):
            run = recorder.start(ref, "REVIEW", "bob")
            run.set_usage(cost_usd=0.75)
            run.end("FAILED")
        recorder.set_state("STOPPED", "The budget is spent")
    eventually(lambda: api.task(ref)["claim"]["expired"])
    runner, cost, *rest = cli.on_terminal("inbox", project).splitlines()
    assert runner.startswith("Runner laptop stopped") and runner.endswith("The budget is spent")
    assert cost == "Cost in the last 24 hours: $1.50. In all: $1.50."
    assert "  ! Its reviewer keeps failing (2 times in a row)." in rest
    in_a_pipe = cli.run("inbox", project)
    assert in_a_pipe.stdout.startswith(f"{ref}\t") and in_a_pipe.stderr == f"{runner}\n{cost}\n"


def test_the_inbox_covers_all_projects_unless_one_is_named(cli, api, tmp_path):
    (first, a), (second, b) = api.graph("A(in_review)"), api.graph("B(in_review)")
    scope = {"name": first, "role": "READ", "projectIds": [first, second]}
    token = "--token", api.do("tokenCreate", **scope)["secret"]

    def listed(*arguments):
        return [row[0] for row in cli.rows("inbox", *arguments, *token)]

    assert listed() == [a["A"], b["B"]]
    (tmp_path / ".git").mkdir()
    (tmp_path / "piyaz.toml").write_text(f'project = "{second}"')
    assert (listed(), listed("--all")) == ([b["B"]], [a["A"], b["B"]])


def test_landed_work_is_marked_as_shipped(cli, api):
    project, ref = api.graph("A(done) B(done) C(done) D(done)")
    for name in "ABC":
        api.update(ref[name], landedCommit="abc1234")
    assert cli("shipped", project, ref["A"]) == f"Shipped {ref['A']}.\n"
    assert cli("shipped", ref["B"]) == f"Shipped {ref['B']}.\n"
    assert [row[0] for row in cli.rows("list", project, "--unshipped")] == [ref["C"]]
    assert cli("shipped", project) == f"Shipped {ref['C']}.\n"
    assert "Nothing" in cli("shipped", project)


def test_a_task_is_deferred_and_let_go(cli, api, project):
    ref = cli("add", project, "Later", "--not-before", "2d").strip()
    assert api.task(ref)["state"] == "BLOCKED"
    assert "12h" in cli.fails(2, "edit", ref, "--not-before", "soon")
    assert cli("edit", ref, "--clear", "not-before") == f"{ref} is READY.\n"


def test_a_list_is_ordered_and_filtered(cli, api):
    project, ref = api.graph("A B C")
    api.update(ref["B"], addCriteria=["Works"])

    def listed(options):
        return [row[0] for row in cli.rows("list", project, *options.split())]

    assert listed("--order-by updated --updated-since 1h --limit 1") == [ref["B"]]
    assert listed("--unchecked") == [ref["B"]]
    assert listed("--updated-since 2999-01-01") == []
