"""What the gate keeps from the target, on every path to it, and how criteria count."""

import subprocess

import pytest
from support.client import refs
from support.runs import BUILD, NEEDS_PERSON, ends, notes, report, status
from support.servers import eventually


def history(bench, *revisions):
    return bench.git("log", "--name-only", "--format=", *revisions).split()


def test_refused_files_fail_the_attempt_are_set_aside_and_are_never_pushed(api, bench, project):
    bench.commit({".gitignore": "data/\n*.db\n", "tests/a.py": "x", "piyaz.toml": ""})
    (bench.checkout / "data").mkdir()
    (bench.checkout / "cache").mkdir()
    (bench.checkout / "cache" / "only.db").write_text("the only copy")
    bench.add_remote(bench.folder / "remote.git")
    offences = {
        ".env": "echo KEY=made-up > .env; git add .env; git commit -qm Oops",
        "big.tar": "head -c 10000001 /dev/zero > big.tar",
        "data": 'ln -s "$PIYAZ_GQL_CHECKOUT/data" data',
        "forced.db": "touch forced.db; git add -f forced.db",
        "cache": "touch cache",
        "tests/a.py": "rm tests/a.py",
        "piyaz.toml": "echo 'check = \"true\"' > piyaz.toml",
    }
    ref = api.new_task(project)
    bench.script(ref, "touch kept", *offences.values(), turn=1)

    bench.work(project, "--remote", "origin", "--protect", "tests/**")

    assert all(f"- {path}\n" in notes(api, ref)[0] for path in offences)
    assert set(history(bench, "--all", "^main")) == {"kept", f"{ref}.txt"}
    assert bench.set_aside(".env")[0].read_text() == "KEY=made-up\n"
    assert api.task(ref, "status attempts") == {"status": "DONE", "attempts": 2}


def test_only_a_persons_naming_of_a_file_lets_it_through(api, bench, project):
    bench.commit({".gitignore": "*.db\n"})
    named = api.new_task(project, files=["test.pem", "seed.db"])
    parent, child = api.new_task(project), f"{project}-3"
    bench.script(named, "touch test.pem seed.db")
    bench.script(parent, report(subtasks=[{"title": "Mine", "files": [".env", "a.db", "a.py"]}]))
    bench.script(child, "touch .env a.py", turn=1)

    bench.work(project)

    assert "named like secrets" in notes(api, child)[0]
    assert set(history(bench, f"main..piyaz/{project}")) == {
        *("test.pem", "seed.db", "a.py", f"{child}.txt")
    }


def test_work_finished_elsewhere_passes_the_same_gate_with_its_whole_history(api, bench):
    project, t = api.graph("A(done) B(done) C(done)")
    bench.commit({".gitattributes": "*.lock -diff\n"})
    good = bench.commit_on("good", {"a.txt": "a"})
    bench.commit_on("leaky", {".env": "KEY=made-up", "b.txt": "b"})
    bench.git("switch", "--quiet", "leaky")
    bench.git("rm", "--quiet", ".env")
    leaky = bench.commit({})
    bench.git("switch", "--quiet", "main")
    marked = bench.commit_on("marked", {"uv.lock": "<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> x\n"})
    for name, commit in zip("ABC", (good, leaky, marked), strict=True):
        api.update(t[name], commit=commit)
    bench.script(t["C"], "echo 2 > uv.lock")

    bench.work(project)

    assert "- .env" in bench.inputs(t["B"])[0] and "- uv.lock" in bench.inputs(t["C"])[0]
    assert api.task(t["A"], "commit landedCommits") == {"commit": good, "landedCommits": [good]}
    assert bench.git("merge-base", good, f"piyaz/{project}") == good
    assert ".env" not in history(bench, f"piyaz/{project}")
    assert (bench.show(project, "b.txt"), bench.show(project, "uv.lock")) == ("b", "2")


@pytest.mark.parametrize(("side", "kept"), [("target", "a"), ("task", "b")])
def test_a_conflict_without_markers_needs_a_word_even_attempts_later(api, bench, side, kept):
    project, t = api.graph("A B")
    bench.commit({"sheet.bin": "\0", "old.py": "old\n"})
    bench.script(t["A"], "await b", r"printf 'a\0' > sheet.bin; rm old.py")
    both = r"printf 'b\0' > sheet.bin; echo new >> old.py"
    bench.script(t["B"], "signal b", "await a", both, turn=1)
    bench.script(t["B"], "exit 1", turn=2)
    bench.script(t["B"], BUILD, turn=3)
    bench.script(t["B"], report(keep={"sheet.bin": side, "old.py": side}), turn=4)

    with bench.running(project, "--agents", 2) as runner:
        eventually(lambda: status(api, t["A"]) == "DONE")
        bench.signal("a")
        ends(runner)

    assert "without markers" in notes(api, t["B"])[2] and "- old.py" in notes(api, t["B"])[2]
    assert bench.show(project, "sheet.bin") == f"{kept}\0"
    assert ("old.py" in bench.files(f"piyaz/{project}")) == (side == "task")


