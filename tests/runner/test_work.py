"""`piyaz-gql work` from a plan to merged code, on real repositories with scripted agents."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest
from support.client import refs
from support.runs import BUILD, HANG, NEEDS_PERSON, Bench, ends, is_alive, notes, report, status
from support.servers import COMMAND, environment, eventually


def test_each_task_of_a_diamond_starts_on_its_prerequisites_code(api, bench):
    project, t = api.graph("D>B>A D>C>A")
    api.update(t["A"], addCriteria=["Is built", "Is fast"], addFiles=["guess.txt"])
    said = report(record="Made the base", decisions=["Use tabs"], checkedCriteria=["c1", "c2"])
    bench.script(t["A"], BUILD, said)
    for name, needs in {"B": "A", "C": "A", "D": "ABC"}.items():
        checks = [f"test -f {t[need]}.txt" for need in needs]
        bench.script(t[name], *checks, BUILD, "echo noise >&2", f"echo Built {name}")

    output = bench.work(project, "--agents", 3, "--check", "test -f shared.txt")

    landed = bench.landed(project)
    assert (landed[0], {*landed[1:3]}, landed[3:]) == (t["A"], {t["B"], t["C"]}, [t["D"]])
    assert set(bench.files(f"piyaz/{project}")) == {"shared.txt", *(f"{r}.txt" for r in landed)}
    base = api.task(t["A"], "branch commit files acceptanceCriteria { checked }")
    message = bench.git("log", "-1", "--format=%B", base["commit"])
    assert message == f"{t['A']}: Task A\n\nMade the base\n\nTask: {t['A']}"
    assert bench.git("rev-list", "--count", f"main..piyaz/{project}") == "4"
    assert base["files"] == [f"{t['A']}.txt"]
    assert [criterion["checked"] for criterion in base["acceptanceCriteria"]] == [True, True]
    assert api.task(t["D"])["executionRecord"] == "Built D"
    (briefing,) = bench.inputs(t["B"])
    assert all(text in briefing for text in ("Made the base", "Use tabs", "report.json"))
    assert f"git merge piyaz/{project}" in output and "Made the base" in output
    assert bench.is_tidy()


def test_the_users_checkout_index_branches_and_worktrees_are_left_alone(api, bench, project):
    ref = api.new_task(project)
    bench.git("branch", f"piyaz/{ref}")
    unplugged = bench.folder / "unplugged"
    bench.git("worktree", "add", "--quiet", str(unplugged))
    unplugged.rename(bench.folder / "elsewhere")
    (bench.checkout / "staged.txt").write_text("staged")
    bench.git("add", "staged.txt")
    (bench.checkout / "shared.txt").write_text("edited")
    hook = bench.checkout / ".git" / "hooks" / "post-checkout"
    hook.write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    index = bench.checkout / ".git" / "index"

    def state():
        branches = bench.git("rev-parse", "HEAD", "main", "unplugged", f"piyaz/{ref}")
        files = {path.name: path.read_text() for path in bench.checkout.glob("*.txt")}
        return index.read_bytes(), branches, files, bench.git("worktree", "list")

    before = state()
    bench.settings |= {"GIT_INDEX_FILE": index, "MY_COPY": api.token}
    bench.script(ref, BUILD, "git add --all", 'env > "$DESK/env"')

    assert "uncommitted changes" in bench.work(project)

    assert state() == before
    assert bench.files(f"piyaz/{project}") == [f"{ref}.txt", "shared.txt"]
    assert api.token not in (bench.desk / "env").read_text()


def test_a_conflict_goes_back_to_the_agent_and_markers_never_land(api, bench):
    project, t = api.graph("A B")
    bench.script(t["A"], "await b", "echo a > shared.txt", report(record="Wrote an a"))
    bench.script(t["B"], "signal b", "await a", "echo b > shared.txt", turn=1)
    bench.script(t["B"], "git status --short | grep -q 'UU shared.txt'", BUILD, turn=2)
    bench.script(t["B"], "grep -q '^<<<<<<<' shared.txt", "echo ab > shared.txt", turn=3)

    with bench.running(project, "--agents", 2) as runner:
        eventually(lambda: status(api, t["A"]) == "DONE")
        bench.signal("a")
        ends(runner)

    conflict, markers = notes(api, t["B"])[:2]
    assert "conflicts" in conflict and "- shared.txt" in conflict
    assert f"- {t['A']}: Task A" in conflict and "Wrote an a" in conflict
    assert "markers" in markers and "- shared.txt" in markers
    assert ["left conflicts" in text for text in bench.inputs(t["B"])] == [False, True, True]
    assert bench.git("show", f"piyaz/{project}:shared.txt") == "ab"


def test_two_changes_that_fail_the_check_together_do_not_both_land(api, bench):
    project, t = api.graph("A B")
    bench.script(t["A"], "await b", "touch a.flag")
    bench.script(t["B"], "signal b", "await a", "touch b.flag", turn=1)
    bench.script(t["B"], "rm a.flag", turn=2)
    check = 'if [ -e a.flag ] && [ -e b.flag ]; then echo "two" "flags"; exit 1; fi'

    with bench.running(project, "--agents", 2, "--check", check) as runner:
        eventually(lambda: status(api, t["A"]) == "DONE")
        bench.signal("a")
        ends(runner)

    assert "two flags" in bench.inputs(t["B"])[1]
    assert bench.landed(project) == [t["A"], t["B"]]
    for tip in bench.git("rev-list", "--first-parent", f"piyaz/{project}").split():
        assert not {"a.flag", "b.flag"} <= set(bench.files(tip))


def test_work_lands_only_after_the_reviewer_approves(api, bench, project):
    ref = api.new_task(project)
    bench.script(ref, 'echo "$TURN" > work.txt')
    meddle = "echo mine > work.txt; git commit -qam Meddle"
    bench.script(ref, "echo Looks fine", role="reviewer", turn=1)
    objection = report(verdict="request_changes", note="Count to two")
    bench.script(ref, meddle, objection, role="reviewer", turn=2)
    look = 'test "$(git diff --name-only $PIYAZ_GQL_RANGE)" = work.txt'
    bench.script(ref, look, meddle, report(verdict="approve"), role="reviewer", turn=3)

    bench.work(project, *bench.reviewer, "--check", 'echo "$PIYAZ_GQL_TASK" >> "$DESK/checks"')

    assert "Count to two" in bench.inputs(ref)[1]
    assert len(bench.inputs(ref, "reviewer")) == 3
    assert bench.git("show", f"piyaz/{project}:work.txt") == "2"
    assert (status(api, ref), bench.landed(project)) == ("DONE", [ref])
    assert (bench.desk / "checks").read_text().split() == [ref, ref]  # once for each submission


def test_what_a_person_approves_is_landed_or_else_reopened(api, bench):
    project, t = api.graph("C>A B")
    api.do("projectUpdate", projectId=project, requireReview=True)
    bench.script(t["A"], "echo a > shared.txt")
    bench.script(t["B"], 'echo "b$TURN" > shared.txt')
    bench.script(t["C"], "grep -q a shared.txt", BUILD)

    bench.work(project, code=NEEDS_PERSON)
    assert bench.landed(project) == []
    for name in "AB":
        api.do("reviewSubmit", "task { ref }", taskId=t[name], verdict="APPROVE")

    with bench.running(project, "--watch") as runner:
        for name in "CB":
            eventually(lambda name=name: status(api, t[name]) == "IN_REVIEW")
        for name in "CB":
            api.do("reviewSubmit", "task { ref }", taskId=t[name], verdict="APPROVE")
        ends(runner)

    assert "could not be landed" in bench.inputs(t["B"])[1]
    assert sorted(bench.landed(project)) == sorted(t.values())
    assert bench.git("show", f"piyaz/{project}:shared.txt") == "b2"


def test_a_branch_or_commit_from_the_server_is_only_ever_a_name(api, bench):
    project, t = api.graph("C>A(done) C>B(done) D")
    theirs = bench.commit_on("theirs", {"a.txt": "by hand"})
    begun = bench.commit_on("begun", {"d.txt": "half"})
    planted = bench.folder / "planted"
    api.update(t["A"], commit=theirs[:10])
    api.update(t["B"], commit="f" * 40, branch=f"--output={planted}")
    api.update(t["D"], commit=f"--output={planted}", branch="begun")
    bench.script(t["C"], "test -f a.txt", f"test -f {t['B']}.txt", BUILD)
    bench.script(t["D"], "test -f d.txt", BUILD)

    bench.work(project)

    assert "is not in the repository" in bench.inputs(t["B"])[0]
    assert [len(bench.inputs(t[name])) for name in "ABCD"] == [0, 1, 1, 1]
    assert bench.git("rev-parse", "theirs", "begun").split() == [theirs, begun]
    assert not planted.exists()


def test_a_question_keeps_the_work_until_it_is_answered(api, bench, project):
    ref = api.new_task(project)
    bench.script(ref, "touch half.txt", report(question="Which colour?"), turn=1)
    bench.script(ref, "test -f half.txt", BUILD, turn=2)

    assert "Which colour?" in bench.work(project, code=NEEDS_PERSON)
    assert bench.landed(project) == []
    (question,) = refs(api.task(ref, "blockers { nodes { ref } }")["blockers"])
    api.do("questionAnswer", "question { ref }", questionId=question, answer="Teal, please")
    bench.work(project)

    assert "Teal, please" in bench.inputs(ref)[1]
    assert "half.txt" in bench.files(f"piyaz/{project}")


@pytest.mark.parametrize("reviewed", [False, True])
def test_a_task_grows_into_a_plan(api, bench, project, reviewed):
    parent = api.new_task(project, "Build what PRD.md says", tags=["app"])
    after = api.new_task(project, needs=[parent], tags=["app"])
    first, second, idea = (f"{project}-{number}" for number in (3, 4, 5))
    needs = [{"key": "base", "note": "Reads the file that it writes"}]
    subtasks = [{"key": "base", "title": "Base"}, {"title": "Top", "dependsOn": needs}]
    said = report(subtasks=subtasks, followUps=[{"title": "Tidy the docs"}])
    bench.script(parent, "touch outline.txt", said, turn=1)
    bench.script(second, f"test -f {first}.txt", BUILD)
    bench.script(after, f"test -f {second}.txt", "test -f outline.txt", BUILD)

    bench.work(project, "--tags", "app", *(bench.reviewer if reviewed else ()))

    assert bench.landed(project) == [first, second, parent, after]
    assert len(bench.inputs(parent, "reviewer")) == reviewed
    assert refs(api.task(parent, "children { nodes { ref } }")["children"]) == [first, second]
    draft = api.task(idea, "status edges { nodes { edgeType targetTask { ref } } }")
    relation = {"edgeType": "RELATES_TO", "targetTask": {"ref": parent}}
    assert draft == {"status": "DRAFT", "edges": {"nodes": [relation]}}


def test_a_stale_task_is_run_again_with_what_changed(api, bench, project):
    ref = api.new_task(project, description="Use port 80")
    bench.script(ref, "signal started", "await changed", "echo 80 > port", turn=1)
    bench.script(ref, "grep -q 80 port", "echo 443 > port", turn=2)

    with bench.running(project) as runner:
        bench.wait_for("started")
        api.update(ref, description="Use port 443")
        bench.signal("changed")
        ends(runner)

    news = bench.inputs(ref)[1].partition("## Before you start")[2]
    assert "before: Use port 80" in news and "after: Use port 443" in news
    assert (api.task(ref)["stale"], len(notes(api, ref))) == (False, 1)
    assert bench.landed(project) == [ref]
    assert bench.git("show", f"piyaz/{project}:port") == "443"


def test_a_prerequisite_added_during_the_check_is_waited_for(api, bench, project):
    ref = api.new_task(project)
    wait = ': > "$DESK/checking"; until [ -e "$DESK/added" ]; do sleep 0.05; done'
    check = f'[ -z "$PIYAZ_GQL_TASK" ] || {{ {wait}; }}'

    with bench.running(project, "--check", check) as runner:
        bench.wait_for("checking")
        api.link(ref, new := api.new_task(project))
        bench.script(ref, f"test -f {new}.txt", "touch adjusted.txt", turn=2)
        bench.signal("added")
        ends(runner)

    assert bench.landed(project) == [new, ref]


def test_a_time_out_ends_the_whole_tree_and_keeps_the_work(api, bench, project):
    ref = api.new_task(project)
    stubborn = "(trap '' TERM; exec env -i setsid sleep 600) & echo $! >> \"$DESK/pids\""
    bench.script(ref, "touch half.txt", stubborn, HANG)

    bench.work(project, "--timeout", 2, "--max-tasks", 1)

    task = api.task(ref, "status handoverNote branch")
    assert task["status"] == "PLANNED" and "timed out" in task["handoverNote"]
    assert "half.txt" in bench.files(task["branch"])
    assert [is_alive(pid) for pid in bench.pids()] == [False, False]


def test_children_that_an_agent_leaves_running_are_ended(api, bench, project):
    ref = api.new_task(project)
    starts = "sleep 600", "setsid sleep 600", "env -i sleep 600"
    bench.script(ref, *(f'{start} & echo $! >> "$DESK/pids"' for start in starts), BUILD)

    bench.work(project)

    assert [is_alive(pid) for pid in bench.pids()] == [False] * 3
    assert status(api, ref) == "DONE"


def test_a_lost_claim_ends_the_agent_and_nothing_lands(api, bench, project):
    ref = api.new_task(project)
    bench.script(ref, "touch half.txt", HANG)

    with bench.running(project) as runner:
        bench.wait_for("started")
        api.update(ref, status="CANCELLED", overrideClaim=True)
        ends(runner)

    assert not is_alive(*bench.pids())
    assert (status(api, ref), bench.landed(project)) == ("CANCELLED", [])
    assert "half.txt" in bench.files(bench.git("branch", "--list", f"piyaz/{ref}-*"))


def test_a_task_that_is_taken_away_and_claimed_again_has_one_agent_at_a_time(api, bench, project):
    ref = api.new_task(project)
    bench.script(ref, "touch half.txt", HANG, turn=1)
    bench.script(ref, "test -f half.txt", 'if kill -0 $(cat "$DESK/pids"); then exit 1; fi', BUILD)

    with bench.running(project, "--agents", 2) as runner:
        bench.wait_for("started")
        api.update(ref, status="PLANNED", overrideClaim=True)
        ends(runner)

    assert (len(bench.inputs(ref)), bench.landed(project)) == (2, [ref])


def test_100_mb_of_output_fill_neither_memory_nor_disk(api, bench, project):
    ref = api.new_task(project)
    peak = 'ps -o rss= -p $PPID > "$DESK/kibibytes"'
    bench.script(ref, "yes 'much noise' | head -c 100000000", peak, "echo; echo The end", BUILD)

    bench.work(project)

    record = api.task(ref)["executionRecord"]
    assert record.endswith("The end") and len(record) < 5_000
    (log,) = bench.logs(ref)
    assert log.stat().st_size < 10**7 and b"The end" in log.read_bytes()[-100:]
    assert int((bench.desk / "kibibytes").read_text()) < 100_000


def test_agents_that_use_git_for_themselves_lose_nothing(api, bench):
    project, t = api.graph("A B C D E F")
    commit = "git add --all --force; git commit -qm 'My own'"
    bench.script(t["A"], "touch a1", report(record="Done"), commit, "touch a2")
    bench.script(t["B"], "git switch -qc mine", "touch b1", commit, "touch b2")
    bench.script(t["C"], "touch c1", "git add c1", "git commit -q --amend -m Rewritten")
    bench.script(t["D"], "rm -r .git", "touch d1")
    bench.script(t["E"], "git switch -qc from-main main", "touch e1")
    bench.script(t["F"], "touch f1", commit, "git switch -q main")

    bench.work(project)

    assert bench.files(f"piyaz/{project}") == "a1 a2 b1 b2 c1 d1 e1 f1 shared.txt".split()
    assert "My own" not in bench.git("log", "--all", "--format=%s")
    assert bench.git("branch", "--list", "mine", "from-main") == ""
    assert bench.is_tidy()


def test_a_nested_repository_is_set_aside_and_the_rest_lands(api, bench, project):
    ref = api.new_task(project)
    nested = "git init -q inner", "echo precious > inner/file", "git worktree add -q .side/one"
    bench.script(ref, *nested, BUILD)

    assert "- inner/" in bench.work(project)

    assert bench.files(f"piyaz/{project}") == [f"{ref}.txt", "shared.txt"]
    assert [path.read_text() for path in bench.set_aside("inner/file")] == ["precious\n"]
    assert bench.is_tidy()


def test_a_refused_report_goes_back_to_the_same_attempt(api, bench, project):
    ring = [{"key": a, "title": a, "dependsOn": [{"key": b}]} for a, b in ("xy", "yx")]
    failures = {
        "Invalid JSON": "report '{\"record\": '",
        "checked_criteria": report(checked_criteria=["c1"]),
        "no criterion": report(record="Unwanted", checkedCriteria=["c9"]),
        "ring": report(record="Unwanted", subtasks=ring),
        "must be a file": 'mkfifo "$PIYAZ_GQL_REPORT"',
    }
    tasks = {reason: api.new_task(project) for reason in failures}
    for reason, ref in tasks.items():
        bench.script(ref, BUILD, failures[reason], turn=1)
        bench.script(ref, "cat .piyaz-gql/*.json || true", report(mood="Good"), turn=2)

    bench.work(project, "--agents", 2)

    for reason, ref in tasks.items():
        assert reason in bench.inputs(ref)[1]
        assert api.task(ref, "attempts status") == {"attempts": 1, "status": "DONE"}
        assert "'mood' is unknown" in bench.logs(ref)[0].read_text()
    assert '"Unwanted"' in bench.logs(tasks["ring"])[0].read_text()
    assert api.project(project, "progress { total }")["progress"]["total"] == len(tasks)


def test_failed_attempts_are_released_with_the_reason(api, bench):
    project, t = api.graph("A B C")
    bench.script(t["A"], "touch half", "echo Out of ideas >&2; exit 3", turn=1)
    bench.script(t["B"], "true", turn=1)
    for turn in (1, 2, 3):
        bench.script(t["C"], "touch c", "report nonsense", turn=turn)

    bench.work(project)

    reasons = {"A": "exited with status 3", "B": "changed nothing", "C": "Invalid JSON"}
    for name, reason in reasons.items():
        assert reason in notes(api, t[name])[0]
        assert api.task(t[name], "attempts executionRecord") == {
            "attempts": 2,
            "executionRecord": None,
        }
    assert "Out of ideas" in bench.inputs(t["A"])[1]
    assert "half" in bench.files(f"piyaz/{project}")


def test_a_task_that_always_fails_is_left_to_a_person(api, bench):
    project, t = api.graph("A B")
    bench.script(t["A"], "exit 1")

    bench.work(project, code=NEEDS_PERSON)

    assert (len(bench.inputs(t["A"])), bench.landed(project)) == (5, [t["B"]])


@pytest.mark.parametrize("agents", [1, 4])
def test_three_quick_failures_stop_the_run_and_cost_no_attempts(api, bench, agents):
    project, t = api.graph("A B C D E")
    bench.script("default", "echo Please sign in >&2", "exit 1")

    output = bench.work(project, "--agents", agents, code=1)

    assert "Please sign in" in output
    for ref in t.values():
        assert api.task(ref, "status attempts") == {"status": "PLANNED", "attempts": 0}
    assert bench.is_tidy()


def test_a_check_that_fails_without_any_work_too_stops_the_run(api, bench):
    project, t = api.graph("A B C D")
    bench.script("default", 'echo "$TURN" > "$REF.txt"')

    output = bench.work(project, "--check", "no-such-program -q", code=1)

    assert f"as piyaz/{project} does without it" in output
    assert f"On piyaz/{project} as it is, the check `no-such-program -q` exited" in output
    assert {status(api, ref) for ref in t.values()} == {"PLANNED"}
    assert {api.task(ref, "attempts")["attempts"] for ref in t.values()} == {0}
    assert bench.is_tidy()


@pytest.mark.parametrize("alone", [0, 5], ids=["passes", "has no tests yet"])
def test_work_that_fails_the_check_in_its_own_way_does_not_stop_the_run(api, bench, alone):
    project, t = api.graph("A B C")
    bench.script("default", 'echo "$TURN" > "$REF.txt"')
    check = f'test -e "$PIYAZ_GQL_TASK.txt" || exit {alone}; exit 1'

    bench.work(project, "--check", check, "--agents", 3, "--max-tasks", 3)

    assert [api.task(ref, "attempts")["attempts"] for ref in t.values()] == [1, 1, 1]


def test_a_reviewer_sees_a_mended_failure_only_as_a_past_attempt(api, bench, project):
    api.do("projectUpdate", projectId=project, requireReview=True)
    ref = api.new_task(project)
    api.update(advised := api.new_task(project), handoverNote="Use gcc")
    bench.script(ref, "touch mended", turn=2)
    bench.script(advised, "touch mended")
    check = "test -e mended || { echo '> assert 1'; echo ---; exit 1; }"

    output = bench.work(project, "--check", check, code=NEEDS_PERSON)

    task = api.task(ref, "status handoverNote pastAttempts { note }")
    assert (task["status"], task["handoverNote"]) == ("IN_REVIEW", None)
    assert task["pastAttempts"][0]["note"].endswith("ends:\n\n    > assert 1\n    ---")
    assert api.task(advised)["handoverNote"] == "Use gcc"
    assert f"what you approve is not on piyaz/{project} until" in output


def test_tags_that_no_task_has_are_named(api, bench, project):
    api.new_task(project, tags=["backend"])

    assert "No task is tagged bakend." in bench.work(project, "--tags", "bakend")


def test_a_tasks_text_reaches_no_shell_argument_or_terminal(api, bench, project):
    title = '--help $(touch "$DESK/run") `touch "$DESK/run"`; \'"* [/red] \x1b[2J ü\n../x'
    ref = api.new_task(project, title, description=title)
    bench.script(ref, 'test "$#" = 0', BUILD)

    output = bench.work(project, "--setup", "true", "--check", "true", *bench.reviewer)

    assert not (bench.desk / "run").exists() and "\x1b" not in output
    assert re.fullmatch(rf"piyaz/{ref}-[0-9a-f]{{6}}", api.task(ref, "branch")["branch"])
    assert '$(touch "$DESK/run")' in bench.git("log", "-1", "--format=%s", f"piyaz/{project}")


def test_a_repository_needs_no_commit_and_no_identity(api, tmp_path, project):
    bench = Bench(tmp_path, api, first_commit=False)
    bench.git("config", "user.useConfigOnly", "true")
    ref = api.new_task(project)
    bench.script(ref, "touch own", "git add own", "git commit -qm Own", BUILD)

    assert "checked out" in bench.work(project, "--into", "main", code=2)
    bench.work(project)

    bench.git("merge", "--quiet", f"piyaz/{project}")
    assert (bench.checkout / f"{ref}.txt").exists()


def test_setup_prepares_every_worktree_and_its_files_stay_out(api, bench, project):
    ref = api.new_task(project)
    bench.script(ref, "test -f lib/secret", "touch lib/code")
    setup = 'git clone -q "$HOME/my checkout" vendor; mkdir -p lib; touch lib/secret'

    bench.work(project, "--setup", setup, "--check", "test -f lib/secret")

    assert bench.files(f"piyaz/{project}") == ["lib/code", "shared.txt"]


def test_two_runners_share_a_project_through_a_remote(api, tmp_path):
    project, t = api.graph("E>A E>B F>C F>D")
    benches = [Bench(tmp_path / name, api, first_commit=name == "one") for name in ("one", "two")]
    for bench, other in (benches, benches[::-1]):
        bench.add_remote(tmp_path / "shared remote.git")
        # Neither goes on before the other has a task too.
        bench.script(
            "default", "signal busy", f'await "../../{other.folder.name}/desk/busy"', BUILD
        )
        for last, needs in {"E": "AB", "F": "CD"}.items():
            bench.script(t[last], *(f"test -f {t[need]}.txt" for need in needs), BUILD)
    arguments = project, "--remote", "origin", "--check", "true"

    with benches[0].running(*arguments) as one, benches[1].running(*arguments) as two:
        ends(one), ends(two)

    assert [api.task(ref)["attempts"] for ref in t.values()] == [1] * 6
    there = benches[0].git("ls-remote", "origin", f"refs/heads/piyaz/{project}").split()[0]
    for bench in benches:
        assert bench.git("rev-parse", f"piyaz/{project}") == there
        assert sorted(bench.landed(project)) == sorted(t.values())


def test_a_clone_on_the_main_line_joins_a_run_without_naming_the_base(
    api, bench, tmp_path, project
):
    first, remote = api.new_task(project), tmp_path / "remote.git"
    bench.add_remote(remote)
    bench.work(project, "--remote", "origin")
    second, other = api.new_task(project), Bench(tmp_path / "other", api, first_commit=False)
    other.add_remote(remote)

    other.work(project, "--remote", "origin")

    assert other.landed(project) == [first, second]


def test_finished_tasks_are_not_reopened_from_the_wrong_repository(api, bench, tmp_path, project):
    ref = api.new_task(project)
    bench.add_remote(tmp_path / "remote.git")
    bench.work(project)
    assert bench.git("ls-remote", "origin") == ""
    other = Bench(tmp_path / "other", api)

    assert f"lacks the work of {ref}" in other.work(project, code=1)
    other.git("branch", f"piyaz/{project}")
    assert "--remote" in other.work(project, code=1)

    assert status(api, ref) == "DONE"


def test_a_target_that_is_checked_out_meanwhile_is_not_moved(api, bench, project):
    ref = api.new_task(project)
    bench.script(ref, "signal started", "await switched", BUILD)

    with bench.running(project) as runner:
        bench.wait_for("started")
        assert "Another runner" in bench.work(project, code=1)
        bench.git("switch", "--quiet", f"piyaz/{project}")
        bench.signal("switched")
        assert "is checked out" in ends(runner, 2)

    assert (bench.git("status", "--short"), bench.landed(project)) == ("", [])
    assert api.task(ref, "status attempts") == {"status": "PLANNED", "attempts": 0}


def test_a_dry_run_shows_the_next_task_and_changes_nothing(api, bench, project):
    api.new_task(project, "Not ours", priority="URGENT", assignees=["someone"])
    ref = api.new_task(project, "Ours")
    revision = api.revision(project)
    bench.settings["PATH"] = f"{bench.desk}:{os.environ['PATH']}"
    (bench.desk / "claude").symlink_to(bench.desk / "agent")

    output = bench.work(project, "--dry-run", "--agent", "claude", agent=["--model", "x"])

    assert re.search(r"claude --print .* --model x\n", output)
    assert f"# {ref}: Ours" in output and "report.json" in output
    assert (api.revision(project), bench.git("branch")) == (revision, "* main")
    assert not bench.settings["XDG_STATE_HOME"].exists()


@pytest.mark.parametrize(
    ("arguments", "agent", "words"),
    [
        ([], [], "Name an agent"),
        ([], ["./absent"], "no program './absent'"),
        (["--agent", "other"], [], "claude, codex"),
        (["--into", "main"], None, "checked out"),
        (["--into=--force"], None, "name of a branch"),
        (["--remote=--upload-pack=x"], None, "no remote"),
        (["--timeout", "soon"], None, "--timeout"),
        (["--work-dir", "inside"], None, "inside the checkout"),
        (["--base", "absent"], None, "no branch 'absent'"),
        (["--copy", "../desk/*"], None, "outside the checkout"),
    ],
)
def test_a_mistake_is_named_before_anything_is_claimed(
    api, bench, project, arguments, agent, words
):
    ref = api.new_task(project)

    assert words in bench.work(project, *arguments, agent=agent, code=2)

    assert api.task(ref, "version") == {"version": 1}


def test_a_terminal_gets_a_live_table(api, bench, project):
    ref = api.new_task(project, "[bold]A title")
    bench.script(ref, "await seen", BUILD)
    bench.settings["TERM"] = "xterm"
    ours, theirs = pty.openpty()
    shown = b""

    with bench.running(project, stdout=theirs) as runner, open(ours, "rb", 0) as terminal:
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other side has closed
            while chunk := terminal.read(4096):
                shown += chunk
                if re.search(rb"%b +working +0:\d\d +\[bold\]A title" % ref.encode(), shown):
                    bench.signal("seen")
        assert runner.wait() == 0

    assert b"0 of 1 done" in shown and f"{ref} done".encode() in shown


def test_the_demo_builds_a_program_through_a_rejection_and_a_split(api, tmp_path):
    env = environment(PIYAZ_GQL_URL=api.url, PIYAZ_GQL_TOKEN=api.token, TMPDIR=tmp_path)
    command = [*COMMAND, "work", "--demo", "--pace", "0"]

    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    for words in ("sent back: An unknown", "split into 2", "total   7.15", "Ran 8 tests"):
        assert words in done.stdout
    assert re.findall("failed: (.*?):", done.stdout) == ["These new files are named like secrets"]
    (project,) = re.findall(r"`piyaz-gql inbox (DEMO\d*)` says", done.stdout)
    reasons = [entry["reason"] for entry in api.every(project, "attention", "reason")]
    assert sorted(reasons) == ["QUESTION", "REVIEW", "SUGGESTED"]
    assert done.stdout.rstrip().splitlines()[-1].startswith("No model was used")
