"""The events here are made up, in the shapes that scripts/try-agents sees."""

import json
import time
from datetime import datetime

import pytest

from piyaz_gql.config.profiles import PROGRAMS, Profile
from piyaz_gql.runner.agents import Stop, Usage
from piyaz_gql.runner.agents.endings import result_of
from piyaz_gql.runner.agents.programs import READY_MADE
from piyaz_gql.runner.agents.programs.codex import reset_in
from piyaz_gql.runner.processes import Exit


def read(program, events, status=0, errors=""):
    """The result and the log. A status of None is a time-out."""
    log = []
    reader = READY_MADE[program].reader(log.append)
    for event in events:
        reader.read_line(event if isinstance(event, str) else json.dumps(event))
    problem = "timed out" if status is None else f"exited with status {status}" if status else None
    ended = Exit(problem, status is None, "raw", errors, status)
    return result_of(Profile(name="p", program=program), reader, ended, False), "".join(log)


def claude_says(id, *content):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 7}
    return {"type": "assistant", "message": {"id": id, "content": list(content), "usage": usage}}


def claude_fails(error, text, status, reason="api_error"):
    return [
        {"type": "assistant", "error": error, "message": {"content": [{"text": text}]}},
        {"type": "result", "subtype": "success", "is_error": True, "result": text}
        | {"api_error_status": status, "terminal_reason": reason},
    ]


def codex_fails(message):
    return [{"type": "turn.failed", "error": {"message": message}}]


def gemini_fails(message):
    return [{"type": "result", "status": "error", "error": {"message": message}}]


def opencode_fails(name, message, status=None):
    data = {"message": message, "statusCode": status}
    return [{"type": "error", "error": {"name": name, "data": data}}]


WORDS = "I added a rate limit."
CODEX_COMMAND = {"type": "command_execution", "command": "make test"}
OPENCODE_STEP = {"tokens": {"input": 10, "output": 5, "reasoning": 2, "cache": {"read": 90}}}
GOOD_RUNS = {
    "claude": [
        {"type": "system", "subtype": "init", "model": "large"},
        {"type": "system", "subtype": "api_retry", "error_status": 429, "error": "rate_limit"},
        claude_says("m1", {"type": "thinking"}),
        claude_says("m1", {"type": "tool_use", "name": "Bash", "input": {"command": "make test"}}),
        {"type": "user", "message": {"content": [{"type": "tool_result", "content": "3 passed"}]}},
        claude_says("m2", {"type": "text", "text": WORDS}),
        {"type": "result", "is_error": False, "result": WORDS, "total_cost_usd": 0.5}
        | {"modelUsage": {"large": {"inputTokens": 150}, "small": {"inputTokens": 50}}},
    ],
    "codex": [
        {"type": "error", "message": "Reconnecting... 1/5 (unexpected status 503)"},
        {"type": "item.started", "item": CODEX_COMMAND},
        {"type": "item.completed", "item": CODEX_COMMAND | {"aggregated_output": "3 passed\n"}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": WORDS}},
        {"type": "turn.completed", "usage": {"input_tokens": 200, "output_tokens": 14}},
    ],
    "gemini": [
        {"type": "init", "model": "large"},
        {"type": "message", "role": "user", "content": "The prompt"},
        {"type": "message", "role": "assistant", "content": "Testing first."},
        {"type": "tool_use", "tool_name": "shell", "parameters": {"command": "make test"}},
        {"type": "tool_result", "output": "3 passed"},
        {"type": "message", "role": "assistant", "content": WORDS[:5]},
        {"type": "message", "role": "assistant", "content": WORDS[5:]},
        {"type": "result", "status": "success"}
        | {"stats": {"input_tokens": 200, "output_tokens": 10, "total_tokens": 214}},
    ],
    "opencode": [
        {"type": "tool_use"}
        | {"part": {"tool": "bash", "state": {"input": CODEX_COMMAND, "output": "3 passed"}}},
        {"type": "step_finish", "part": OPENCODE_STEP | {"cost": 0.25}},
        {"type": "text", "part": {"text": WORDS}},
        {"type": "text", "part": {"text": "Go on.", "synthetic": True}},
        {"type": "step_finish", "part": OPENCODE_STEP | {"cost": 0.25}},
    ],
}


@pytest.mark.parametrize(
    ("program", "usage"),
    [
        ("claude", Usage("large", 200, None, 0.5)),
        ("codex", Usage(None, 200, 14, None)),
        ("gemini", Usage("large", 200, 14, None)),
        ("opencode", Usage(None, 200, 14, 0.5, 180)),
    ],
)
def test_a_good_run_is_read(program, usage):
    result, log = read(program, [{"type": "new_in_a_later_version"}, *GOOD_RUNS[program]])
    assert (result.stop, result.last_words, result.usage) == (Stop.FINISHED, WORDS, usage)
    assert result.was_understood
    assert log.endswith(f" make test\n    3 passed\n{WORDS}\n")
    assert "{" not in log


@pytest.mark.parametrize(
    ("program", "events", "status", "stop"),
    [
        ("claude", claude_fails("rate_limit", "Slow down", 429), 1, Stop.LIMIT),
        ("claude", claude_fails("unknown", "API Error", 529), 1, Stop.LIMIT),
        ("claude", claude_fails("billing_error", "Pay first", 400), 1, Stop.NO_ACCESS),
        ("claude", claude_fails("authentication_failed", "Who?", None), 1, Stop.NO_ACCESS),
        ("claude", claude_fails("invalid", "Big", 400, "prompt_too_long"), 1, Stop.CONTEXT_FULL),
        ("claude", [{"type": "result", "is_error": True, "errors": ["No turns"]}], 1, Stop.FAILED),
        ("claude", GOOD_RUNS["claude"][:2], None, Stop.LIMIT),
        ("claude", GOOD_RUNS["claude"][:6], None, Stop.TIMED_OUT),
        ("claude", GOOD_RUNS["claude"][:6], 1, Stop.FAILED),
        ("codex", codex_fails("You’ve hit your usage limit."), 1, Stop.LIMIT),
        ("codex", codex_fails("exceeded retry limit, last status: 429"), 1, Stop.LIMIT),
        ("codex", codex_fails("Quota exceeded. Check your plan."), 1, Stop.NO_ACCESS),
        ("codex", codex_fails("unexpected status 401 Unauthorized"), 1, Stop.NO_ACCESS),
        ("codex", codex_fails("No room in the model's context window."), 1, Stop.CONTEXT_FULL),
        ("codex", codex_fails('{"error": {"message": "Bad tool"}}'), 1, Stop.FAILED),
        ("gemini", gemini_fails("[API Error: Not today]"), 173, Stop.LIMIT),
        ("gemini", gemini_fails("The input token count is too high"), 144, Stop.CONTEXT_FULL),
        ("gemini", gemini_fails("API key not valid."), 144, Stop.NO_ACCESS),
        ("gemini", [], 41, Stop.NO_ACCESS),
        ("gemini", [], 55, Stop.NO_ACCESS),
        (
            "gemini",
            [{"type": "result", "status": "success", "stats": {"input_tokens": 0}}],
            0,
            Stop.CONTEXT_FULL,
        ),
        ("opencode", opencode_fails("APIError", "Later", 429), 0, Stop.LIMIT),
        ("opencode", opencode_fails("APIError", "insufficient_quota", 429), 1, Stop.NO_ACCESS),
        ("opencode", opencode_fails("ProviderAuthError", "Who?"), 1, Stop.NO_ACCESS),
        ("opencode", opencode_fails("ContextOverflowError", "Big"), 1, Stop.CONTEXT_FULL),
    ],
)
def test_why_it_stopped(program, events, status, stop):
    result, log = read(program, events, status)
    assert result.stop == stop
    assert "{" not in result.explanation + log


def test_a_limit_gives_its_reset():
    rejected = {
        "type": "rate_limit_event",
        "rate_limit_info": {"status": "rejected", "resetsAt": 9},
    }
    assert read("claude", [rejected, *claude_fails("rate_limit", "Later", 429)], 1)[0].retry_at == 9
    gemini, _ = read("gemini", gemini_fails("Your quota will reset after 2h3m4.5s."), 173)
    assert gemini.retry_at == pytest.approx(time.time() + 7384.5, abs=60)


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("Try again at 12:07 AM.", datetime(2027, 3, 1, 0, 8)),
        ("or try again at Mar 2nd, 2027 4:59 PM.", datetime(2027, 3, 2, 17)),
        ("Try again later.", None),
    ],
)
def test_codex_gives_a_reset_in_local_time(text, moment):
    assert reset_in(text, datetime(2027, 3, 1)) == (moment and moment.timestamp())


