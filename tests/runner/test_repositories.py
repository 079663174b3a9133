"""Repositories as people have them, on each git that is installed."""

import glob
import os
import shutil
import subprocess
import sys

import pytest
from support.runs import BUILD, NEEDS_PERSON, Bench, ends, is_alive, status

NEWEST_GIT = shutil.which("newest-git")  # .ci/run links conda-forge's


@pytest.fixture(params=["git", "newest-git"])
def bench(request, tmp_path, api, monkeypatch):
    if request.param == "newest-git":
        if not NEWEST_GIT:
            pytest.skip("there is no newest-git on PATH")
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin" / "git").symlink_to(os.path.realpath(NEWEST_GIT))
        monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    return Bench(tmp_path, api)


def start_from_a_clone(bench, *options):
    origin = bench.checkout.rename(bench.folder / "origin")
    bench.checkout.mkdir()
    bench.git("-C", str(origin), "config", "uploadpack.allowFilter", "true")
    bench.git("clone", "--quiet", *options, origin.as_uri(), ".")


def test_nothing_done_with_git_in_a_folder_reaches_the_user_and_no_hook_runs(api, bench, project):
    bench.add_remote(bench.folder / "remote.git")
    (bench.checkout / "shared.txt").write_text("my private draft")
    bench.git("stash", "--quiet")
    trap = f'echo ran >> "{bench.desk}/hooks"'
    events = "pre-push reference-transaction post-checkout post-index-change".split()
    for event in events:
        (hook := bench.checkout / ".git" / "hooks" / event).write_text(f"#!/bin/sh\n{trap}\n")
        hook.chmod(0o755)
    with (bench.checkout / ".git" / "config").open("a") as config:
        config.write(f'[hook "my.trap"]\ncommand = {trap.replace(chr(34), chr(39))}\n')
        config.writelines(f"event = {event}\n" for event in events)
    mine = "for-each-ref", "refs/stash", "refs/tags", "refs/heads/main"
    before = bench.git(*mine), (bench.checkout / ".git" / "config").read_text()
    ref = api.new_task(project)
    bench.script(
        ref,
        "git stash pop || true",
        'test -z "$(git remote)"',
        "git checkout -q piyaz/${REF%-*}; touch sly",
        "git add sly; git commit -qm Sly; git rm -q sly",
        "git branch --force main; git tag mine",
        BUILD,
        f"git config core.fsmonitor '{trap}'; git config filter.trap.clean '{trap}'",
        "echo '* filter=trap' > .git/info/attributes",
    )

    bench.work(project, "--remote", "origin", "--check", "git tag from-the-check")

    assert (bench.git(*mine), (bench.checkout / ".git" / "config").read_text()) == before
    assert not (bench.desk / "hooks").exists()
    assert bench.git("diff", "--name-only", "main", f"piyaz/{project}") == f"{ref}.txt"


@pytest.mark.parametrize(
    "options",
    [["--depth=1"], ["--sparse", "--filter=blob:none"], ["--ref-format=reftable"]],
    ids=["shallow", "sparse and partial", "reftable"],
)
def test_clones_of_each_kind_work_and_merges_follow_the_attributes(api, bench, options):
    if "reftable" in options[0] and "--ref-format" not in usage_of(bench, "clone"):
        pytest.skip("this git has no reftable")
    bench.commit({".gitattributes": "log.txt merge=union\n", "deep/log.txt": "", "deep/a": "a"})
    start_from_a_clone(bench, *options)
    project, t = api.graph("A B")
    for name, other in ("AB", "BA"):
        wait = f"signal {name}", f"await {other}"
        own = "git commit -qam Mine", "git log > /dev/null"
        bench.script(t[name], *wait, "test -f deep/a", f"echo {name} >> deep/log.txt", *own)

    bench.work(project, "--agents", 2, "--check", "test -f deep/a")

    assert sorted(bench.show(project, "deep/log.txt").split()) == ["A", "B"]
    assert [len(bench.inputs(ref)) for ref in t.values()] == [1, 1]
    bench.git("merge", "--quiet", f"piyaz/{project}")
    bench.git("fsck", "--no-dangling", "--no-progress")


def usage_of(bench, command):
    asked = subprocess.run(["git", command, "-h"], capture_output=True, text=True)
    return (asked.stdout + asked.stderr).replace("[no-]", "")


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="there is no git-lfs on PATH")
def test_lfs_files_are_read_stored_and_pushed(api, bench, project):
    bench.git("lfs", "install", "--local")
    bench.git("lfs", "track", "*.psd")
    bench.commit({"old.psd": "a picture"})
    remote = bench.folder / "remote.git"
    bench.add_remote(remote)
    bench.git("remote", "set-url", "origin", remote.as_uri())
    bench.script(api.new_task(project), "grep -q picture old.psd", "echo another > new.psd")

    bench.work(project, "--remote", "origin", "--check", "grep -q picture old.psd")

    assert "oid sha256:" in bench.show(project, "new.psd")
    bench.git("merge", "--quiet", f"piyaz/{project}")
    assert (bench.checkout / "new.psd").read_text() == "another\n"
    assert "another\n" in [p.read_text() for p in remote.glob("lfs/objects/*/*/*")]


