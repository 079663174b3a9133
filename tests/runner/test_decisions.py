"""The runner's pure decisions."""

import json
from types import SimpleNamespace

import pytest

from piyaz_gql.runner.git.commits import landing_message
from piyaz_gql.runner.jobs.next_steps import Finish, Next, is_splitting_in_vain, next_step
from piyaz_gql.runner.landing.base_merges import Step, shipped_steps
from piyaz_gql.runner.landing.excerpts import what_failed
from piyaz_gql.runner.landing.finished import Fate, ReviewRules, fate_of
from piyaz_gql.runner.landing.gate import Change, Gate, Objection, count_markers, explain, matches
from piyaz_gql.runner.landing.queue import next_batch
from piyaz_gql.runner.report import RefusedReport, parse_report


def objection(change, named=(), **gate):
    return Gate(**gate).objections([change], named).get(change.path)


@pytest.mark.parametrize(
    "path", [".env", "app/.env.local", ".ENV", "prod.env", "id_ed25519", "tls/a.pem", "a.key"]
)
def test_a_new_file_named_like_a_secret_lands_only_if_the_task_named_that_very_file(path):
    assert objection(Change(path, is_new=True)) is Objection.SECRET
    assert objection(Change(path, is_new=True), [".", "app/", "tls"]) is Objection.SECRET
    assert objection(Change(path, is_new=True), [f"./{path}"]) is None
    assert objection(Change(path)) is None


@pytest.mark.parametrize(
    "path", [".env.example", "sample.env", "id_rsa.pub", "env.py", "bin/env", ".envrc", "keys.py"]
)
def test_other_names_pass(path):
    assert objection(Change(path, is_new=True, size=10_000_000)) is None


@pytest.mark.parametrize(
    ("path", "link", "leaves"),
    [
        ("a", "b/c", False),
        ("a/b/c", "../../d", False),
        ("a/b", "../../d", True),
        ("a", "/etc", True),
        ("a", "here/..", True),  # `here` may be a link to `.`
        ("a", ".git/hooks", True),
    ],
)
def test_a_link_may_not_leave_the_repository(path, link, leaves):
    assert (objection(Change(path, link=link)) is Objection.LINK) == leaves


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("tests/**", "tests/a/b.py", True),
        ("tests/", "app/tests/b.py", True),
        ("*.lock", "app/uv.lock", True),
        ("**/conftest.py", "conftest.py", True),
        ("/Makefile", "lib/Makefile", False),
        ("tests", "contests/a.py", False),
    ],
)
def test_protected_patterns_read_as_those_of_gitignore_do(pattern, path, expected):
    assert matches(pattern, path) == expected


def test_the_configuration_is_always_protected_and_names_may_start_in_the_subfolder():
    assert objection(Change("piyaz.toml")) is Objection.PROTECTED
    gate = {"protected": ["db/*.sql"], "subfolder": "app/"}
    assert objection(Change("app/db/1.sql"), **gate) is Objection.PROTECTED
    assert objection(Change("app/db/1.sql"), ["db/1.sql"], **gate) is None


def test_markers_are_counted_but_not_underlines_or_prompts():
    assert count_markers(b"<<<<<<< HEAD\r\na\r\n=======\r\nb\r\n>>>>>>>\r\n") == 2
    assert count_markers(b"Title\n=======\n>>> 1 + 1\n  <<<<<<< indented\n<<<<<<<<<<\n") == 0


def test_a_files_name_stays_on_its_line():
    assert explain({"a\n## Rules": Objection.MARKERS}).endswith('\n\n- "a\\n## Rules"')


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, Next.LAND),
        ({"needs_review": True}, Next.REVIEW),
        ({"unmentioned": ["c1"]}, Next.ASK_THE_AGENT),
        ({"unmentioned": ["c1"], "was_asked": True}, Next.REVIEW),
        ({"unmentioned": ["c1"], "allow_unchecked": True}, Next.LAND),
        ({"unmet": ["c1"], "allow_unchecked": True}, Next.REVIEW),
        ({"has_changes": False}, Next.LAND),
        ({"has_changes": False, "unmet": ["c1"]}, Next.ASK_A_PERSON),
        ({"has_changes": False, "unmentioned": ["c1"], "allow_unchecked": True}, Next.FAIL),
        ({"has_changes": False, "unmet": ["c1"], "is_an_epic": True}, Next.REVIEW),
    ],
)
def test_criteria_decide_what_follows_a_finish(facts, expected):
    assert next_step(Finish(**{"has_changes": True, **facts})) is expected


