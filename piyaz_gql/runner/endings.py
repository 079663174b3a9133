"""Whether a run with nothing to do is over, and with which exit code."""

import time
from dataclasses import dataclass

from piyaz_gql.client import ExitCode
from piyaz_gql.model.names import listed
from piyaz_gql.runner.announcer import Announcer
from piyaz_gql.runner.claims import Claims
from piyaz_gql.runner.crew import Crew
from piyaz_gql.runner.landing.finished import FinishedWork
from piyaz_gql.runner.leftovers import Leftovers
from piyaz_gql.runner.place import Place

_SAID_HERE = ("NOTHING_READY", "NEEDS_PERSON")  # hints that the closing words replace


@dataclass(frozen=True)
class Ending:
    exit_code: int
    reason: str | None = None  # why it has not done all that it was asked to
    summary: str = ""

    @property
    def for_the_record(self) -> str:
        """It is read hours later and far from this terminal, so it gives no advice."""
        if self.exit_code == ExitCode.NEEDS_PERSON:
            return "It had done all that it could."
        return self.reason or "It had finished."


class Endings:
    def __init__(
        self,
        place: Place,
        claims: Claims,
        crew: Crew,
        finished: FinishedWork,
        leftovers: Leftovers,
        announcer: Announcer,
    ) -> None:
        self._options = place.options
        self._project = place.tracker.project.identifier
        self._target = place.target.name
        self._claims = claims
        self._crew = crew
        self._finished = finished
        self._leftovers = leftovers
        self._announcer = announcer

    def now(self) -> Ending | None:
        """None while there is something to wait for."""
        options, crew, left = self._options, self._crew, self._leftovers.count()
        awaits_more = options.watch and (not left.total or options.pr)
        is_finished = self._claims.has_taken_enough or not (left.unfinished or awaits_more)
        if crew.budget.unknown_cost:
            return Ending(ExitCode.FAILED, crew.budget.unknown_cost)
        if is_finished:
            remark = "--max-tasks was reached." if left.unfinished else None
            if options.tags and not left.tagged:
                remark = f"No task is tagged {listed(list(options.tags))}."
            return self._obstacles(self._finished.stuck) or Ending(0, remark)
        if cap := crew.cap:
            return Ending(
                ExitCode.NOTHING_YET,
                f"{cap} No more agents start, and what was under way is finished.",
            )
        if chains := list(self._claims.waiting.values()):
            profiles = [profile for chain in chains for profile in chain]
            if crew.pauses.is_hopeless(profiles, time.time()):
                return Ending(ExitCode.FAILED, crew.pauses.reason(profiles))
            self._announcer.paused(crew.pauses, profiles)
        elif self._leftovers.others_are_working():
            self._announcer.waiting("Waiting for other workers.")
        elif options.watch:
            self._announcer.waiting("Waiting for a person. Ctrl-C ends the run.")
        else:
            aside = {ref: one.why for ref, one in self._claims.set_aside.items()}
            return self._obstacles(self._finished.stuck | aside) or self._needs_a_person()
        return None

    def _obstacles(self, by_ref: dict[str, str]) -> Ending | None:
        if not by_ref:
            return None
        opening = f"Could not go on with {listed(list(by_ref))}, at no cost in attempts."
        return Ending(ExitCode.FAILED, f"{opening}\n{next(reversed(by_ref.values()))}")

    def _needs_a_person(self) -> Ending:
        said = [self._leftovers.outside_the_tags()]
        if any(need.reason != "SUGGESTED" for need in self._leftovers.needs()):
            said.append(
                f"The rest needs a person; see `piyaz-gql inbox {self._project}`. Then run this "
                f"again: what you approve is not on {self._target} until you do."
            )
        elif not said[0]:
            said.append(f"No other task can be handed out; see `piyaz-gql list {self._project}`.")
        said += [hint["message"] for hint in self._claims.hints if hint["code"] not in _SAID_HERE]
        return Ending(ExitCode.NEEDS_PERSON, " ".join(filter(None, said)))