def test_a_submodule_is_filled_and_a_change_in_it_becomes_a_question(api, bench, tmp_path):
    library = Bench(tmp_path / "library", api)
    bench.git(
        "-c", "protocol.file.allow=always", "submodule", "-q", "add", str(library.checkout), "lib"
    )
    bench.commit({})
    shutil.rmtree(library.checkout)
    project, t = api.graph("A B")
    bench.script(t["A"], "grep -q first lib/shared.txt", "git status > /dev/null", BUILD)
    bench.script(t["B"], BUILD, "echo precious > lib/shared.txt", "git -C lib commit -qam Mine")

    output = bench.work(project, "--check", "test -f lib/shared.txt", code=NEEDS_PERSON)

    assert "changes in the submodule" in output and bench.landed(project) == [t["A"]]
    assert bench.set_aside("lib/shared.txt")[0].read_text() == "precious\n"
    branch = api.task(t["B"], "branch")["branch"]
    assert bench.git("diff", "--name-only", f"piyaz/{project}...{branch}") == f"{t['B']}.txt"


@pytest.fixture
def plain(tmp_path, api):
    """For what does not depend on git's version."""
    return Bench(tmp_path, api)


def test_what_a_setup_or_a_sandbox_writes_is_work_only_if_the_agent_changes_it(api, plain):
    project, t = api.graph("B>A")
    plain.commit({"lock.json": "v0\n", "stale.txt": "x"})
    setup = 'echo "$PWD" > lock.json; rm -f stale.txt; echo made > generated'
    plain.script(t["A"], setup, ": > .bashrc; : > .gitignore; : > .gitkeep")
    plain.script(t["B"], "echo mine > lock.json")

    plain.work(project, "--setup", setup)

    changed = plain.git("log", "--name-only", "--format=", f"main..piyaz/{project}")
    assert changed.split() == ["lock.json", ".gitkeep"]


def test_folders_get_copies_slots_and_a_teardown_even_after_a_crash(api, plain):
    project, t = api.graph("A B")
    plain.commit({".gitignore": ".env\n", "app/readme": ""})
    (plain.checkout / "app" / ".env").write_text("KEY=made-up-value\n")
    note = (
        'echo "$PIYAZ_GQL_SLOT $PIYAZ_GQL_FREE_PORT $PIYAZ_GQL_CHECKOUT ${PWD##*/}" >> "$DESK/%s"'
    )
    commands = "--setup", note % "up", "--teardown", note % "down", "--copy", ".env"
    for name in "AB":
        plain.script(t[name], 'echo $$ >> "$DESK/pids"', f"signal {name}", "sleep 600", turn=1)
    plain.script("default", "cat .env", "git add --force .env", BUILD)
    top, plain.checkout = plain.checkout, plain.checkout / "app"

    with plain.running(project, "--agents", 2, *commands) as runner:
        plain.wait_for("A"), plain.wait_for("B")
        runner.kill()
    plain.work(project, "--agents", 2, *commands)

    up, down = ((plain.desk / name).read_text().splitlines() for name in ("up", "down"))
    assert sorted(up) == sorted(down) and len(up) == 4 and not any(map(is_alive, plain.pids()))
    assert all(line.endswith(f" {top} app") for line in up)
    assert len({word for line in up[:2] for word in line.split()[:2]}) == 4
    assert plain.files(f"piyaz/{project}") == [*(f"{r}.txt" for r in t.values()), "readme"]
    assert api.task(t["A"])["executionRecord"] == "KEY=[masked]"


@pytest.mark.parametrize("kind", ["path", "finder", "other"])
def test_an_editable_install_imports_the_work_or_stops_the_run(api, plain, project, kind):
    plain.commit({"src/calc/__init__.py": "one = 1\n"})
    venv, source = plain.folder / "venv", plain.checkout / "src"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = map(plain.folder.joinpath, glob.glob(f"{venv}/lib/*/site-packages"))
    (packages / "calc-1.dist-info").mkdir()
    install = f'{{"url": "{plain.checkout.as_uri()}", "dir_info": {{"editable": true}}}}'
    (packages / "calc-1.dist-info" / "direct_url.json").write_text(install)
    (packages / "__editable___calc.py").write_text(
        f"MAPPING = {{'calc': {str(source / 'calc')!r}}}"
    )
    line = {"path": source, "finder": "import __editable___calc", "other": ""}[kind]
    (packages / "calc.pth").write_text(f"{line}\n")
    plain.settings["PATH"] = f"{venv / 'bin'}:{os.environ['PATH']}"
    plain.script(ref := api.new_task(project), "echo 'one = 2' > src/calc/__init__.py")
    check = "python -B -c 'import calc; exit(calc.one != 2)'"

    output = plain.work(project, "--check", check, code=2 if kind == "other" else 0)

    assert ("Deactivate" in output, status(api, ref)) in [(True, "PLANNED"), (False, "DONE")]


def test_a_tasks_branch_that_a_person_has_checked_out_is_not_moved(api, plain, project):
    ref = api.new_task(project)
    plain.script(ref, "touch half", "exit 1", turn=1)
    plain.work(project, "--max-tasks", 1)
    plain.git("switch", "--quiet", api.task(ref, "branch")["branch"])
    head = plain.commit({"mine": "a hand"})

    with plain.running(project, "--delete-branches") as runner:
        ends(runner)

    assert (plain.git("rev-parse", "HEAD"), plain.git("status", "--short")) == (head, "")
    assert {"half", "mine", f"{ref}.txt"} < set(plain.files(f"piyaz/{project}"))
