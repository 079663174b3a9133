"""All that a process keeps of its recent projects. Each part is filled when it is first needed."""

from dataclasses import dataclass, field

from cachetools import LRUCache

from piyaz_gql.database.changes import Write
from piyaz_gql.model.records import Project
from piyaz_gql.operations.analysis.schedules import OpenGraph
from piyaz_gql.operations.briefings.finished_copy import FinishedCopy
from piyaz_gql.operations.claims.boards import Board

_MOST_PROJECTS = 64
_MOST_TASKS = 400_000
_FINISHED_COUNTS_AS = 3  # tasks, since its texts are kept too


@dataclass
class Copy:
    board: Board = field(default_factory=Board)
    graph: OpenGraph = field(default_factory=OpenGraph)
    finished: FinishedCopy = field(default_factory=FinishedCopy)

    def size(self) -> int:
        tasks = len(self.board.tasks) + len(self.graph.schedule.tasks)
        tasks += _FINISHED_COUNTS_AS * len(self.finished.tasks)
        return min(max(tasks, _MOST_TASKS // _MOST_PROJECTS), _MOST_TASKS)


class Copies:
    def __init__(self) -> None:
        # By position, since a project that is deleted and restored keeps its id.
        self._copies: LRUCache[int, Copy] = LRUCache(_MOST_TASKS, Copy.size)

    def of(self, project: Project) -> Copy:
        # Storing it again has it measured again.
        copy = self._copies[project.position] = self._copies.get(project.position) or Copy()
        return copy

    def follow(self, write: Write) -> None:
        if copy := self._copies.get(write.project.position):
            copy.finished.follow(write)
