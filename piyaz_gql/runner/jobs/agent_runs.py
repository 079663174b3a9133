"""Runs an agent or a reviewer once, keeps the run on record, and says what its end means."""

import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from piyaz_gql.client import read_only_token
from piyaz_gql.config.profiles import Profile, Profiles
from piyaz_gql.runner import prompts
from piyaz_gql.runner.agents import AgentResult, Stop, Usage, reported_usage, run_agent
from piyaz_gql.runner.crew import Crew, Duty
from piyaz_gql.runner.folders.folders import Folder
from piyaz_gql.runner.jobs.claim import Claim
from piyaz_gql.runner.journal import Entry, Result, Started
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.records import Recorder, RunRecord
from piyaz_gql.runner.report import RefusedReport, read_report
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.setbacks import AgentBroke, FailedAttempt, NoAgentNow, Obstacle
from piyaz_gql.runner.tasks import Task
from piyaz_gql.runner.tracker import Tracker

_WHO = {"IMPLEMENT": "agent", "REVIEW": "reviewer"}


@dataclass(frozen=True, kw_only=True)
class AgentOptions:
    url: str
    profiles: Profiles
    check: str | None
    idle_timeout: float | None


@dataclass
class AgentRun:
    duty: Duty
    record: RunRecord


def profiles_for(task: Task, attempt: int, profiles: Profiles, tracker: Tracker) -> list[Profile]:
    above = tracker.ancestors(task.ref) if profiles.uses_tags else []
    return profiles.for_task([*task.tags, *(tag for one in above for tag in one.tags)], attempt)


class AgentRuns:
    def __init__(
        self,
        options: AgentOptions,
        tracker: Tracker,
        crew: Crew,
        recorder: Recorder,
        screen: Screen,
        on_pause: Callable[[str], None],
    ) -> None:
        self.crew = crew
        self._options = options
        self._tracker = tracker
        self._recorder = recorder
        self._screen = screen
        self._on_pause = on_pause
        self._not_understood: set[str] = set()

    def profiles_for(self, kind: str, task: Task, attempt: int) -> Sequence[Profile]:
        profiles = self._options.profiles
        if kind == "REVIEW":
            return profiles.for_review()
        return profiles_for(task, attempt, profiles, self._tracker)

    def flush(self) -> None:
        self._recorder.flush()

    def count_left_cost(self, entry: Entry) -> None:
        """Of an own command whose runner was killed. Its folder must still be there."""
        if started := entry.started:
            profile = self._options.profiles.named(started.profile)
            if not profile.program and (usage := reported_usage(Path(started.report))):
                self.crew.budget.record(started.run_id, profile, usage.priced(profile.price))

    @contextmanager
    def on_record(self, claim: Claim, log: Log, duty: Duty | None) -> Iterator[AgentRun]:
        """The run's outcome is that of the block, so work that the gate refuses shows as failed."""
        task = claim.task
        duty = duty or self.crew.begin(self.profiles_for(claim.kind, task, task.attempts))
        if not duty:
            raise NoAgentNow(self.crew.cap or "Its profile is paused.")
        record = self._recorder.start(claim.ref, claim.kind, claim.worker, duty.profile.name)
        log.copy_to = record.write
        try:
            yield AgentRun(duty, record)
            record.end("SUCCEEDED")
        except FailedAttempt as setback:
            timed_out = isinstance(setback, AgentBroke) and setback.timed_out
            record.end("TIMED_OUT" if timed_out else "FAILED", str(setback))
            raise
        except Obstacle as obstacle:
            record.end("FAILED", str(obstacle))
            raise
        finally:
            record.end("INTERRUPTED")
            log.copy_to = None
            self.crew.cancel(duty)

    def run(
        self, claim: Claim, run: AgentRun, folder: Folder, prompt: str, variables: Mapping[str, str]
    ) -> Result:
        if cap := self.crew.cap:  # its setup may have taken a while
            raise NoAgentNow(cap)
        who, log = _WHO[claim.kind], folder.log
        ended = self._follow(claim, run, folder, prompt, variables)
        explanation = f"The {who} {ended.explanation}"
        if ended.stop in (Stop.LIMIT, Stop.NO_ACCESS):
            run.record.end("LIMITED" if ended.stop is Stop.LIMIT else "FAILED", explanation)
            raise NoAgentNow(explanation)
        if ended.stop is Stop.CONTEXT_FULL:
            raise FailedAttempt(f"{explanation}\n\n{prompts.SPLIT_IF_YOU_MUST}")
        if ended.stop is Stop.FAILED:
            raise AgentBroke(explanation)

        result = Result(last_words=ended.last_words)
        try:
            result.report = read_report(folder.report, folder.processes.mask, log.note)
        except RefusedReport as refused:
            result.refusal, result.refused_text = str(refused), refused.text
        # One that has reported and then hangs has finished.
        if ended.stop is not Stop.FINISHED and not result.report:
            raise AgentBroke(explanation, timed_out=True)
        return result

    def _follow(
        self, claim: Claim, run: AgentRun, folder: Folder, prompt: str, variables: Mapping[str, str]
    ) -> AgentResult:
        options, crew, (profile, turn) = self._options, self.crew, run.duty
        run_id, log = secrets.token_hex(8), folder.log
        prompt_file = log.path.with_suffix(f".{claim.entry.rounds}.input.md")
        prompt_file.write_bytes(prompt.encode(errors="replace"))
        log.note(f"The {_WHO[claim.kind]} starts, with {prompt_file.name} as its input.")
        claim.entry.started = Started(
            run_id=run_id, profile=profile.name, report=str(folder.report)
        )
        claim.save()

        def on_progress(activity: str | None, usage: Usage) -> None:
            crew.budget.record(run_id, profile, usage)
            run.record.set_activity(activity)
            run.record.set_usage(
                usage.model, usage.input_tokens, usage.output_tokens, usage.cost_usd
            )

        with read_only_token(self._tracker.client, self._tracker.project.id) as token:
            ended = run_agent(
                profile,
                folder.processes,
                folder=folder.path,
                cwd=folder.cwd,
                prompt_file=prompt_file,
                report=folder.report,
                log=log,
                cancel=claim.stop_agent,
                variables={**folder.variables, **variables},
                check=options.check,
                mcp=(options.url, token),
                idle_timeout=options.idle_timeout,
                on_progress=on_progress,
                on_answer=lambda: crew.pauses.answered(turn),
            )
            crew.budget.settle(run_id, profile, ended)
            if pause := crew.pauses.end(turn, ended, time.time()):
                self._on_pause(pause)
        if not ended.was_understood and profile.name not in self._not_understood:
            self._not_understood.add(profile.name)
            self._screen.say(
                f"The output of {profile.name} was not understood, so its cost is unknown. "
                "It may be a newer version."
            )
        return ended
