"""The commands that write, used as a lead, coders and a reviewer would."""

import json
import re
import shlex

import pytest
from support.client import unique
from support.commands import Cli
from support.servers import eventually


@pytest.fixture
def cli(server, tmp_path):
    return Cli(server.url, server.token, tmp_path)


def claimed(cli, target, *options, worker="ann"):
    return cli.rows("claim", target, "--worker", worker, "--quiet", *options)[0]


def test_a_project_and_its_rules(cli, api):
    project = unique()
    assert "reviews are required" in cli("init", project, "--require-review")
    assert "optional" in cli("configure", project, "--no-require-review", "--title", "Named")
    assert api.project(project, "title requireReview") == {"title": "Named", "requireReview": False}
    assert cli("rule", "add", project, "-", "--tag", "api", stdin="Version it\n") == "r1\n"
    assert cli.rows("rule", "list", project) == [["r1", "", "api", "Version it"]]
    assert "no rule 'r7'" in cli.fails(1, "rule", "remove", project, "r1", "r7")
    cli("rule", "remove", project, "r1")
    assert api.project(project, "rules { id }") == {"rules": []}


def test_adding_and_editing(cli, api, tmp_path):
    project, ref = api.graph("P X")
    (tmp_path / "text.md").write_bytes("\ufeffTwo\r\nlines é\r\n".encode())
    new = cli(
        *("add", project, "New", "--parent", ref["P"], "--description-file", "text.md"),
        *("--depends-on", f"{ref['X']}=Reads the a=b setting", "--criterion", "One, two"),
        *("--decision", "Use floats", "--tag", "old", "--estimate", "2"),
    ).strip()
    task = api.task(new, "description state parent { ref }")
    assert task == {"description": "Two\nlines é", "state": "BLOCKED", "parent": {"ref": ref["P"]}}

    cli(
        *("edit", new, "--clear", "parent", "--clear", "estimate", "--plan", "-"),
        *("--supersede", "d1=Use cents", "--reason", "Floats round", "--reword", "c1=Three"),
        *("--tag", "new", "--remove-tag", "old", "--check", "all"),
        stdin="Step one",
    )
    select = """parent { ref } estimate implementationPlan tags decisions { text reason }
      acceptanceCriteria { text checked }"""
    assert api.task(new, select) == {
        "parent": None,
        "estimate": None,
        "implementationPlan": "Step one",
        "tags": ["new"],
        "decisions": [{"text": "Use cents", "reason": "Floats round"}],
        "acceptanceCriteria": [{"text": "Three", "checked": True}],
    }
    assert "version" in cli.fails(1, "edit", new, "--title", "Late", "--if-version", "1")


def test_an_edit_that_would_lose_text_or_names_nothing_is_refused(cli, api, project):
    ref = api.new_task(project, description="Kept")
    assert "empty" in cli.fails(1, "edit", ref, "--description", "-")
    assert "used up" in cli.fails(1, "edit", ref, "--description", "-", "--plan", "-", stdin="x")
    assert "not both" in cli.fails(2, "edit", ref, "--plan", "x", "--plan-file", "y")
    assert "not finite" in cli.fails(1, "edit", ref, "--estimate", "nan")
    assert "UTF-8" in cli.fails(1, "edit", ref, "--description", "caf\udce9")
    assert "Name something" in cli.fails(2, "edit", ref)
    assert "configure" in cli.fails(2, "edit", project, "--title", "x")
    assert api.task(ref, "description") == {"description": "Kept"}


def test_linking(cli, api):
    _, ref = api.graph("A B")
    a, b = ref["A"], ref["B"]
    assert cli("link", a, b, "--note", "Reads its table") == f"{a} depends on {b}.\n"
    assert "replaced" in cli("link", a, b, "--note", "Calls its parser")
    assert api.task(a, "edges { nodes { note } }")["edges"]["nodes"] == [
        {"note": "Calls its parser"}
    ]
    ring = cli.run("link", b, a, "--note", "Reads its table", "--json")
    assert ring.returncode == 1 and '"CYCLE"' in ring.stdout
    assert f"Now ready: {a}." in cli.run("unlink", a, b).stderr


def test_list_and_search(cli, api, project):
    epic = api.new_task(project, "Authentication")
    child = api.new_task(project, "Tokens", parentId=epic, tags=["api"])
    claimed(cli, child)
    row = [child, "IN_PROGRESS", "NORMAL", "Tokens", epic, "ann"]
    for options in (f"--parent {epic}", "--worker ann", "--tag api --state in_progress"):
        assert cli.rows("list", project, *options.split()) == [row]
    for arguments in ("search auth", "list --top-level", "list --limit 1"):
        command, *rest = arguments.split()
        assert [row[0] for row in cli.rows(command, project, *rest)] == [epic]
    assert "words" in cli.fails(2, "search", project)


