import pytest
from support.client import codes, refs


def changes(api, project):
    updates = (event for event in api.events(project) if event["type"] == "TASK_UPDATED")
    return [(event["field"], event["before"], event["after"]) for event in updates]


def test_a_task_has_defaults_and_is_found_however_it_is_named(api, project):
    task = api.task(api.new_task(project))
    assert task["ref"] == f"{project}-1"
    assert (task["status"], task["state"], task["priority"]) == ("PLANNED", "READY", "NORMAL")
    assert (task["description"], task["version"], task["executionRecord"]) == ("", 1, None)
    for key in (task["id"], f" {task['ref'].lower()} "):
        assert api.task(key, "ref project { identifier }")["project"]["identifier"] == project
    assert api.task(f"{project}-2") is api.task(project) is None


def test_a_number_is_never_given_out_twice(api, project):
    api.do("taskDelete", taskId=api.new_task(project), preview=False)
    assert api.new_task(project) == f"{project}-2"


def test_text_is_stored_as_sent(api, project):
    text = "  ' \" \\ $args }) DETACH DELETE n //\r\n\0\t😀 "
    task = api.task(api.new_task(project, text, description=text, tags=[text], decisions=[text]))
    assert {task["title"], task["description"], *task["tags"], task["decisions"][0]["text"]} == {
        text
    }


@pytest.mark.parametrize(
    "fields",
    [
        {"title": " "},
        {"estimate": 0},
        {"estimate": -1},
        {"tags": [""]},
        {"links": ["javascript:alert(1)"]},
        {"links": ["https://"]},
        {"prUrl": "ftp://example.com/pull/1"},
        {"prUrl": "https://example.com/a\nb"},
    ],
)
def test_bad_values_are_refused_and_their_field_is_named(api, project, fields):
    result = api.attempt("taskCreate", projectId=project, task={"title": "x", **fields})
    (error,) = result["userErrors"]
    assert (error["code"], error["field"][:2]) == ("INVALID_INPUT", ["task", *fields])
    assert api.revision(project) == 1


def test_an_external_id_is_unique_in_its_project(api, project):
    api.new_task(project, externalId="x-1")
    twin = {"title": "x", "externalId": "x-1"}
    assert api.refused("taskCreate", projectId=project, task=twin) == "EXTERNAL_ID_TAKEN"
    assert api.new_task(api.new_project(), **twin)


def test_null_clears_what_may_be_null_and_is_refused_elsewhere(api, project):
    ref = api.new_task(project, estimate=2, category="api", prUrl="https://example.com/x")
    task = api.update(ref, estimate=None, prUrl=None)["task"]
    assert (task["estimate"], task["prUrl"], task["category"]) == (None, None, "api")
    assert api.project(project, "categories")["categories"] == ["api"]
    for name in ("title", "description", "status", "priority"):
        assert api.refused("taskUpdate", taskId=ref, **{name: None}) == "INVALID_INPUT"


def test_adding_what_is_there_or_removing_what_is_not_changes_nothing(api, project):
    lists = {"tags": ["t"], "files": ["f"], "assignees": ["a"], "links": ["https://example.com/"]}
    ref = api.new_task(project, acceptanceCriteria=["c", "c"], decisions=["d"], **lists)
    before = api.update(ref, checkCriteria=["c1"])["task"]
    revision = api.revision(project)
    again = {f"add{name.title()}": items for name, items in lists.items()}
    after = api.update(
        ref, addCriteria=["c"], addDecisions=["d"], removeTags=["x"], removeCriteria=["c9"], **again
    )
    assert after["task"] == before
    assert before["acceptanceCriteria"] == [{"id": "c1", "text": "c", "checked": True}]
    assert api.revision(project) == revision


def test_one_update_applies_its_parts_in_order_and_records_each(api, project):
    ref = api.new_task(project, acceptanceCriteria=["one", "two"], tags=["t"])
    task = api.update(
        ref,
        appendExecutionRecord="more",
        checkCriteria=["c2", "c3"],
        addCriteria=["one"],
        editCriteria=[{"id": "c2", "text": "2"}],
        removeCriteria=["c1"],
        executionRecord="first",
    )["task"]
    assert (task["executionRecord"], task["version"]) == ("first\n\nmore", 2)
    assert changes(api, project) == [
        ("executionRecord", None, "first"),
        ("removeCriteria", "one", None),
        ("editCriteria", "two", "2"),
        ("addCriteria", None, "one"),
        ("checkCriteria", None, "2"),
        ("checkCriteria", None, "one"),
        ("appendExecutionRecord", None, "more"),
    ]


@pytest.mark.parametrize(
    "change", [{"checkCriteria": ["c9"]}, {"editCriteria": [{"id": "c9", "text": "x"}]}]
)
def test_checking_or_editing_an_absent_criterion_writes_nothing(api, project, change):
    ref = api.new_task(project)
    assert api.refused("taskUpdate", taskId=ref, title="New", **change) == "NOT_FOUND"
    assert api.task(ref, "title version") == {"title": "A task", "version": 1}