def test_criteria_count(api, bench, project):
    criteria = {"acceptanceCriteria": ["Parses", "Is fast"]}
    forgetful, silent, honest, blocked = (api.new_task(project, **criteria) for _ in range(4))
    bench.script(forgetful, BUILD, report(record="Built", checkedCriteria=["c1"]), turn=1)
    bench.script(forgetful, report(checkedCriteria=["c2"]), turn=2)
    bench.script(honest, BUILD, report(checkedCriteria=["c1"], unmet={"c2": "Takes a minute"}))
    bench.script(blocked, report(unmet={"c1": "No compiler"}))

    bench.work(project, "--check", "true", code=NEEDS_PERSON)

    assert bench.landed(project) == [forgetful]
    asked = bench.inputs(forgetful)[1].partition("## Before you start")[2].partition("##")[0]
    assert "- c2: Is fast" in asked and "c1" not in asked
    assert api.task(forgetful, "attempts executionRecord") == {
        "attempts": 1,
        "executionRecord": "Built",
    }
    assert [len(bench.inputs(ref)) for ref in (silent, honest, blocked)] == [2, 1, 1]
    inbox = api.every(project, "attention", "reason note task { ref description }")
    reviews = {e["task"]["ref"]: e["note"] for e in inbox if e["reason"] == "REVIEW"}
    assert set(reviews) == {silent, honest} and "Takes a minute" in reviews[honest]
    (question,) = (entry["task"] for entry in inbox if entry["reason"] == "QUESTION")
    assert "No compiler" in question["description"]


def test_allow_unchecked_lands_silent_work_but_not_no_work(api, bench, project):
    silent, idle = (api.new_task(project, acceptanceCriteria=["Parses"]) for _ in range(2))
    bench.script(idle, report(record="Nothing was built"))

    bench.work(project, "--allow-unchecked", "--max-tasks", 2)

    assert (bench.landed(project), len(bench.inputs(silent))) == ([silent], 1)
    assert "changed nothing, and left c1 unchecked" in notes(api, idle)[0]


def test_a_failed_check_leaves_no_tick_and_the_next_agent_gets_its_whole_output(
    api, bench, project
):
    ref = api.new_task(project, acceptanceCriteria=["Parses"])
    bench.script(ref, "touch bad", report(checkedCriteria=["c1"]), turn=1)
    bench.script(ref, 'cp .piyaz-gql/failed-check.log "$DESK"', "rm bad", report(question="And?"))
    check = "test ! -e bad || { seq 1000 1100; echo 1 FAILED; exit 1; }"

    bench.work(project, "--check", check, code=NEEDS_PERSON)

    assert api.task(ref, "acceptanceCriteria { checked }")["acceptanceCriteria"] == [
        {"checked": False}
    ]
    assert "1 FAILED" in notes(api, ref)[0] and "\n    1000\n" not in notes(api, ref)[0]
    assert "\n1000\n" in (bench.desk / "failed-check.log").read_text()


def test_work_that_was_sent_back_does_not_land_unchanged_or_under_its_children(api, bench, project):
    criteria = {"acceptanceCriteria": ["Parses"]}
    stubborn, parent = api.new_task(project, **criteria), api.new_task(project, **criteria)
    bench.script("default", BUILD, report(unmet={"c1": "Not yet"}))
    bench.work(project, code=NEEDS_PERSON)
    for ref in (stubborn, parent):
        api.do("reviewSubmit", taskId=ref, verdict="REQUEST_CHANGES", note="No")
    bench.script(stubborn, report(checkedCriteria=["c1"]))
    api.update(parent, status="PLANNED", removeCriteria=["c1"])
    bench.script(child := api.new_task(project, parentId=parent), BUILD)

    bench.work(project, code=NEEDS_PERSON)

    assert bench.landed(project) == [child]
    assert [status(api, ref) for ref in (stubborn, parent)] == ["IN_REVIEW", "DONE"]


def test_only_the_commit_that_was_approved_lands(api, bench, project):
    api.do("projectUpdate", projectId=project, requireReview=True)
    ref = api.new_task(project)
    bench.work(project, code=NEEDS_PERSON)
    api.do("reviewSubmit", taskId=ref, verdict="APPROVE")
    api.update(ref, commit=bench.commit_on("sly", {"sly.txt": "unseen"}))

    bench.work(project, code=NEEDS_PERSON)

    assert (status(api, ref), bench.landed(project)) == ("IN_REVIEW", [])