def test_opencode_that_waits_in_silence_is_at_a_limit_unless_it_has_gone_on():
    logged = (
        'timestamp=1970-01-01T00:00:05.000Z level=ERROR message="stream error" '
        'error.error="AI_APICallError: Over the rate limit."'
    )
    for at, stop in ((4_000, Stop.LIMIT), (6_000, Stop.TIMED_OUT)):
        events = [{"type": "step_start", "timestamp": at}]
        assert read("opencode", events, None, logged)[0].stop == stop


def test_only_an_agent_that_got_no_answer_is_known_to_have_cost_nothing():
    limit = codex_fails("usage limit")
    assert read("codex", limit, 1)[0].usage.cost_usd == 0
    assert read("codex", [*GOOD_RUNS["codex"][:3], *limit], 1)[0].usage.cost_usd is None
    assert (
        read("opencode", [{"type": "step_finish", "part": {"cost": 0}}])[0].usage.cost_usd is None
    )


def test_a_run_that_is_cut_short_keeps_its_tokens():
    assert read("claude", GOOD_RUNS["claude"][:6], None)[0].usage == Usage(
        "large", 200, 14, None, 180
    )


@pytest.mark.parametrize("program", PROGRAMS)
def test_output_that_is_not_understood_fails_nothing_and_is_no_record(program):
    result, log = read(program, [{"kind": "done", "text": "Hi"}, '{"cut', "[1]", "{" * 10**5])
    assert (result.stop, result.last_words, result.usage) == (Stop.FINISHED, "", Usage())
    assert not result.was_understood
    assert "{" not in log


def spoiled(value, odd):
    """Each way of replacing one part of it."""
    yield odd
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (value | {key: other} for other in spoiled(inner, odd))
    if isinstance(value, list) and value:
        yield from ([other, *value[1:]] for other in spoiled(value[0], odd))


@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize(
    "odd", [None, -1, float("nan"), 10**400, "\ud800", [[]], {"a": {}}], ids=type
)
def test_a_field_of_another_type_never_fails_good_work(program, odd):
    events = GOOD_RUNS[program]
    for at, event in enumerate(events):
        for changed in spoiled(event, odd):
            result, _ = read(program, [*events[:at], json.dumps(changed), *events[at + 1 :]])
            assert result.stop == Stop.FINISHED, changed
            assert result.usage.cost_usd is None or result.usage.cost_usd > 0