def test_a_links_kind_comes_from_its_path_and_pr_url_is_the_newest(api, project):
    kinds = {
        "https://a.example/o/r/pull/7/files": "PULL_REQUEST",
        "https://b.example/o/r/-/merge_requests/8": "PULL_REQUEST",
        "http://c.example/o/r/issues/9#x": "ISSUE",
        "https://d.example/o/r/commit/abc1234": "COMMIT",
        "https://e.example/docs?next=/pull/1": "OTHER",
    }
    task = api.task(api.new_task(project, links=list(kinds)))
    assert {link["url"]: link["kind"] for link in task["links"]} == kinds
    assert task["prUrl"] == "https://b.example/o/r/-/merge_requests/8"
    task = api.update(task["ref"], prUrl="https://f.example/D123")["task"]
    assert task["links"][-1] == {"kind": "PULL_REQUEST", "url": task["prUrl"]}
    assert task["prUrl"] == "https://f.example/D123"


def test_done_clears_the_handover_note(api, project):
    ref = api.new_task(project)
    assert api.update(ref, status="IN_REVIEW", handoverNote="See X")["task"]["handoverNote"]
    assert api.update(ref, status="DONE")["task"]["handoverNote"] is None


def test_hints_advise_and_never_refuse(api):
    _, task = api.graph("A>B>C")
    api.update(task["B"], addCriteria=["works"])
    finished = api.update(task["B"], status="DONE")
    assert finished["task"]["status"] == "DONE"
    assert [(hint["code"], hint["taskRefs"]) for hint in finished["hints"]] == [
        ("NO_EXECUTION_RECORD", [task["B"]]),
        ("UNCHECKED_CRITERIA", [task["B"]]),
        ("UNFINISHED_PREREQUISITES", [task["C"]]),
    ]
    cancelled = api.update(task["B"], status="CANCELLED")
    assert codes(cancelled, "hints") == ["NO_EXECUTION_RECORD", "DEPENDENTS_AFFECTED"]
    assert "RELATES_TO" in cancelled["hints"][1]["message"]
    assert api.update(task["C"], status="DONE", executionRecord="Built")["hints"] == []


def test_deletion_previews_and_the_history_outlives_the_task(api):
    project, task = api.graph("A>B>C")
    revision = api.revision(project)
    preview = api.do("taskDelete", taskId=task["B"])
    assert (preview["deleted"], preview["taskCount"], preview["edgeCount"]) == (False, 1, 2)
    assert preview["hints"][0]["taskRefs"] == [task["A"]]
    assert api.revision(project) == revision

    assert api.do("taskDelete", taskId=task["B"], preview=False)["deleted"]
    assert refs(api.every(project, "ready", "ref")) == [task["A"], task["C"]]
    assert [(e["type"], e["before"]) for e in api.events(project)[revision:]] == [
        ("EDGE_REMOVED", "Edge note AB"),
        ("EDGE_REMOVED", "Edge note BC"),
        ("TASK_DELETED", "Task B"),
    ]


def test_history_is_newest_first_without_gaps_and_version_ignores_edges(api):
    project, task = api.graph("A B")
    api.update(task["A"], description="old")
    api.update(task["A"], description="new")
    api.link(task["B"], task["A"])
    revisions = [event["revision"] for event in api.every(project, "history", "revision", first=2)]
    assert revisions == [6, 5, 4, 3, 2, 1]
    own = api.task(
        task["A"], "version history(first: 2) { totalCount nodes { type before actor } }"
    )
    assert own["history"] == {
        "totalCount": 4,
        "nodes": [
            {"type": "EDGE_CREATED", "before": None, "actor": "admin"},
            {"type": "TASK_UPDATED", "before": "old", "actor": "admin"},
        ],
    }
    assert own["version"] == 3
    assert api.task(task["B"], "version state") == {"version": 1, "state": "BLOCKED"}


def test_expected_version_guards_against_an_unseen_change(api, project):
    ref = api.new_task(project)
    api.update(ref, title="Mine", expectedVersion=1)
    assert api.refused("taskUpdate", taskId=ref, title="x", expectedVersion=1) == "VERSION_CONFLICT"


def test_a_later_mutation_of_a_request_reads_what_an_earlier_wrote(api, project):
    ref = api.new_task(project)
    step = 'taskUpdate(input: {taskId: $id, description: "%s"}) { task { context { markdown } } }'
    data = api.query(f"mutation($id: ID!) {{ a: {step % 'First'} b: {step % 'Second'} }}", id=ref)
    assert "First" in data["a"]["task"]["context"]["markdown"]
    assert "Second" in data["b"]["task"]["context"]["markdown"]
