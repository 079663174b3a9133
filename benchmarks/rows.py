"""Every row of the benchmark, with its target."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from operator import attrgetter
from typing import Any

from benchmarks import (
    busy,
    cancelled,
    crowds,
    epics,
    folders,
    latency,
    people,
    plan_files,
    reads,
    runner,
    sandbox,
    writes,
)
from benchmarks import runs as stored
from benchmarks.latency import Call
from benchmarks.release import Release
from benchmarks.results import Result, Target
from benchmarks.scales import Scale
from benchmarks.stage import HUBS, Prepare, Stage
from benchmarks.starts import Starts
from benchmarks.transfers import Transfers
from tests.support.releases import LAST_RELEASE

_NESTED = f"briefing three levels deep, {epics.RULES} rules"


class Phase(Enum):
    """Imports leave the projects that calls need, and a restart throws the warm-up away."""

    TRANSFERS = 1
    CALLS = 2
    RACES = 3
    RESTARTS = 4


@dataclass(frozen=True)
class Row:
    name: str
    target: Target
    measure: Callable[[Stage], Awaitable[Result]]
    phase: Phase = Phase.CALLS
    needs_embedded: bool = False
    is_headline: bool = False  # measured in rounds, before the others and again after them


def all_rows(scale: Scale) -> list[Row]:
    return [
        *_headlines(),
        *_everyday(),
        *_briefings(scale),
        *_people(scale),
        *_growth(scale),
        *_shapes(scale),
        *_busy(scale),
        *_against_release(scale),
        *_runner(),
        *_stored_runs(scale),
        *_transfers(scale),
        *_starts(scale),
    ]


def _floors(times: float) -> Target:
    return Target("at most", times, "× floor")


def _near_floor(name: str, call: Call, times: float, graph: str = "medium", **options: Any) -> Row:
    return Row(name, _floors(times), partial(latency.against_floor, call, graph, **options))


def _headlines() -> list[Row]:
    nested = epics.nested_context_with_earlier_work
    rows = [
        _near_floor("briefing", reads.context, 6),
        _near_floor(_NESTED, nested, 6, prepare=epics.add_epics_and_rules),
        _near_floor("briefing without earlier work", reads.context_without_earlier_work, 3),
        _near_floor("claim with its briefing", writes.claim, 9),
        _near_floor("mark done", writes.mark_done, 5),
        _near_floor("create an edge", writes.create_edge, 5),
    ]
    return [replace(row, is_headline=True) for row in rows]


def _everyday() -> list[Row]:
    path_after_write = partial(writes.after_a_write, reads.critical_path)
    order_after_write = partial(writes.after_a_write, reads.execution_order)
    return [
        _near_floor("first page of ready", reads.ready, 3),
        _near_floor("one task by ref", reads.one_task, 3),
        _near_floor("briefing through MCP, without earlier work", reads.context_through_mcp, 5),
        _near_floor("progress", reads.progress, 5),
        _near_floor("search for a word in 20 tasks", reads.search_rare, 5),
        _near_floor("search for a word in every task", reads.search_common, 100),
        _near_floor("create a task", writes.create_task, 8),
        _near_floor("refuse a ring", writes.refuse_ring, 8),
        _near_floor("critical path after a write", path_after_write, 50),
        _near_floor("execution order after a write", order_after_write, 50),
        _near_floor("critical path, nothing changed", reads.critical_path, 3),
        _near_floor("execution order, nothing changed", reads.execution_order, 3),
        _near_floor("downstream of the first task, with its count", reads.downstream, 30),
        Row(
            f"briefings a second without earlier work, {crowds.CALLERS} clients",
            Target("at least", 0.33, "× floor"),
            crowds.context_rate,
        ),
        Row(
            f"{crowds.CALLERS} workers claiming and finishing",
            Target("at most", 10, "× median at p99, none failed"),
            crowds.workers,
        ),
    ]


def _briefings(scale: Scale) -> list[Row]:
    nested = partial(_near_floor, prepare=epics.add_epics_and_rules)
    children = f"{scale.neighbours:,}"
    return [
        nested(f"{_NESTED}, without earlier work", epics.nested_context, 3.5),
        Row(f"give an epic of {children} a prerequisite", _floors(500), epics.give_a_prerequisite),
        Row(f"finish a child of an epic of {children}", _floors(8), epics.finish_a_child),
    ]


def _people(scale: Scale) -> list[Row]:
    def row(name: str, call: Call, times: int, prepare: Prepare) -> Row:
        return _near_floor(f"{name}, at {scale.large:,}", call, times, "large", prepare=prepare)

    events = scale.events_in_a_day
    return [
        row("first page of attention", people.attention, 5, people.leave_questions_and_reviews),
        row(
            "claim a review with its context",
            people.claim_a_review,
            8,
            people.leave_questions_and_reviews,
        ),
        row(
            f"digest of {events:,} events",
            people.digest,
            100,
            partial(people.do_a_days_work, events),
        ),
    ]


def _busy(scale: Scale) -> list[Row]:
    return [
        Row(
            f"a write beside {scale.waiters} waiting claimers and {scale.busy_tasks:,} busy tasks",
            Target("at most", 2, "× alone"),
            busy.write_beside_waiters,
        ),
        Row(f"an empty claim among {scale.medium:,} busy tasks", _floors(10), busy.empty_claim),
    ]


def _against_release(scale: Scale) -> list[Row]:
    runs = Release()

    def row(name: str, comparison: str, times: float, measure: Any) -> Row:
        target = Target(comparison, times, f"× {LAST_RELEASE}")
        return Row(f"against the last release: {name}", target, measure, Phase.RACES, True)

    def race(name: str, times: float, call: Call, **options: Any) -> Row:
        return row(name, "at most", times, partial(runs.race, call, **options))

    nested = epics.nested_context_with_earlier_work
    a_day = partial(people.do_a_days_work, scale.events_in_a_day)
    of_a_hub = partial(reads.context_of_a_last_task, among=HUBS)
    many = f"briefing with {scale.neighbours:,} prerequisites"
    imported, searched = attrgetter("seconds"), attrgetter("until_searched")
    return [
        row("import", "at least", 1.7, partial(runs.import_rate, imported)),
        row("import and first search", "at least", 1, partial(runs.import_rate, searched)),
        race(_NESTED, 0.5, nested, prepare=epics.add_epics_and_rules),
        race("briefing without earlier work", 1, reads.context_without_earlier_work),
        race("claim with its briefing", 0.5, writes.claim),
        race("mark done", 0.6, writes.mark_done),
        race("create an edge", 0.7, writes.create_edge),
        race("create a task", 1, writes.create_task),
        race("search for a word in 20 tasks", 1.15, reads.search_rare),
        race("search for a word in every task", 1.15, reads.search_common),
        race("attention", 1.15, people.attention, prepare=people.leave_questions_and_reviews),
        race("digest", 1.15, people.digest, prepare=a_day),
        row(f"tasks of {crowds.CALLERS} workers", "at least", 2, runs.workers),
        race(many, 0.5, of_a_hub, graph="prerequisites"),
    ]


def _runner() -> list[Row]:
    runs, ideal = runner.Runs(runner.LARGE_CREW), Target("at most", 1.3, "× the ideal time")
    return [
        Row("runner: 50 agents finish 200 tasks in four waves", ideal, runs.duration),
        Row("runner: peak memory with 50 agents", Target("under", 200, "MB"), runs.memory),
        Row(
            "runner: 20 agents finish 40 tasks through a check of 4 s",
            Target("at most", 1.5, "× the ideal time"),
            runner.Runs(runner.CHECKED_CREW).duration,
        ),
        Row(
            f"runner: a task's folder of {folders.FILES:,} files",
            Target("at most", 1.5, "× git worktree add"),
            folders.against_a_worktree,
        ),
        Row(
            "runner: the sandbox's cost to a command",
            Target("at most", 100, "ms"),
            sandbox.added_time,
        ),
    ]


def _stored_runs(scale: Scale) -> list[Row]:
    alone = Target("at most", 1.3, "× alone")
    with_few = Target("at most", 1.3, f"× at {scale.small:,}")
    beside, against = stored.beside_reporting_agents, stored.against_fewer_runs
    return [
        *(
            Row(f"{name} beside {stored.AGENTS} agents' logs", alone, partial(beside, call))
            for name, call in {"briefing": reads.context, "claim": writes.claim}.items()
        ),
        *(
            Row(
                f"{read.__name__} with {scale.large:,} stored runs",
                with_few,
                partial(against, read),
            )
            for read in (stored.inbox, stored.digest, stored.usage)
        ),
    ]


def _growth(scale: Scale) -> list[Row]:
    def row(name: str, call: Call, times: float = 1.3, base: str = "small", **options: Any) -> Row:
        target = Target("at most", times, f"× at {getattr(scale, base):,}")
        measure = partial(latency.against_size, call, base, **options)
        return Row(f"growth to {scale.large:,}: {name}", target, measure)

    nested = partial(row, prepare=epics.add_epics_and_rules)
    return [
        row("briefing", reads.context),
        nested("briefing three levels deep", epics.nested_context_with_earlier_work),
        row("ready", reads.ready),
        row("create a task", writes.create_task),
        row("mark done", writes.mark_done),
        row("claim", writes.claim),
        row(
            "critical path after a write",
            partial(writes.after_a_write, reads.critical_path),
            times=12,
            base="medium",
        ),
    ]


def _shapes(scale: Scale) -> list[Row]:
    many, target = f"{scale.neighbours:,}", Target("at most", 10, "× an ordinary one")
    return [
        Row(
            f"briefing of a task with {many} prerequisites",
            target,
            partial(latency.against_ordinary_context, "prerequisites", HUBS),
        ),
        Row(
            "briefing behind cancelled-5x12",
            target,
            partial(latency.against_ordinary_context, "cancelled-5x12", 5),
        ),
        _near_floor(
            f"finish a task with {many} dependents",
            writes.finish_first_task,
            500,
            "dependents",
            is_slow=True,
        ),
        *(
            Row(f"{name} of {many}", Target("at most", 15, "× at a tenth of that"), measure)
            for name, measure in (
                ("cancel an epic that another waits for, each", cancelled.cancel_an_epic),
                ("finish a task behind a cancelled chain", cancelled.finish_behind_a_chain),
            )
        ),
    ]


def _transfers(scale: Scale) -> list[Row]:
    runs, row = Transfers(), partial(Row, phase=Phase.TRANSFERS)
    medium, large = f"{scale.medium:,}", f"{scale.large:,}"
    linear = Target("at most", 12, f"× at {medium}")
    return [
        row(f"growth to {large}: import", linear, runs.import_growth),
        row(f"growth to {large}: export", linear, runs.export_growth),
        row(f"import {medium} tasks", Target("at least", 2_000, "a second"), runs.import_rate),
        row(
            f"import {medium} unchanged tasks again",
            Target("at most", 0.5, "× the first"),
            runs.reimport,
        ),
        row(f"growth to {large}: import again", linear, runs.reimport_growth),
        row(
            f"growth to {medium} boxes: import a Markdown plan",
            Target("at most", 12, f"× at {scale.medium // 10:,}"),
            plan_files.import_growth,
        ),
        row(f"peak memory at {large}: API", Target("under", 600, "MB"), runs.api_memory),
        row(
            f"peak memory at {large}: Neo4j",
            Target("under", 2_000, "MB"),
            runs.neo4j_memory,
            needs_embedded=True,
        ),
    ]


def _starts(scale: Scale) -> list[Row]:
    runs, row = Starts(), partial(Row, phase=Phase.RESTARTS, needs_embedded=True)
    return [
        row("restart: to /readyz", Target("at most", 1.3, "× a bare Neo4j"), runs.time_to_ready),
        row(
            "restart: first briefing, without earlier work",
            Target("at most", 20, "× a warm one"),
            runs.first_context,
        ),
        row(
            f"restart: first search, at {scale.large:,}", Target("under", 2, "s"), runs.first_search
        ),
        row(
            "restart: first briefing with earlier work",
            Target("under", 2, "s"),
            runs.first_briefing,
        ),
    ]