def test_a_rejection_and_then_an_approval(cli, api):
    project = api.new_project(requireReview=True)
    ref = api.new_task(project, acceptanceCriteria=["One", "Two"])
    briefing = cli("claim", project, PIYAZ_GQL_WORKER="ann")
    assert api.context(ref)["markdown"] in briefing
    (renewal,) = re.findall(r"piyaz-gql (renew .*)", briefing)
    assert "yours until" in cli(*renewal.split())
    assert "--override" in cli.fails(1, "done", ref)
    work = "--record", "Built", "--check", "all", "--branch", "pay", "--commit", "4f2a9c1"
    assert cli("done", ref, "--claim", renewal.split()[-1], *work) == f"{ref} is IN_REVIEW.\n"
    assert "no longer" in cli.fails(1, *renewal.split())

    assert cli.run("claim", project, "--review", "--worker", "ann").returncode in (5, 6)
    _, token = claimed(cli, project, "--review", worker="bob")
    assert "missing" in cli.fails(2, "reject", ref, "--claim", token)
    cli("reject", ref, "--claim", token, "--note", "It rounds twice", "--uncheck", "c2")
    assert api.task(ref, "branch commit acceptanceCriteria { checked }") == {
        "branch": "pay",
        "commit": "4f2a9c1",
        "acceptanceCriteria": [{"checked": False}, {"checked": False}],
    }
    second = cli.json("claim", project, "--worker", "cy")
    assert "It rounds twice" in second["task"]["context"]["markdown"]
    cli("done", ref, "--claim", second["claimToken"], "--check", "c1,c2")
    assert cli("approve", ref) == f"{ref} is DONE.\n"
    cli.fails(7, "claim", project, "--worker", "ann", "--wait", "1h")
    assert ref in cli("log", project, "--since", "1h")
    assert ref not in cli("log", project, "--since", "2999-01-01")
    assert "12h" in cli.fails(2, "log", project, "--since", "12")


def test_a_worker_catches_up(cli, api):
    project, ref = api.graph("A>B(done)")
    task, token = claimed(cli, project)
    cli.fails(6, "claim", project, "--worker", "bob")
    api.update(ref["B"], executionRecord="The schema changed")
    assert "Only its worker" in cli.fails(1, "changes", task, "--acknowledge")
    told = cli.run("renew", task, "--claim", token).stderr
    changes = cli.run(*told.partition("piyaz-gql ")[2].split())
    assert "The schema changed" in changes.stdout
    cli(*changes.stderr.partition("piyaz-gql ")[2].split())
    assert not api.task(task)["stale"]


def test_stale_work_is_not_finished_until_its_worker_has_caught_up(cli, api):
    project, ref = api.graph("A>B(done)")
    task, token = claimed(cli, project)
    api.update(ref["B"], executionRecord="The schema changed")
    told = cli.fails(1, "done", task, "--claim", token, "--record", "-", stdin="From a pipe")
    assert "The schema changed" in told
    kept = {"status": "IN_PROGRESS", "executionRecord": "From a pipe"}
    assert api.task(task, "status executionRecord") == kept
    again = "done", task, "--claim", token, *re.search(r"--acknowledge \d+", told)[0].split()
    api.update(ref["B"], executionRecord="And once more")
    assert "And once more" in cli.fails(1, *again)
    assert cli(*again[:-1], str(api.revision(project))) == f"{task} is DONE.\n"


def test_an_unmet_criterion_sends_work_to_review_and_leads_its_entry(cli, api, project):
    ref = api.new_task(project, acceptanceCriteria=["Fast"], decisions=["Use cents"])
    assert cli("done", ref, "--unmet", "c1=It takes a minute") == f"{ref} is IN_REVIEW.\n"
    shown = cli.on_terminal("inbox", project)
    assert "c1 is not met: It takes a minute" in shown.splitlines()[2]
    assert "Decision d1: Use cents" in shown


@pytest.mark.parametrize("look", ["inbox {project}", "context {ref} --depth review"])
@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_a_verdict_is_on_the_version_that_was_shown(cli, api, project, look, verdict):
    ref = api.new_task(project, status="IN_REVIEW")
    look = look.format(project=project, ref=ref).split()
    cli(*look)
    api.update(ref, commit="abc1234")
    assert "has changed since it was shown" in cli.fails(1, verdict, ref, "--note", "Seen")
    assert "has changed" in cli.fails(1, verdict, ref, "--note", "Seen", "--if-version", "1")
    assert "has changed" in cli.fails(1, verdict, ref, "--note", "x", "--if-version=1", "--force")
    cli(*look)
    cli("edit", ref, "--tag", "mine")
    cli(verdict, ref, "--note", "Seen")
    assert api.task(ref)["status"] == {"approve": "DONE", "reject": "IN_PROGRESS"}[verdict]


def test_stale_or_blocked_work_is_approved_only_by_force(cli, api):
    project, ref = api.graph("Blocked(in_review)>Open Stale(in_review)>Base(done)")
    api.update(ref["Base"], executionRecord="It changed")
    for item in cli.json("inbox", project):
        assert "--force" in cli.fails(1, "approve", item["ref"])
        cli(*item["commands"][-1].split()[1:])
    assert api.states(ref) == {"Blocked": "DONE", "Open": "READY", "Stale": "DONE", "Base": "DONE"}


