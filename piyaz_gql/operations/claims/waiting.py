"""Workers that wait for work. One watcher looks for all of a project's, so they slow no writer."""

import asyncio
import contextvars
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic

from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.revisions import Revisions
from piyaz_gql.database.writer import Writer
from piyaz_gql.model.enums import ProjectStatus
from piyaz_gql.model.errors import ExpectedError
from piyaz_gql.model.records import Project
from piyaz_gql.operations.claims.filters import ClaimFilter
from piyaz_gql.operations.copies import Copies

_TICK_SECONDS = 0.1
_LOOK_AT_LEAST_EVERY_SECONDS = 2  # to notice a project that was deleted
_SHORTEST_REST_SECONDS = 0.05
_LONGEST_REST_SECONDS = 1
_REST_PER_SECOND_OF_LOOKING = 9


def is_finished(project: Project) -> bool:
    return project.done + project.cancelled == project.total


def is_over(project: Project) -> bool:
    """A project that is empty, or not yet active, may be about to get its plan."""
    if project.status != ProjectStatus.ACTIVE:
        return project.status == ProjectStatus.ARCHIVED
    return project.total > 0 and is_finished(project)


@dataclass
class _Room:
    project: Project
    waiting: dict[asyncio.Event, ClaimFilter] = field(default_factory=dict)  # longest first
    look_at: float = 0  # at the latest
    look_seconds: float = 0
    watcher: asyncio.Task[None] | None = None


class Waiters:
    def __init__(self, writer: Writer, revisions: Revisions, copies: Copies) -> None:
        self._writer = writer
        self._revisions = revisions
        self._copies = copies
        self._rooms: dict[int, _Room] = {}  # by the project's position

    @contextmanager
    def joined(self, project: Project, wanted: ClaimFilter) -> Iterator[asyncio.Event]:
        """The event is set when it is worth claiming again."""
        room = self._rooms.setdefault(project.position, _Room(project))
        called = asyncio.Event()
        room.waiting[called], room.look_at = wanted, 0
        if room.watcher is None:
            # It outlives this request, so it must not inherit that one's deadline.
            room.watcher = asyncio.create_task(self._watch(room), context=contextvars.Context())
        try:
            yield called
        finally:
            room.waiting.pop(called, None)

    async def _watch(self, room: _Room) -> None:
        try:
            while room.waiting:
                called = await self._look(room)
                for event in called:
                    room.waiting.pop(event, None)
                    event.set()
                if called:  # the next look comes after that worker's claim
                    room.look_at = monotonic() + _TICK_SECONDS
                else:
                    rest = room.look_seconds * _REST_PER_SECOND_OF_LOOKING
                    await asyncio.sleep(
                        min(max(rest, _SHORTEST_REST_SECONDS), _LONGEST_REST_SECONDS)
                    )
                await self._wait_for_news(room)
        finally:
            del self._rooms[room.project.position]
            for event in room.waiting:
                event.set()

    async def _wait_for_news(self, room: _Room) -> None:
        project = room.project
        while room.waiting and monotonic() < room.look_at:
            if await self._revisions.wait_past(project.id, project.revision, _TICK_SECONDS):
                return

    async def _look(self, room: _Room) -> list[asyncio.Event]:
        """Whom to call: one worker that has a task to take, or all if the waiting is over."""

        async def look(tx: Transaction, project: Project) -> list[asyncio.Event]:
            started = monotonic()
            room.project, room.look_at = project, started + _LOOK_AT_LEAST_EVERY_SECONDS
            if is_over(project):
                return list(room.waiting)
            if project.status != ProjectStatus.ACTIVE:
                return []
            # Not our estimate of the clock: claims go by the answers that the board remembers.
            (now,) = await tx.run("read_clock")
            board = self._copies.of(project).board
            await board.update(tx, project, now)
            if board.next_expiry:
                room.look_at = min(room.look_at, started + (board.next_expiry - now) / 1000)
            lucky = (
                event for event, wanted in room.waiting.items() if board.pick(wanted, now).task
            )
            called = list(islice(lucky, 1))
            room.look_seconds = monotonic() - started
            return called

        try:
            return await self._writer.read_locked(room.project, look)
        except ExpectedError:
            return list(room.waiting)  # each finds out for itself
