"""A repository as a newcomer brings it: a plan, and a way to test."""

import subprocess

PLAN = "specs/001-orders/tasks.md"


def new_repository(folder, check="true"):
    (folder / PLAN).parent.mkdir(parents=True)
    (folder / PLAN).write_text("- [ ] T001 Store orders\n")
    (folder / "Makefile").write_text(f"test:\n\t{check}\n")
    author = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    for words in ("init -q", "add -A", "commit -qm Start --no-gpg-sign --no-verify"):
        subprocess.run(["git", *author, *words.split()], cwd=folder, check=True)
    return folder