def test_each_command_in_the_inbox_settles_its_item(cli, api):
    project, ref = api.graph("Ask Review(in_review) Tired Silent Left(in_progress)")
    ref |= {"Base": api.new_task(project, status="DONE")}
    ref |= {"Stale": api.new_task(project, needs=[ref["Base"]], status="IN_REVIEW")}
    api.update(ref["Base"], executionRecord="It changed")
    api.do(
        "reviewSubmit", "task { ref }", taskId=ref["Stale"], verdict="REQUEST_CHANGES", note="No"
    )
    _, token = claimed(cli, ref["Ask"])
    question = cli("ask", ref["Ask"], "Which \x1b[2Jway?\nLeft or right", "--claim", token).strip()
    _, token = claimed(cli, ref["Tired"], "--max-attempts", "1")
    cli("release", ref["Tired"], "--claim", token, "--note", "No key for the sandbox")
    claimed(cli, ref["Silent"], "--lease", "1s")
    eventually(lambda: api.task(ref["Silent"])["claim"]["expired"])

    rows = cli.rows("inbox", project)
    assert [row[:2] for row in rows] == [
        [question, "QUESTION"],
        [ref["Review"], "REVIEW"],
        [ref["Tired"], "OUT_OF_ATTEMPTS"],
        [ref["Silent"], "LEASE_EXPIRED"],
        [ref["Left"], "UNCLAIMED"],
        [ref["Stale"], "STALE"],
    ]
    shown = cli.on_terminal("inbox", project)
    assert "Left or right" in shown and "No key for the sandbox" in shown and "\x1b" not in shown
    for _, reason, *_, command in rows:
        cli(*shlex.split(command)[1:], *["Go left"] * (reason == "QUESTION"))
    assert cli("inbox", project) == ""
    assert "Go left" in cli("context", ref["Ask"], "--earlier-work", "0")


def test_a_claim_says_when_the_rest_needs_a_person(cli, project):
    question = cli("add", project, "May we start?", "--question").strip()
    assert f"piyaz-gql answer {question}" in cli.fails(1, "done", question)
    cli.fails(5, "claim", project, "--worker", "ann")


def test_cancelling_keeps_the_record_and_retrying_revives(cli, api, project):
    ref = api.new_task(project, executionRecord="Half built")
    claimed(cli, ref)
    cli("cancel", ref, "--reason", "The provider does this", "--override")
    assert re.fullmatch(r"Half built\s+The provider does this", api.task(ref)["executionRecord"])
    assert cli("retry", ref) == f"{ref} is READY.\n"
    token = api.claim(project, taskId=ref)["claimToken"]
    assert "--claim" in cli.fails(1, "retry", ref)
    assert cli("retry", ref, "--claim", token) == f"{ref} is READY.\n"
    cli("done", ref)
    assert "piyaz-gql redo" in cli.fails(1, "retry", ref)


def test_redacting_previews_first_and_never_prints_the_secret(cli, api, project):
    secret = f"sk-{unique()}"
    ref = api.new_task(project, description=f"Use {secret} here")
    for options, is_gone in (((), False), (("--yes",), True)):
        result = cli.run("redact", project, "-", *options, stdin=f"{secret}\n")
        assert ref in result.stdout and secret not in result.stdout + result.stderr
        assert (secret.encode() not in api.export(project)) is is_gone


def test_the_inbox_warns_before_an_approval(cli, api, project):
    ref = api.new_task(project, status="IN_REVIEW", acceptanceCriteria=["Fast", "Right"])
    api.update(ref, checkCriteria=["c1"])
    shown = cli.on_terminal("inbox", project)
    assert "Unchecked criteria: c2." in shown and "Stale" not in shown
    api.do("projectUpdate", projectId=project, addRules=[{"text": "Use tabs"}])
    assert "Stale: " in cli.on_terminal("inbox", project)


def test_every_line_that_is_pasted_at_a_prompt_counts(cli, api, project):
    lines = [f"line-{unique()}" for _ in range(3)]
    api.new_task(project, description="\n".join(lines))
    cli.on_terminal("redact", project, "--yes", typed="\n".join(lines) + "\n\x04")
    assert [line for line in lines if line.encode() in api.export(project)] == []


def test_cancelling_an_epic_says_first_how_many_go_with_it(cli, api):
    project, ref = api.graph("After>Epic", Epic="Part", Part="Built(done) Asking")
    question = cli("ask", ref["Asking"], "Which way?").strip()
    warning = f"This also cancels 3 open tasks below {ref['Epic']}."
    assert warning in cli.on_terminal("cancel", ref["Epic"], typed="n\n", status=1)
    assert api.task(ref["Epic"])["status"] == "PLANNED"

    result = cli.run("cancel", ref["Epic"], "--reason", "Dropped", "--json")
    assert result.stderr.startswith(warning)
    assert json.loads(result.stdout)["alsoCancelled"] == [ref["Part"], ref["Asking"], question]
    assert api.task(ref["After"])["state"] == "READY"
    assert "Nothing needs a person." in cli.on_terminal("inbox", project)
