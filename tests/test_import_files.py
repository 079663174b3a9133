"""Importing, whatever the format: files as people save them, bad files and real ones."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

PROJECT = """query ($id: ID!) { project(id: $id) {
  tasks(first: 100) { nodes {
    externalId title description status state priority estimate category tags assignees
    acceptanceCriteria { text checked } links { url } implementationPlan executionRecord createdAt
    kind files handoverNote parent { externalId }
  } }
  edges(first: 100) { nodes {
    edgeType note sourceTask { externalId } targetTask { externalId }
  } }
} }"""

CONTEXTS = """query ($id: ID!, $depth: ContextDepth!, $after: String) { project(id: $id) {
  tasks(first: 50, after: $after) {
    nodes { ref context(depth: $depth) { markdown } }
    pageInfo { hasNextPage endCursor }
  }
} }"""


@dataclass
class Imported:
    """An import's report, and the project as the API then shows it, by external id."""

    report: dict
    tasks: dict
    notes: dict  # by type, source and target

    def each(self, field):
        return [task[field] for task in self.tasks.values()]

    def edges(self, edge_type="DEPENDS_ON"):
        return {f"{source}>{target}" for kind, source, target in self.notes if kind == edge_type}

    def parents(self):
        return {name: it["parent"]["externalId"] for name, it in self.tasks.items() if it["parent"]}

    def criteria(self, external_id):
        return [criterion["text"] for criterion in self.tasks[external_id]["acceptanceCriteria"]]

    def finding(self, words):
        [finding] = [found for found in self.report["findings"] if words in found["reason"]]
        return finding


def imported(api, content):
    response = api.import_file(content)
    assert response.status_code == 200, response.text
    report = response.json()
    project = api.query(PROJECT, id=report["project"]["id"])["project"]
    tasks = {task["externalId"]: task for task in project["tasks"]["nodes"]}
    notes = {}
    for edge in project["edges"]["nodes"]:
        ends = (edge[end]["externalId"] for end in ("sourceTask", "targetTask"))
        notes[edge["edgeType"], *ends] = edge["note"]
    return Imported(report, tasks, notes)


def refused(api, content, code="INVALID_INPUT"):
    response = api.import_file(content)
    assert response.status_code in (400, 413), response.text
    [error] = response.json()["errors"]
    assert error["extensions"]["code"] == code
    return error["message"]


BEADS = (
    '{"id":"a-1","title":"Café","status":"closed","priority":1,"issue_type":"task",'
    '"created_at":"2025-01-24T15:30:00Z","labels":["db"],"comments":[{"text":"Done"}]}\n'
    '{"id":"a-2","title":"Form","status":"in_progress","created_at":"2025-01-24T15:30:00Z",'
    '"dependencies":[{"issue_id":"a-2","depends_on_id":"a-1","type":"parent-child"}]}\n'
)
TASKMASTER = """{"tasks": [
{"id": 1, "title": "Café", "status": "done", "createdAt": "2025-01-24T15:30:00Z"},
{"id": 2, "title": "Form", "status": "in-progress", "priority": "high", "dependencies": [1],
 "createdAt": "2025-01-24T15:30:00Z", "subtasks": []}
]}
"""
either_format = pytest.mark.parametrize("clean", [BEADS, TASKMASTER], ids=["beads", "taskmaster"])

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n  \n\n"),
    "no last line end": str.rstrip,
    "byte order mark": lambda text: "\ufeff" + text,
    "escapes": lambda text: text.replace("é", "\\u00e9"),
    "capitals": lambda text: text.replace("progress", "PROGRESS").replace('"task"', '"Task"'),
    "spaces": lambda text: text.replace("in_", " In ").replace("in-", "In ").replace("t-c", "t C"),
    "numbers with a point": lambda text: text.replace(":1,", ":1.0,").replace(": 1,", ": 1.0,"),
}


