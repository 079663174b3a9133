"""How a plan would unfold, before it is in a project."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from piyaz_gql.model.files import FileSet
from piyaz_gql.model.graphs import prerequisites_first
from piyaz_gql.model.plan_shape import Entry


def waves_of(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Each task without children is in the wave after the last of what it waits for."""
    parents = {entry.task.get("parentId") for entry in entries}
    # A task starts after its parent does, and a parent ends after its children do.
    after: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for key, _, _, task in entries:
        after["start", key] += [("end", it["targetTaskId"]) for it in task.get("dependsOn", ())]
        after["end", key].append(("start", key))
        if parent := task.get("parentId"):
            after["start", key].append(("start", parent))
            after["end", parent].append(("end", key))
    steps: dict[tuple[str, str], int] = {}
    for moment, key in prerequisites_first(after):
        before = max((steps.get(other, 0) for other in after[moment, key]), default=0)
        steps[moment, key] = before + (moment == "end" and key not in parents)
    waves = defaultdict(list)
    for entry in entries:
        if entry.key not in parents:
            waves[steps["start", entry.key]].append(entry)
    return [waves[step] for step in sorted(waves)]


def sharing_files(wave: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Each task that shares a file with an earlier one, after the first such."""
    files, so_far = [entry.task.get("files", ()) for entry in wave], FileSet()
    for entry, own in zip(wave, files, strict=True):
        if so_far.overlaps(own):
            ours = FileSet(own)
            yield next(wave[at] for at, theirs in enumerate(files) if ours.overlaps(theirs)), entry
        so_far.add(own)
