"""Which of a project's rules apply to a task."""

from collections.abc import Collection, Iterable

from piyaz_gql.model.files import FileSet
from piyaz_gql.model.records import Rule


def applying(rules: Iterable[Rule], files: Collection[str], tags: Iterable[str]) -> list[Rule]:
    """`tags` are the task's and its ancestors'. One that names no files may touch any."""
    touched, tagged = FileSet(files), set(tags)
    return [
        rule
        for rule in rules
        if not (rule.paths or rule.tags)
        or not tagged.isdisjoint(rule.tags)
        or (rule.paths and (not files or touched.overlaps(rule.paths)))
    ]
