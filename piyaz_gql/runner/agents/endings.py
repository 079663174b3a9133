"""From what an agent printed and how it exited, to why it stopped."""

from dataclasses import replace

from piyaz_gql.config.profiles import Profile
from piyaz_gql.runner.agents.own_command import LIMIT_STATUS, line_of_limit
from piyaz_gql.runner.agents.reader import Reader, Trouble
from piyaz_gql.runner.agents.results import AgentResult, Stop, Usage
from piyaz_gql.runner.processes import Exit

_MESSAGE_CHARACTERS = 600
_WORDING = {
    Stop.LIMIT: "met a limit",
    Stop.NO_ACCESS: "has no access to its model",
    Stop.CONTEXT_FULL: "ran out of context",
    Stop.FAILED: "failed",
}


def result_of(profile: Profile, reader: Reader, ended: Exit, has_reported: bool) -> AgentResult:
    reader.finish(ended.status, ended.output)
    result = AgentResult(
        Stop.FINISHED,
        last_words=reader.last_words if profile.program else ended.stdout,
        usage=reader.usage,
        was_understood=not profile.program or _is_understood(reader, ended),
    )
    trouble = _trouble(profile, reader, ended, has_reported)
    if not result.was_understood:
        result = replace(result, last_words="", usage=Usage(reader.usage.model))
    elif profile.program and trouble and _was_turned_away(reader, trouble):
        result = replace(result, usage=Usage(reader.usage.model, 0, 0, 0.0))
    if trouble and (trouble.stop is not Stop.FAILED or not ended.timed_out):
        explanation = f"{_WORDING[trouble.stop]}: {trouble.message[:_MESSAGE_CHARACTERS]}"
        explanation += f" {ended.denial}" if ended.denial else ""
        return replace(
            result, stop=trouble.stop, retry_at=trouble.retry_at, explanation=explanation
        )
    if not ended.problem:
        return result
    stop = Stop.IDLE if ended.was_idle else Stop.TIMED_OUT if ended.timed_out else Stop.FAILED
    return replace(result, stop=stop, explanation=ended.explain("").lstrip())


def _was_turned_away(reader: Reader, trouble: Trouble) -> bool:
    """Then it is known to have used nothing."""
    has_used_some = reader.has_answered or reader.usage.input_tokens
    return trouble.stop is not Stop.FAILED and not has_used_some


def _is_understood(reader: Reader, ended: Exit) -> bool:
    if ended.status == 0:
        return reader.has_ended
    return bool(reader.known_events) or not reader.unknown_events


def _trouble(profile: Profile, reader: Reader, ended: Exit, has_reported: bool) -> Trouble | None:
    # An error that a program got over, to exit with 0, is none.
    if reader.trouble and (ended.status != 0 or (reader.has_ended and not has_reported)):
        known = reader.trouble
    else:
        known = None
    if known and known.stop is not Stop.FAILED:
        return known
    # Work on rate limits prints such words too. An agent that reports and ends well has met none.
    if ended.status != 0 or not has_reported:
        said = known.message if known else ""
        if line := line_of_limit(profile.limit_pattern, said, ended.output):
            return Trouble(Stop.LIMIT, line)
    if ended.status == LIMIT_STATUS and profile.command:
        return Trouble(Stop.LIMIT, f"It exited with status {LIMIT_STATUS}.")
    return known
