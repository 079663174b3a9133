import json
from datetime import datetime

import pytest

from piyaz_gql.client import Failure
from piyaz_gql.config.profiles import Price, Profile
from piyaz_gql.runner.agents import AgentResult, Budget, Notifier, Pauses, Stop, Usage, next_time

MAIN, SPARE = Profile(name="main", program="claude"), Profile(name="spare", command=("spare",))
HOURS_12 = 12 * 3600
FINISHED = AgentResult(Stop.FINISHED)


def limit(retry_at=None):
    return AgentResult(Stop.LIMIT, retry_at=retry_at, explanation="met a limit: Slow down.")


def run(pauses, result, now):
    assert pauses.pick([MAIN], now) == MAIN
    return pauses.end(pauses.start(MAIN, now), result, now)


def test_pauses_double_up_to_half_an_hour_and_start_again_after_a_success():
    pauses, now, minutes = Pauses(HOURS_12), 0, []
    for result in [*[limit()] * 7, FINISHED, limit()]:
        run(pauses, result, now)
        if until := pauses.resumes_at([MAIN], now):
            assert pauses.pick([MAIN, SPARE], until - 1) == SPARE
            minutes.append((until - now) / 60)
            now = until
    assert minutes == [1, 2, 4, 8, 16, 30, 30, 1]


def test_a_reset_is_waited_for_unless_it_has_passed():
    pauses = Pauses(HOURS_12)
    assert "Slow down." in run(pauses, limit(retry_at=5000), 100)
    assert pauses.resumes_at([MAIN], 100) == 5000
    run(pauses, limit(retry_at=5000), 5000)
    assert pauses.resumes_at([MAIN], 5000) == 5120


def test_agents_that_meet_one_limit_together_make_one_pause():
    pauses = Pauses(HOURS_12)
    first, second, third = (pauses.start(MAIN, 0) for _ in range(3))
    assert pauses.end(first, limit(), 10)
    assert pauses.end(second, limit(), 11) is None
    pauses.end(third, FINISHED, 12)
    assert pauses.resumes_at([MAIN], 12) == 70


def test_one_agent_tries_first():
    pauses = Pauses(HOURS_12)
    run(pauses, limit(), 0)
    stopped = pauses.start(MAIN, 60)
    assert pauses.pick([MAIN], 61) is None
    pauses.end(stopped, None, 62)
    second = pauses.start(MAIN, 63)
    assert pauses.pick([MAIN], 64) is None
    pauses.answered(second)
    pauses.start(MAIN, 65)
    assert pauses.pick([MAIN], 65) == MAIN
    assert pauses.reason([MAIN]) is None


def test_it_gives_up_after_the_wait():
    pauses = Pauses(wait=100)
    run(pauses, limit(), 0)
    run(pauses, limit(), 60)
    assert not pauses.is_hopeless([MAIN], 60)
    assert "--wait" in run(pauses, limit(), 100)
    assert pauses.is_hopeless([MAIN], 100)


@pytest.mark.parametrize("result", [limit(HOURS_12 + 1), AgentResult(Stop.NO_ACCESS)])
def test_a_profile_that_cannot_come_back_leaves_its_work_to_its_fallback(result):
    pauses = Pauses(HOURS_12)
    assert run(pauses, result, 0).startswith("main is stopped")
    assert pauses.pick([MAIN, SPARE], 10**9) == SPARE
    assert pauses.is_hopeless([MAIN], 0)
    assert not pauses.is_hopeless([MAIN, SPARE], 0)


def test_a_budget_is_counted_on_after_a_crash_but_not_after_an_end(tmp_path):
    path = tmp_path / "budget.json"
    crashed = Budget(path, 0.8)
    crashed.record("a", MAIN, Usage(cost_usd=0.3))
    crashed.record("a", MAIN, Usage(cost_usd=0.7))
    budget = Budget(path, 0.8)
    assert not budget.is_spent
    budget.settle("b", MAIN, AgentResult(Stop.FAILED, usage=Usage(cost_usd=0.1)))
    assert (budget.is_spent, budget.describe()) == (True, "$0.80")
    budget.close()
    assert Budget(path, 0.8).spent == 0


def test_an_unknown_cost_is_never_taken_for_nothing(tmp_path):
    budget = Budget(tmp_path / "budget.json", 10)
    budget.settle("a", MAIN, AgentResult(Stop.TIMED_OUT, usage=Usage(None, 2500, 500)))
    assert (budget.describe(), budget.unknown_cost) == ("unknown", None)
    budget.settle("b", MAIN, AgentResult(Stop.FINISHED, usage=Usage(None, 900, 100, 2.0)))
    assert (budget.describe(), budget.spent) == ("at least $2.00", 8)
    budget.settle("c", SPARE, FINISHED)
    assert "The cost of spare is unknown" in budget.unknown_cost


def test_without_a_budget_an_unknown_cost_stops_nothing(tmp_path):
    budget = Budget(tmp_path / "budget.json", None)
    budget.settle("a", SPARE, FINISHED)
    assert (budget.is_spent, budget.unknown_cost, list(tmp_path.iterdir())) == (False, None, [])


def test_a_price_is_used_only_where_no_cost_is_given():
    tokens = Usage(None, 2_000_000, 500_000, cached_tokens=1_000_000)
    assert tokens.priced(Price(1, 4)).cost_usd == 4
    assert tokens.priced(Price(1, 4, cached=0.5)).cost_usd == 3.5
    assert Usage(None, 5, 5, 9.0).priced(Price(1, 4)).cost_usd == 9
    assert Usage().priced(Price(1, 4)).cost_usd is None


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("7:00", datetime(2027, 2, 1, 7)),
        ("23:30", datetime(2027, 1, 31, 23, 30)),
        ("2027-02-03T07:00", datetime(2027, 2, 3, 7)),
    ],
)
def test_until_is_the_next_time_that_the_clock_shows_it(text, moment):
    assert next_time(text, datetime(2027, 1, 31, 22).timestamp()) == moment.timestamp()


@pytest.mark.parametrize("text", ["", "7", "25:00", "20270131", "dawn"])
def test_until_must_be_a_time(text):
    with pytest.raises(Failure, match="--until"):
        next_time(text, 0)


def test_each_notice_is_one_line_of_json(tmp_path):
    with Notifier(f"cat >> '{tmp_path}/heard'") as notifier:
        notifier.send("paused", text="a\nb $(exit)")
        notifier.send("ended")
    first, second = map(json.loads, (tmp_path / "heard").read_text().splitlines())
    assert (first["event"], first["text"], second["event"]) == ("paused", "a\nb $(exit)", "ended")


@pytest.mark.parametrize(
    ("command", "timeout", "problem"), [("exit 3", 30, "status 3"), ("sleep 60", 1, "timed out")]
)
def test_a_failing_notice_is_mentioned_once(command, timeout, problem):
    problems = []
    with Notifier(command, problems.append, timeout) as notifier:
        notifier.send("paused")
        notifier.send("ended")
    assert len(problems) == 1
    assert problem in problems[0]
