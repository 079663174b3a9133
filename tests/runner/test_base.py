"""The team's branch: it reaches the agents, and shipped work is never built again."""

import pytest
from support.runs import BUILD, Bench, ends, status
from support.servers import eventually

APPEND = 'echo "$REF" >> shared.txt'


@pytest.fixture
def night(api, bench):
    """Three tasks have landed, each on top of the last."""
    project, t = api.graph("C>B>A")
    bench.script("default", BUILD, APPEND)
    bench.work(project)
    return project, f"piyaz/{project}", [t[name] for name in "ABC"]


def shipped(api, project):
    return [t["ref"] for t in api.every(project, "tasks", "ref shippedAt") if t["shippedAt"]]


def agent_runs(bench):
    return len(list(bench.desk.glob("*.agent.input*")))


def squash(bench, revision):
    bench.git("merge", "--quiet", "--squash", revision)
    bench.git("commit", "--quiet", "-m", "The night's work")


@pytest.mark.parametrize("is_deleted", [False, True], ids=["kept", "deleted"])
@pytest.mark.parametrize("how", ["merge", "rebase", "squash"])
def test_shipped_work_is_recognised_and_what_landed_since_is_kept(
    api, bench, night, how, is_deleted
):
    project, target, (a, b, c) = night
    bench.commit({"team.txt": "theirs"})
    if how == "merge":
        bench.git("merge", "--quiet", "--no-edit", f"{target}~")
    elif how == "rebase":
        bench.git("cherry-pick", f"main..{target}~")
    else:
        squash(bench, f"{target}~")
    bench.git("rm", "--quiet", f"{a}.txt")
    bench.commit({f"{b}.txt": "rewritten by the team"})
    if is_deleted:
        bench.git("branch", "-D", *bench.git("branch", "--list", "piyaz/*").split())
        bench.git("reflog", "expire", "--expire=now", "--all")
        bench.git("gc", "--quiet", "--prune=now")
    bench.script(d := api.new_task(project, needs=[c]), "test -f team.txt", BUILD)

    bench.work(project, "--check", "true")

    assert (sorted(shipped(api, project)), agent_runs(bench)) == (sorted([a, b]), 4)
    assert bench.git("diff", "--name-only", "main", target).split() == sorted(
        [f"{c}.txt", f"{d}.txt", "shared.txt"]
    )
    subjects = bench.git("log", "--no-merges", "--format=%s", f"main..{target}").splitlines()
    assert [subject.partition(":")[0] for subject in subjects] == [d, c]
    commit = api.task(c, "commit")["commit"]
    assert bench.git("merge-base", commit, target) == commit


def test_after_a_squash_with_an_edit_it_stops_until_told(api, bench, night):
    project, target, (a, _, c) = night
    bench.git("merge", "--quiet", "--squash", target)
    bench.commit({f"{a}.txt": "edited in review"})
    d = api.new_task(project, needs=[c])

    assert f"piyaz-gql shipped {project}" in bench.work(project, code=1)
    assert agent_runs(bench) == 3
    api.do("taskShip", "taskRefs", projectId=project)
    bench.work(project)

    assert bench.git("log", "--format=%s", f"main..{target}") == f"{d}: A task"
    assert bench.show(project, f"{a}.txt") == "edited in review"


def test_rebasing_the_target_is_harmless(api, bench, night):
    project, target, (a, _, c) = night
    bench.commit({"team.txt": "theirs"})
    bench.git("rebase", "--quiet", "main", target)
    bench.git("switch", "--quiet", "main")
    api.new_task(project, needs=[c])

    bench.work(project)

    assert (agent_runs(bench), len(bench.landed(project)), shipped(api, project)) == (4, 4, [])
    assert api.task(a, "commit")["commit"] == bench.git("rev-parse", f"{target}~3")


def test_a_target_that_is_being_rebased_counts_as_checked_out(api, bench, night):
    project, target, _ = night
    bench.git("-c", "sequence.editor=sed -i 1s/pick/edit/", "rebase", "-qi", "main", target)

    assert "unfinished rebase" in bench.work(project, code=2)


@pytest.mark.parametrize(
    "change", [["--force", "{}", "{}~"], ["-D", "{}"]], ids=["reset", "deleted"]
)
def test_no_agent_starts_without_landed_work(api, bench, night, change):
    project, target, (_, _, c) = night
    tip = bench.git("rev-parse", target)
    bench.git("branch", *(word.format(target) for word in change))
    api.new_task(project)

    output = bench.work(project, code=1)

    assert c in output.splitlines()[-1] and f"git branch --force {target} {tip}" in output
    assert (agent_runs(bench), status(api, c)) == (3, "DONE")