@either_format
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_saved_another_way_gives_the_same_project(api, clean, way):
    expected, found = imported(api, clean), imported(api, SAVED_AS[way](clean))
    assert (found.tasks, found.notes) == (expected.tasks, expected.notes)


@pytest.mark.parametrize(
    "spelling",
    [
        "2025-01-24 15:30:00",
        "2025-01-24t15:30:00z",
        "2025-01-24T21:00:00.000000000+05:30",
        "2025-01-24T10:30:00-0500",
        "2025-01-24 10:30:00 -0500 EST",
        "2025/01/24 15:30",
        "24/01/2025 15:30:00",
        "1/24/2025, 3:30:00 PM",
        "24.01.2025 15:30",
        "January 24, 2025 15:30 UTC",
        "Fri, 24 Jan 2025 15:30:00 GMT",
        "1737732600",
        "1737732600000",
    ],
)
def test_a_date_may_be_spelt_in_any_way_that_has_one_reading(api, spelling):
    task = imported(api, BEADS.replace("2025-01-24T15:30:00Z", spelling)).tasks["a-1"]
    assert datetime.fromisoformat(task["createdAt"]) == datetime(2025, 1, 24, 15, 30, tzinfo=UTC)


@pytest.mark.parametrize(("clean", "place"), [(BEADS, "Line 1"), (TASKMASTER, "Task '1'")])
@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("03/04/2025", "ambiguous"),
        ("yesterday", "not a date"),
        ("2025-02-30", "not a date"),
        ("9999-12-31T23:59:59-10:00", "outside the years"),
    ],
)
def test_a_date_is_never_guessed(api, clean, place, spelling, cause):
    message = refused(api, clean.replace("2025-01-24T15:30:00Z", spelling))
    assert place in message and spelling in message and cause in message


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (BEADS.splitlines()[0], "beads"),
        ('{"_type":"memory","key":"k"}\n' + BEADS, "beads"),
        ('{"_schema": "beads-jsonl/1"}\n' + BEADS, "beads"),
        (TASKMASTER.replace("\n", ""), "taskmaster"),
        ('{"id": {"tasks": []}, "title": {"tasks": []}}', "taskmaster"),
    ],
)
def test_the_format_is_told_by_the_content(api, content, expected):
    assert imported(api, content).report["format"] == expected


