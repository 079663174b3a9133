"""Takes over what version 0.1.0 left in the work folder. Its agents worked in linked worktrees."""

from pathlib import Path
from typing import Any

from piyaz_gql.runner.folders.changes import content_of
from piyaz_gql.runner.folders.saving import Draft, Saved, Start
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.home import Home, delete
from piyaz_gql.runner.journal import Entry, Journal, Result


def upgraded_entries(journal: Journal, home: Home, checkout: Checkout, store: Store) -> list[Entry]:
    """Safe to repeat."""
    worktrees, entries = home.path / "worktrees", []
    for stored in journal.stored():
        if "format" in stored:
            entries.append(Entry.model_validate(stored))
        else:
            entries.append(_entry(stored, home, checkout, store))
            journal.save(entries[-1])
    kept = {entry.draft.folder for entry in entries if entry.draft}
    for path in list(worktrees.glob("*")):
        # Not by `git worktree prune`, which would forget the user's unplugged worktrees too.
        delete(checkout.git_dir / "worktrees" / path.name)
        if path.name in kept:
            path.rename(home.folders / path.name)
    delete(worktrees)
    return entries


def _entry(old: dict[str, Any], home: Home, checkout: Checkout, store: Store) -> Entry:
    entry = Entry(
        **{name: old[name] for name in ("id", "request", "ref", "token", "rounds", "news")}
    )
    if result := old["result"]:
        entry.result = Result(report=result["report"], last_words=result["stdout"])
    if entry.request["kind"] == "REVIEW":
        entry.submitted = old["start"] or None
    elif (draft := old["draft"]) and (home.path / "worktrees" / draft["worktree"]).is_dir():
        entry.draft = _draft(draft, entry.ref, home, checkout, store)
    elif entry.result:
        branches = checkout.git(
            "for-each-ref", "--format=%(objectname)", f"refs/heads/piyaz/{entry.ref}-*"
        )
        if len(tips := branches.split()) == 1:
            entry.saved = Saved(commit=tips[0], made_on=old["base"], is_new=True)
        else:
            entry.result = None
    return entry


def _draft(old: dict[str, Any], ref: str, home: Home, checkout: Checkout, store: Store) -> Draft:
    """The worktree held the target too, so all that differs from that is the task's work."""
    path: Path = home.path / "worktrees" / old["worktree"]
    store.git.at(GIT_INDEX_FILE=home.folders / f"{path.name}.index")("read-tree", old["base"])
    earlier = list(filter(None, [checkout.branch(old["branch"])]))
    start = Start(
        commit=old["base"], made_on=old["base"], parents=[*earlier, old["base"]], takes_up=earlier
    )
    from_setup = [
        f"{name}/" if (path / name).is_dir() else name
        for name, written_at in old["setup_files"].items()
        if (path / name).exists() and (path / name).lstat().st_mtime_ns == written_at
    ]
    return Draft(
        folder=path.name,
        ref=ref,
        title=old["message"].removeprefix(f"{ref}: "),
        branch=old["branch"],
        start=start,
        named=[],
        before={name: content_of(path, name) for name in from_setup},
    )
