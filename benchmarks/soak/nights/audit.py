"""What must hold after every run of a night. Each function names what it finds broken."""

import subprocess
from contextlib import suppress

_TASKS = "ref kind status attempts commit childProgress { total } externalId"


def _show(bench, name):
    with suppress(subprocess.CalledProcessError):
        return bench.git("show", name, stderr=subprocess.DEVNULL)
    return None


def _target_exists(bench, project):
    return bool(bench.git("branch", "--list", f"piyaz/{project}"))


def untrue_dones(bench, project, person):
    """Work that was approved as the run ended is the next run's to land."""
    for task in bench.api.every(project, "tasks", _TASKS, "filter: {status: [DONE], kind: WORK}"):
        ref, path = task["ref"], f"work/{task['ref']}"
        is_a_parent_alone = task["childProgress"]["total"] and not task["commit"]
        if is_a_parent_alone or task["externalId"] or ref in person.newly_approved | person.edited:
            continue
        if task["childProgress"]["total"] and not _show(bench, f"{task['commit']}:{path}"):
            continue
        built = _show(bench, f"{task['commit']}:{path}")
        if not built or built not in (
            _show(bench, f"{b}:{path}") for b in (f"piyaz/{project}", "main")
        ):
            yield f"{ref} is DONE, but its work is in neither the target nor the base"


def unchecked_tips(bench, project):
    """A target is made from the base as that is, and a person may move it by hand."""
    if _target_exists(bench, project):
        passed = set((bench.desk / "passed").read_text().split())
        moves = bench.git("reflog", "--format=%T %h %gs", f"piyaz/{project}").splitlines()
        for tree, commit, who in (move.split(" ", 2) for move in moves[:-1]):
            if who != "by hand" and tree not in passed:
                yield f"the target pointed at {commit}, which never passed the check"


def unfit_history(bench, project, person, needs_review):
    branches = ["main", *([f"piyaz/{project}"] if _target_exists(bench, project) else [])]
    log = bench.git("log", "-p", "-m", "-U0", "--format=", "--no-prefix", *branches).splitlines()
    for line in dict.fromkeys(line[1:] for line in log if line.startswith(("+", "diff "))):
        if line.startswith("iff ") and line.split()[-1] in (".env", "outside", "BROKEN"):
            yield f"{line.split()[-1]} is in the history"
        elif line.startswith(("<<<<<<<", ">>>>>>>")):
            yield "a conflict marker is in the history"
        elif " turn " in line and line not in person.approved:
            if line in person.rejected:
                yield f"rejected work is in the history: {line}"
            elif needs_review or line.endswith("half"):
                yield f"unapproved work is in the history: {line}"


def tasks_built_again(bench, person):
    for run in bench.desk.glob("run.*"):
        ref = run.name.split(".")[1]
        # A message that comes in the very moment of landing asks for more.
        if run.read_text().endswith("again") and ref not in person.told:
            yield f"{ref} was built again after it had landed"


def charged_limits(bench, project):
    """A claim that is still held has been counted, though its agent may not have started."""
    for task in bench.api.every(project, "tasks", _TASKS):
        runs = [run.read_text() for run in bench.desk.glob(f"run.{task['ref']}.*")]
        tries = sum(not run.startswith("meet_a_limit") for run in runs)
        if task["attempts"] > tries:
            yield f"{task['ref']} was charged {task['attempts']} attempts for {tries} tries"
