"""The one way to change a project's runs. It owns their lock, their sequence and their totals."""

import json
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.rows import changed_fields, properties, properties_of
from piyaz_gql.model import runs
from piyaz_gql.model.runs import FileChange, Run, RunOutcome, RunTexts
from piyaz_gql.model.usage import Span, Totals, add_to_span, slots_of
from piyaz_gql.operations.runs import stored
from piyaz_gql.operations.runs.stored import NO_TASK, RUN, Counters

_TAIL_BYTES = 16 * 2**10


@dataclass
class _Edit:
    before: Run | None
    run: Run
    texts: dict[str, str | None] = field(default_factory=dict)  # properties to set
    more_log: str | None = None
    is_deleted: bool = False


class Ledger:
    """One transaction's changes. Whoever also takes the project's lock must take that one first."""

    def __init__(self, tx: Transaction, project_id: str, row: tuple[Any, ...]) -> None:
        counters, self.is_visible, named_runs, refs, self.now = row
        self.tx = tx
        self.project_id = project_id
        self.counters = Counters.read(counters)
        self.runs = {run.id: run for run in RUN.read_all(named_runs)}  # of any project
        self.refs: dict[str, str] = dict(refs)  # of the tasks named, by their keys
        self._edits: dict[str, _Edit] = {}

    @classmethod
    async def lock(
        cls, tx: Transaction, project_id: str, ids: Iterable[str] = (), tasks: Iterable[str] = ()
    ) -> "Ledger":
        named = {"ids": list(ids), "task_keys": list(tasks), "fields": RUN.stored}
        return cls(tx, project_id, await tx.run("lock_runs", project_id=project_id, **named))

    def add(self, run: Run) -> None:
        self.counters.run_count += 1
        self.counters.last_number = max(self.counters.last_number, run.number)
        self._edits[run.id] = _Edit(None, run)

    def edit(self, run: Run) -> Run:
        """Whatever is changed in the run that this returns is saved."""
        return self._edits.setdefault(run.id, _Edit(copy(run), run)).run

    def delete(self, run: Run) -> None:
        self.counters.run_count -= 1
        self._edits[run.id] = _Edit(run, run, is_deleted=True)

    def set_texts(self, run: Run, texts: RunTexts) -> None:
        self.set_log(run, texts.log)
        self.set_diff(run, texts.diff)
        self.set_changes(run, texts.changes)

    def set_changes(self, run: Run, changes: list[FileChange] | None) -> None:
        self._edits[run.id].texts["changes"] = stored.write_changes(changes)

    def set_diff(self, run: Run, diff: str | None) -> None:
        kept = diff and runs.diff_within(diff)
        run.is_diff_cut |= kept != diff
        self._edits[run.id].texts["diff"] = kept

    def set_log(self, run: Run, log: str | None) -> None:
        if log and (run.is_log_cut or len(log.encode()) > runs.LOG_BYTES):
            log, run.is_log_cut = runs.log_within(log), True
        run.log_length, run.log_bytes = len(log or ""), len((log or "").encode())
        run.log_tail_bytes = 0
        edit = self._edits[run.id]
        edit.texts |= {"log": log, "log_tail": None}
        edit.more_log = None

    def append_log(self, run: Run, text: str, offset: int | None) -> None:
        """Passes over what it has already. After a gap, the log starts again."""
        start = run.log_end if offset is None else offset
        is_after_gap, text = start > run.log_end, text[max(run.log_end - start, 0) :]
        if not text:
            return
        run.log_end = max(start, run.log_end) + len(text)
        run.is_log_cut |= is_after_gap
        if is_after_gap or not run.log_length:
            self.set_log(run, text)
        else:
            size = len(text.encode())
            run.log_length += len(text)
            run.log_bytes += size
            run.log_tail_bytes += size
            run.is_log_cut |= run.log_bytes > runs.LOG_BYTES
            self._edits[run.id].more_log = text

    async def save(self) -> None:
        totals = await self._count()
        await self._join_long_tails()
        new, changed = [], []
        for edit in self._edits.values():
            if edit.is_deleted:
                continue
            names = changed_fields(edit.before, edit.run)
            if edit.texts or set(names) - {"silent_at"}:  # a sign of life alone is no news
                edit.run.sequence = self.counters.sequence = self.counters.sequence + 1
                names.append("sequence")
            if edit.before is None:
                new.append(properties_of(edit.run) | edit.texts)
            elif names:
                changes = properties(edit.run, names) | edit.texts
                changed.append({"id": edit.run.id, "changes": changes, "more_log": edit.more_log})
        await self.tx.run(
            "save_runs",
            project_id=self.project_id,
            new_runs=new,
            changed_runs=changed,
            deleted_runs=[run_id for run_id, edit in self._edits.items() if edit.is_deleted],
            totals=list(totals.items()),
            ledger=self.counters.properties(),
        )
        self._edits.clear()

    async def _count(self) -> dict[str, str | None]:
        """The stored totals that change, by key. Drops the texts of runs that are now too old."""
        edits = [edit for edit in self._edits.values() if _is_counted_anew(edit)]
        if not edits:
            return {}
        moves = _moves_in_time(edits)
        refs = {edit.run.task_ref or NO_TASK for edit in edits}
        values = await stored.totals_by_key(self.tx, self.project_id, [*moves, *refs])
        tasks = {ref: stored.read_task_runs(values.get(ref)) for ref in refs}
        with_texts = {run_id for task in tasks.values() for run_id in task.recent_ids}
        for edit in edits:
            task = tasks[edit.run.task_ref or NO_TASK]
            if edit.is_deleted:  # with all the others of its task
                task.totals = task.totals.minus(edit.run.totals)
            else:
                task.count(edit.before, edit.run)
                with_texts.update([] if edit.before else [edit.run.id])
        await self._drop_texts(with_texts.difference(*(it.recent_ids for it in tasks.values())))
        changed = {ref: stored.write_task_runs(task) for ref, task in tasks.items()}
        for key, slots in moves.items():
            span: Span = json.loads(values.get(key, "{}"))
            for slot, change in slots.items():
                add_to_span(span, slot, change)
            changed[key] = json.dumps(span, separators=(",", ":")) if span else None
        return {key: value for key, value in changed.items() if value != values.get(key)}

    async def _drop_texts(self, ids: set[str]) -> None:
        old = [self._edits[run_id].run for run_id in ids & self._edits.keys()]
        if others := list(ids - self._edits.keys()):
            old += await stored.list_runs(self.tx, "find_runs", ids=others)
        for run in map(self.edit, old):
            self.set_log(run, None)
            self.set_diff(run, None)
            run.are_texts_dropped = True

    async def _join_long_tails(self) -> None:
        due = {run_id: edit for run_id, edit in self._edits.items() if _has_long_tail(edit)}
        if due:
            for run_id, (texts, _) in (await stored.texts_of(self.tx, [*due], ["log"])).items():
                self.set_log(due[run_id].run, (texts.log or "") + (due[run_id].more_log or ""))