BAD_FILES = {
    "empty": ("", "empty"),
    "blank": ("\ufeff \n\n", "empty"),
    "other object": ('{\n"name": "a package"\n}', "not a Beads file"),
    "array": ("[1, 2]", "not a Beads file"),
    "later schema": ('{"_schema": "beads-jsonl/2"}\n' + BEADS, "Line 1: the schema is"),
    "odd item": (f"[{BEADS.splitlines()[0]}, 7]", "Item 2: each item"),
    "conflict first": ("<<<<<<< HEAD\n" + BEADS, "Line 1: a merge conflict"),
    "conflict later": (BEADS + "\n=======\n", "Line 4: a merge conflict"),
    "conflict inside": (TASKMASTER.replace("\n", "\n<<<<<<< HEAD\n"), "Line 2: a merge conflict"),
    "cut beads": (BEADS[:-20], "Line 2: not valid JSON"),
    "cut first line": (BEADS.replace("}]}", "}]", 1), "Line 1: not valid JSON"),
    "cut taskmaster": (TASKMASTER[:-20], "Line 4: not valid JSON"),
    "not an object": (BEADS + "[]", "Line 3: each line must hold one JSON object"),
    "nan": (TASKMASTER.replace("[1]", "[NaN]"), "Line 3: not valid JSON"),
    "deep": (BEADS + '{"id":' + "[" * 100_000, "Line 3"),
    "latin-1": (TASKMASTER.encode("latin-1"), "Line 2: the file is not UTF-8"),
    "utf-16": (BEADS.encode("utf-16"), "not UTF-8"),
    "no id": (BEADS + '{"title":"T"}', "Line 3: the issue has no id"),
    "wrong type": (BEADS.replace('["db"]', "[{}]"), "Line 1 ('a-1'): labels must be"),
    "wrong list": (TASKMASTER.replace("[]", "true"), "Task '2': subtasks must be"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(api, name):
    content, expected = BAD_FILES[name]
    assert expected in refused(api, content)


def test_a_dry_run_and_a_refusal_leave_no_project(api):
    report = api.import_file(BEADS, identifier="UNWRITTEN", dryRun="true").json()
    assert (report["dryRun"], report["tasks"], report["children"]) == (True, 2, 1)
    assert api.import_file(BEADS + "{", identifier="UNWRITTEN").status_code == 400
    assert api.query('{ project(id: "UNWRITTEN") { id } }') == {"project": None}


@either_format
def test_what_cannot_be_stored_is_replaced_and_reported(api, clean):
    project = imported(api, clean.replace("Café", "a\\ud83db\\u0000c\u2028d\\ud83d\\ude00"))
    assert project.each("title")[0] == "a\ufffdb\ufffdc\u2028d😀"
    assert project.finding("U+FFFD")["count"] == 1


@either_format
def test_a_long_title_is_cut_and_kept_in_the_description(api, clean):
    project = imported(api, clean.replace("Café", "x" * 1_001))
    assert len(project.each("title")[0]) == 1_000
    assert project.each("description")[0] == "x" * 1_001
    assert project.finding("title past")["action"] == "changed"


@pytest.mark.parametrize(
    ("field", "limit"), [("description", 500_000), ("acceptance_criteria", 50_000), ("labels", 200)]
)
def test_other_text_past_a_limit_is_refused_by_task_and_limit(api, field, limit):
    line = json.dumps({"id": "a-1", "title": "T", field: "x" * (limit + 1)})
    message = refused(api, line, "LIMIT_EXCEEDED")
    assert "a-1" in message and f"{limit:,}" in message


def test_too_many_tasks_are_refused(api):
    lines = "".join(f'{{"id":"a-{number}","title":"T"}}\n' for number in range(200_001))
    assert "200,000 tasks" in refused(api, lines, "LIMIT_EXCEEDED")


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("beads-viewer.jsonl", 320),
        ("beads-pommel.jsonl", 200),
        ("taskmaster-nutrisensia.json", 177),
        ("taskmaster-testcraft.json", 145),
        ("taskmaster-tursi.json", 40),
    ],
)
def test_every_task_of_a_real_file_has_its_documents(api, real_graphs, name, count):
    report = api.import_file((real_graphs / name).read_bytes()).json()
    assert report["tasks"] == count
    for depth in ("SUMMARY", "WORKING", "AGENT", "PLANNING", "REVIEW"):
        tasks, page = [], {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            data = api.query(
                CONTEXTS, id=report["project"]["id"], depth=depth, after=page["endCursor"]
            )
            tasks += data["project"]["tasks"]["nodes"]
            page = data["project"]["tasks"]["pageInfo"]
        assert len(tasks) == count
        for task in tasks:
            assert task["ref"] in task["context"]["markdown"]
            assert len(task["context"]["markdown"].encode()) <= 32_000


ODD_VALUES = ["null", "true", "[]", "{}", '[{"id":[]}]', '""', '"\\udc00"', "-1", "1e999", "NaN"]


@st.composite
def mangled_files(draw):
    text = draw(st.sampled_from([BEADS, TASKMASTER]))
    if draw(st.booleans()):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 20))
        return text.encode()[:start] + draw(st.binary(max_size=4)) + text.encode()[end:]
    # The file stays JSON: a field takes an odd value, and its own goes to a field that is ignored.
    parts = text.split('":')
    position = draw(st.integers(1, len(parts) - 1))
    parts[position] = f'{draw(st.sampled_from(ODD_VALUES))},"ignored":{parts[position]}'
    return '":'.join(parts).encode()


@settings(
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(content=mangled_files())
def test_a_mangled_file_is_imported_or_refused(api, content):
    assert api.import_file(content).status_code in (200, 400, 413)
