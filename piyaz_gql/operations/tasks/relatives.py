"""The tasks that are affected when one is cancelled, reopened, redone or reverted."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.torn import read_whole, whole
from piyaz_gql.model.enums import FINISHED, TaskKind, TaskStatus
from piyaz_gql.model.records import Task


class Member(NamedTuple):
    id: str
    status: TaskStatus
    cancelled_with: int | None
    waiting: list[str]  # for a question: the tasks that wait for it directly, and are not DONE


class Family:
    """An epic's descendants, and the questions that it or they depend on."""

    def __init__(self, epic_id: str, is_needed: bool, below: list[Any], asked: list[Any]) -> None:
        self._epic_id, self._is_needed = epic_id, is_needed
        self._below = {row[0]: Member(*row) for row in below}
        self.members = list(({row[0]: Member(*row) for row in asked} | self._below).values())

    def going_with_it(self) -> list[Member]:
        """If the epic is cancelled. A question stays while other work still waits for it."""
        return [
            member
            for member in self.members
            if member.status not in FINISHED
            and (member.id in self._below or all(map(self._is_let_go, member.waiting)))
        ]

    def others_waiting_for(self, question: Member) -> list[str]:
        return [key for key in question.waiting if key not in self._below and key != self._epic_id]

    def _is_let_go(self, key: str) -> bool:
        # Whatever depends on a cancelled epic goes on waiting for the epic's own prerequisites.
        return key in self._below or (key == self._epic_id and not self._is_needed)


class Dependent(NamedTuple):
    id: str
    number: int
    status: TaskStatus
    kind: TaskKind

    @property
    def is_built(self) -> bool:
        return (self.status, self.kind) == (TaskStatus.DONE, TaskKind.WORK)


async def families_of(runner: Runner, ids: Sequence[str]) -> list[Family]:
    (rows,) = await runner.run("list_families", ids=list(set(ids)))
    found = {row[0]: Family(*row) for row in rows}
    return [found.get(key) or Family(key, False, [], []) for key in ids]


async def waiting_for(runner: Runner, question: Task) -> list[str]:
    """The ids of the open tasks that wait for it. Their children wait through them."""
    (ids,) = await runner.run("list_waiting_for_question", id=question.id)
    return list(ids)


async def dependents_of(runner: Runner, ids: Sequence[str]) -> list[list[Dependent]]:
    """For each task, by number: those that depend on it, or on an epic that it is part of."""

    def decode(rows: list[Any]) -> list[list[Dependent]]:
        found = dict(rows)
        return [[Dependent(*whole(row)) for row in found.get(key, ())] for key in ids]

    return await read_whole(runner, "list_building_on", decode, ids=list(set(ids)))
