"""Brings the rules that came from a source's memories up to date."""

from dataclasses import dataclass, field
from typing import Any

from piyaz_gql.database.changes import Write
from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import Columns
from piyaz_gql.formats.difference import Why
from piyaz_gql.formats.last_import import digest, read_imported_rules, write_imported_rules
from piyaz_gql.model import limits
from piyaz_gql.model.records import Project
from piyaz_gql.operations.projects.rules import change_rules
from piyaz_gql.operations.transfer.reports import Action, entry

_RULES = Columns(Project, ["rules", "imported"])


@dataclass
class RuleChanges:
    remembered: dict[str, str]
    is_news: bool = False
    add: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    entries: list[dict[str, Any]] = field(default_factory=list)


async def compare_rules(runner: Runner, project: Project, memories: dict[str, str]) -> RuleChanges:
    """A rule whose memory is absent stays: `bd export` leaves memories out unless asked."""
    (rows,) = await runner.run("find_projects", keys=[project.id], fields=_RULES.stored)
    stored = _RULES.read(rows[0][1] if rows else [None] * len(_RULES.stored))
    changes = RuleChanges(remembered := read_imported_rules(stored.imported))
    here = {digest(rule.text): rule for rule in stored.rules}
    for name, text in memories.items():
        if (before := remembered.get(key := digest(name))) == digest(text):
            continue
        old, why = here.get(before or ""), None
        if digest(text) not in here:
            if before and not old:
                why = Why.BOTH
            elif (
                not old
                and len(stored.rules) + len(changes.add) - len(changes.remove) >= limits.RULES
            ):
                why = Why.NO_ROOM
            else:
                changes.add.append(text)
                changes.remove += [old.id] if old else []
            details = {"field": "rule", "here": old and old.text, "file": text, "reason": why}
            action: Action = "kept" if why else "changed" if old else "added"
            changes.entries.append(entry(action, externalId=name, **details))
        if not why:
            remembered[key], changes.is_news = digest(text), True
    return changes


async def stage_rules(write: Write, memories: dict[str, str]) -> list[dict[str, Any]]:
    changes = await compare_rules(write.tx, write.project, memories)
    await change_rules(write, [{"text": text} for text in changes.add], changes.remove)
    write.project.imported = write_imported_rules(changes.remembered)
    return changes.entries