def _has_long_tail(edit: _Edit) -> bool:
    run = edit.run
    is_over_for_good = run.outcome != RunOutcome.RUNNING and run.log_bytes > runs.LOG_BYTES
    return run.log_tail_bytes > _TAIL_BYTES or is_over_for_good


def _is_counted_anew(edit: _Edit) -> bool:
    def counted(run: Run) -> tuple[object, ...]:
        return run.totals, run.outcome, run.ended_at, run.flaky, run.files_changed

    return edit.before is None or edit.is_deleted or counted(edit.before) != counted(edit.run)


def _moves_in_time(edits: Iterable[_Edit]) -> dict[str, dict[int, Totals]]:
    """What to add to the project's totals, by span and slot."""
    by_end: dict[int | None, Totals] = defaultdict(Totals)
    for edit in edits:
        if before := edit.before:
            by_end[before.ended_at] = by_end[before.ended_at].minus(before.totals)
        if not edit.is_deleted:
            by_end[edit.run.ended_at] = by_end[edit.run.ended_at].plus(edit.run.totals)
    moves: dict[str, dict[int, Totals]] = defaultdict(lambda: defaultdict(Totals))
    for ended_at, change in by_end.items():
        for key, slot in slots_of(ended_at):
            moves[key][slot] = moves[key][slot].plus(change)
    return moves