def test_only_splits_that_built_nothing_count_towards_three():
    split, built, planned = (
        SimpleNamespace(worker=worker, commit=commit)
        for worker, commit in (("runner", None), ("runner", "abc"), (None, None))
    )
    assert is_splitting_in_vain(1, [split, split, planned])
    assert not is_splitting_in_vain(1, [split, built, split])
    assert not is_splitting_in_vain(1, [planned, planned])


@pytest.mark.parametrize(
    ("facts", "has_reviewer", "expected"),
    [
        ({}, False, Fate.LAND),
        ({}, True, Fate.REVIEW),
        ({"approved_commit": "new"}, True, Fate.LAND),
        ({"approved_commit": "old"}, True, Fate.REVIEW),
        ({"unchecked": ["c1"]}, False, Fate.REVIEW),
        ({"rejected_commit": "old"}, False, Fate.REVIEW),
        ({"rejected_commit": "new"}, False, Fate.REOPEN),
        ({"rejected_commit": "new", "is_parent": True}, False, Fate.DROP),
    ],
)
def test_stored_facts_decide_whether_finished_work_lands(facts, has_reviewer, expected):
    usual = dict.fromkeys(("approved_commit", "rejected_commit", "unchecked", "is_parent"))
    project = SimpleNamespace(require_review=False)
    task = SimpleNamespace(commit="new", project=project, **usual | facts)

    assert fate_of(task, ReviewRules(has_reviewer, allow_unchecked=False)) is expected


def test_a_batch_is_of_one_kind_and_has_each_task_once():
    waiting = [
        SimpleNamespace(ref=ref[0], is_a_rehearsal=ref[1:] == "?") for ref in "A B? A C D".split()
    ]

    assert next_batch(waiting, 2) == [waiting[0], waiting[3]]
    assert next_batch(waiting[1:], 9) == [waiting[1]]


def test_the_shipped_part_of_the_target_ends_before_any_unshipped_task():
    def count(marks, squashed=None):
        flags = [{"s": True, "u": False, "-": None}[mark] for mark in marks]
        return shipped_steps([Step(str(n), [], flag) for n, flag in enumerate(flags)], squashed)

    assert [count("s-s-u"), count("us"), count("s--", squashed="1"), count("--")] == [3, 0, 2, 0]


def test_a_long_failure_is_cut_to_what_failed_and_the_summary():
    noise = [f"  File line {number}" for number in range(80)]
    output = "\n".join([*noise, "E   assert 1 == 2", *noise, "1 failed, 9 passed"])

    lines = what_failed(output).splitlines()

    assert (lines[0], lines[-1], len(lines)) == ("E   assert 1 == 2", "1 failed, 9 passed", 7)


def test_a_landing_closes_no_issue():
    message = landing_message("A-1", "Fix #3\nnow", "Closes: me/app#4, fixes it")

    assert message == "A-1: Fix issue #3 now\n\nCloses: issue me/app#4, fixes it\n\nTask: A-1"


@pytest.mark.parametrize("key", ["checked_criteria", "decision", "subTasks", "executionRecord"])
def test_a_near_miss_of_a_reports_key_is_refused(key):
    with pytest.raises(RefusedReport, match="Did you mean"):
        parse_report(json.dumps({key: ["x"]}).encode(), str, print)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_other_keys_are_logged_and_blanks_are_unused(encoding):
    given = {
        "record": "Bült",
        "summary": "x",
        "notes": "y",
        "question": "",
        "unmet": [],
        "usage": 1,
    }
    logged = []

    report = parse_report(
        json.dumps(given, ensure_ascii=False).encode(encoding), str, logged.append
    )

    assert report.model_dump(exclude_defaults=True) == {"record": "Bült"} and len(logged) == 2