def test_a_failed_attempt_that_a_person_finishes_on_its_branch_lands(api, bench, project):
    ref = api.new_task(project)
    bench.script(ref, "touch half", "exit 1")
    bench.work(project, "--max-tasks", 1)
    bench.git("switch", "--quiet", api.task(ref, "branch")["branch"])
    api.update(ref, status="DONE", commit=bench.commit({"rest": "by hand"}))
    bench.git("switch", "--quiet", "main")

    bench.work(project)

    assert bench.git("rev-list", "--count", f"main..piyaz/{project}") == "1"
    assert bench.files(f"piyaz/{project}") == ["half", "rest", "shared.txt"]


def test_work_without_a_commit_is_named_or_left_for_a_person(api, bench, project):
    merged = api.new_task(project, status="DONE", prUrl="https://example.com/a/b/pull/1")
    dependent, by_hand = api.new_task(project, needs=[merged]), api.new_task(project)
    api.update(by_hand, status="IN_REVIEW")

    output = bench.work(project, *bench.reviewer, code=NEEDS_PERSON)

    assert f"Warning: {merged} is DONE and names a pull request" in output
    assert f"The work of {merged} is in a pull request" in bench.inputs(dependent)[0]
    assert (status(api, by_hand), bench.inputs(by_hand, "reviewer")) == ("IN_REVIEW", [])


def test_a_report_may_replace_a_decision_and_suggest_work_and_then_hang(api, bench, project):
    ref = api.new_task(project, decisions=["Use tabs"])
    replaced = [{"id": "d1", "text": "Use spaces", "reason": "The linter"}]
    said = report(supersedeDecisions=replaced, followUps=[{"title": "Tidy"}])
    bench.script(ref, BUILD, said, "sleep 600")

    bench.work(project, "--timeout", 2)

    task = api.task(ref, "status attempts decisions { text }")
    assert task == {"status": "DONE", "attempts": 1, "decisions": [{"text": "Use spaces"}]}
    assert api.every(project, "attention", "reason") == [{"reason": "SUGGESTED"}]


@pytest.mark.parametrize(("flags", "runs"), [([], 3), (["--approve-plans"], 1)])
def test_a_third_empty_split_or_any_that_needs_approval_asks_first(
    api, bench, project, flags, runs
):
    api.new_task(project)
    bench.script("default", report(subtasks=[{"title": "Tidy the code", "priority": "urgent"}]))

    bench.work(project, *flags, code=NEEDS_PERSON)

    assert len(list(bench.desk.glob("*.input*"))) == runs
    (entry,) = api.every(project, "attention", "reason task { description }")
    assert entry["reason"] == "QUESTION" and "- Tidy the code" in entry["task"]["description"]


def test_a_declined_push_asks_a_person_once_and_stops_no_other_task(api, bench):
    project, t = api.graph("A B")
    remote = bench.folder / "remote.git"
    bench.add_remote(remote)
    hook = remote / "hooks" / "pre-receive"
    hook.write_text(
        "#!/bin/sh\nread old new ref\ngit rev-list --objects $new | grep -q dist.tar || exit 0\n"
        'echo >> "$DESK/declined"; echo Too large >&2; exit 1\n'
    )
    hook.chmod(0o755)
    bench.script(t["A"], BUILD, "touch dist.tar", turn=1)
    bench.script(t["A"], "rm dist.tar", turn=2)
    arguments = project, "--remote", "origin", "--delete-branches"

    assert "Too large" in bench.work(*arguments, code=NEEDS_PERSON)
    assert (bench.landed(project), (bench.desk / "declined").read_text()) == ([t["B"]], "\n")
    (question,) = refs(api.task(t["A"], "blockers { nodes { ref } }")["blockers"])
    api.do("questionAnswer", questionId=question, answer="Leave it out")
    bench.work(*arguments)

    assert bench.landed(project) == [t["B"], t["A"]]
    pushed = subprocess.check_output(["git", "-C", remote, "branch"], text=True).split()
    assert pushed == [f"piyaz/{project}"] == bench.git("branch", "--list", "piyaz/*").split()


def test_a_setup_that_fails_on_the_target_costs_no_attempt(api, bench):
    project, t = api.graph("A B")
    setup = f'test "$PIYAZ_GQL_TASK" != {t["A"]} || {{ echo No disk; exit 1; }}'

    assert "No disk" in bench.work(project, "--setup", setup, code=1)

    assert api.task(t["A"], "attempts handoverNote") == {"attempts": 0, "handoverNote": None}
    assert bench.landed(project) == [t["B"]]
