"""Remembers, for recently briefed projects, how common each word of their finished tasks is."""

from piyaz_gql.context.ranking import Vocabulary
from piyaz_gql.database.connection import Database
from piyaz_gql.model.records import Project

_MOST_PROJECTS = 64
_SAMPLE_TASKS = 500
_DRIFT = 0.1  # in the number of finished tasks, after which a sample is taken again


class Vocabularies:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: dict[str, Vocabulary] = {}  # least recently used first

    async def of(self, project: Project) -> Vocabulary:
        finished = project.done + project.cancelled
        known = self._known.get(project.id)
        if known is None or abs(finished - known.finished) > _DRIFT * known.finished:
            (sample,) = await self._database.run(
                "sample_likeness", project_id=project.id, share=_SAMPLE_TASKS / max(1, finished)
            )
            known = Vocabulary.of(sample, finished)
        self._known.pop(project.id, None)
        self._known[project.id] = known
        if len(self._known) > _MOST_PROJECTS:
            del self._known[next(iter(self._known))]
        return known