def test_a_conflict_with_the_base_is_one_urgent_task_while_other_work_goes_on(api, bench, night):
    project, target, (a, b, c) = night
    base = bench.commit({"shared.txt": "first\ntheirs\n", "piyaz.toml": ""})
    other, merge = api.new_task(project), f"{project}-5"
    bench.script(other, BUILD)
    bench.script(merge, "exit 1", turn=1)
    bench.script(merge, "grep -q '^<<<<<<<' shared.txt", "sed -i '/^[<=>]/d' shared.txt")

    bench.work(project, "--check", "true")

    assert api.project(project, "progress { total done }")["progress"] == {"total": 5, "done": 5}
    assert api.task(merge, "priority") == {"priority": "URGENT"}
    assert bench.landed(project)[3:] == [other, merge]
    assert bench.git("merge-base", base, target) == base
    assert set(bench.show(project, "shared.txt").split()) == {"first", "theirs", a, b, c}


def test_a_base_that_moves_during_the_run_is_merged_through_the_check(api, bench, project):
    question = api.new_task(project, kind="QUESTION")
    ref = api.new_task(project, needs=[question])
    bench.script(ref, "test -f team.txt", BUILD)
    check = 'git rev-parse HEAD >> "$DESK/checked"'

    with bench.running(project, "--watch", "--check", check) as runner:
        bench.wait_for("checked")
        base = bench.commit({"team.txt": "theirs"})
        eventually(lambda: bench.git("rev-parse", f"piyaz/{project}") == base)
        api.do("questionAnswer", questionId=question, answer="Go")
        ends(runner)

    assert base in (bench.desk / "checked").read_text() and len(bench.inputs(ref)) == 1


def test_a_target_that_the_runner_did_not_make_needs_its_base_named_once(api, bench, project):
    bench.git("branch", "work")
    bench.commit({"team.txt": "theirs"})

    assert "--base main" in bench.work(project, "--into", "work", code=2)
    bench.work(project, "--into", "work", "--base", "none")
    bench.work(project, "--into", "work")
    assert "team.txt" not in bench.files("work")
    bench.work(project, "--into", "work", "--base", "main")
    assert "team.txt" in bench.files("work")


def test_with_a_remote_the_base_is_the_teams_and_no_push_is_forced(api, bench, project, tmp_path):
    remote, target = tmp_path / "remote.git", f"piyaz/{project}"
    bench.add_remote(remote)
    bench.git("-C", str(remote), "config", "receive.denyNonFastForwards", "true")
    bench.git("push", "--quiet", "-u", "origin", "main")
    first = api.new_task(project)
    bench.work(project, "--remote", "origin")
    bench.commit({"private.txt": "not pushed"})
    team = Bench(tmp_path / "team", api)
    team.git("fetch", "--quiet", str(remote), "refs/heads/*:refs/remotes/theirs/*")
    team.git("reset", "--quiet", "--hard", "theirs/main")
    squash(team, f"theirs/{target}")
    team.commit({f"{first}.txt": "edited later"})
    team.git("push", "--quiet", str(remote), "main")
    second = api.new_task(project)

    bench.work(project, "--remote", "origin")

    assert shipped(api, project) == [first]
    assert bench.git("rev-parse", target) in bench.git("ls-remote", "origin", target)
    assert (
        bench.git("diff", "--name-only", team.git("rev-parse", "main"), target) == f"{second}.txt"
    )


def test_a_task_that_is_redone_adds_one_commit_and_a_revert_needs_no_agent(api, bench, night):
    project, target, (a, _, c) = night
    api.do("taskRedo", "task { ref }", taskId=c, note="Louder")
    bench.script(c, 'echo LOUD > "$REF.txt"')
    bench.work(project)
    assert bench.landed(project)[2:] == [c, c] and "Louder" in bench.inputs(c)[1]
    assert f"git show {bench.git('rev-parse', f'{target}~')[:12]}" in bench.inputs(c)[1]

    def revert(ref):
        return api.do("taskRevert", "task { ref }", taskId=ref, note="Unwanted")["task"]["ref"]

    easy = revert(c)
    bench.work(project, "--check", "true")  # or the next might start before this one has landed
    hard = revert(a)
    bench.script(hard, f"test ! -e {a}.txt", "grep -q '^<<<<<<<' shared.txt", "echo b > shared.txt")
    bench.work(project, "--check", "true")

    assert [len(bench.inputs(ref)) for ref in (easy, hard)] == [0, 1]
    assert not {f"{a}.txt", f"{c}.txt"} & set(bench.files(target))
    assert [status(api, ref) for ref in (a, c)] == ["CANCELLED"] * 2
