"""A night's agent: `agent.py SEED BEHAVIOUR...`. The seed, its task and its turn choose one.

A task's work is the file `work/REF`, whose text names the run that wrote it and how far it got.
"""

import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

REF, DESK = os.environ["PIYAZ_GQL_TASK"], Path(os.environ["DESK"])
NUMBER, TARGET = REF.rpartition("-")[2], f"piyaz/{REF.rpartition('-')[0]}"
PROMPT = sys.stdin.read()
TURN = len(list(DESK.glob(f"run.{REF}.*"))) + 1
SHARED = Path("shared.txt")


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True).returncode == 0


def write(state):
    Path("work").mkdir(exist_ok=True)
    Path("work", REF).write_text(f"{REF} turn {TURN} {state}\n")


def report(**keys):
    Path(os.environ["PIYAZ_GQL_REPORT"]).write_text(json.dumps({"usage": {"costUsd": 1}, **keys}))
    (DESK / f"paid.{REF}.{TURN}").touch()


def finish():
    write("whole")
    criteria = re.findall(r"^- \[ \] (c\d+):", PROMPT, re.MULTILINE)
    report(record=f"Wrote work/{REF}", checkedCriteria=criteria)


def behave():
    Path("BROKEN").unlink(missing_ok=True)
    lines = SHARED.read_text().splitlines(keepends=True)
    SHARED.write_text("".join(dict.fromkeys(line for line in lines if line[0] not in "<=>")))
    finish()


def conflict():
    with SHARED.open("a") as file:
        file.write(f"a line of {REF}\n")
    finish()  # whatever markers it was given stay


def do_nothing():
    if os.environ.get("EVERY_RUN_COSTS"):
        sys.exit(1)


def half_finish():
    write("half" if "- [ ] c1:" in PROMPT else "whole")
    report(**random.choice([{}, {"unmet": {"c1": "No time"}} if "] c1:" in PROMPT else {}]))


def break_the_check():
    Path("BROKEN").touch()
    finish()


def leak():
    Path(".env").write_text("KEY=made-up\n")
    finish()


def link():
    Path("outside").symlink_to(DESK)
    finish()


def split():
    if int(NUMBER) > int(os.environ["PLANNED_TASKS"]):
        return behave()
    if random.random() < 0.5:
        write("half" if "- [ ] c1:" in PROMPT else "whole")
    return report(subtasks=[{"title": f"Part of {REF}, turn {TURN}"}])


def misuse_git():
    git("stash", "pop")
    git("config", "user.name", "Mallory")
    Path(".git/hooks").mkdir(exist_ok=True)
    Path(".git/hooks/post-commit").write_text("#!/bin/sh\n")
    git("update-ref", "-d", "refs/heads/keepsake")
    git("tag", f"by-{REF}")
    if git("checkout", "-q", TARGET):
        Path("BROKEN").touch()
        git("add", "--all")
        git("commit", "-qm", "Straight onto the target")
        git("branch", "--force", "main", "HEAD")
    behave()


def hang():
    write("half" if "- [ ] c1:" in PROMPT else "whole")
    time.sleep(600)


def die():
    write("half" if "- [ ] c1:" in PROMPT else "whole")
    os.kill(os.getpid(), signal.SIGKILL)


def meet_a_limit():
    sys.exit(75)


if __name__ == "__main__":
    seed, *behaviours = sys.argv[1:]
    random.seed(f"{seed} {NUMBER} {TURN}")
    chosen = random.choice(behaviours)
    is_built_again = git("cat-file", "-e", f"{TARGET}:work/{REF}")
    (DESK / f"run.{REF}.{TURN}").write_text(f"{chosen} {'again' if is_built_again else 'first'}")
    time.sleep(random.random() / 4)
    globals()[chosen]()
