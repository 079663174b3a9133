"""Keeps a file's tasks on disk while it is imported, so that their texts never sit in memory."""

from typing import IO

import orjson

from piyaz_gql.formats.plan import ImportedTask
from piyaz_gql.model.enums import Priority, TaskKind, TaskStatus


class Spool:
    """Every task is added before any is read. The first has the position 1."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._ends = [0]

    def add(self, task: ImportedTask) -> None:
        self._ends.append(self._ends[-1] + self._file.write(orjson.dumps(task)))

    def size(self, position: int) -> int:
        return self._ends[position] - self._ends[position - 1]

    def read(self, position: int) -> ImportedTask:
        self._file.seek(self._ends[position - 1])
        task = ImportedTask(**orjson.loads(self._file.read(self.size(position))))
        task.status, task.kind = TaskStatus[task.status], TaskKind[task.kind]
        task.priority = Priority[task.priority]
        return task
