import json

from test_import_files import imported


def task(id, *dependencies, **fields):
    return {"id": id, "title": "Task", "status": "pending", "dependencies": dependencies} | fields


def untagged(*tasks, **rest):
    return json.dumps({"tasks": tasks} | rest, indent=2)


def tagged(**tags):
    return json.dumps({tag: {"tasks": tasks} for tag, tasks in tags.items()}, indent=2)


def test_a_task_and_its_fields(api):
    fields = {"description": "Why", "details": "How", "category": "api", "assignee": "agent-1"}
    content = untagged(task(3, tags=["auth"], **fields), metadata={"projectName": "Tursi"})
    project = imported(api, content)
    found = project.tasks["3"]
    assert project.report["project"]["title"] == "Tursi"
    assert (found["description"], found["implementationPlan"]) == ("Why", "How")
    assert (found["category"], found["tags"], found["assignees"]) == ("api", ["auth"], ["agent-1"])


def test_statuses(api):
    statuses = {
        "pending": "PLANNED",
        "blocked": "DRAFT",
        "in-progress": "IN_PROGRESS",
        "review": "IN_REVIEW",
        "done": "DONE",
        "completed": "DONE",
        "cancelled": "CANCELLED",
        "deferred": "DRAFT",
    }
    project = imported(api, untagged(*(task(status, status=status) for status in statuses)))
    assert project.each("status") == list(statuses.values())
    assert project.finding("is UNCLAIMED")["examples"] == ["in-progress"]


def test_a_subtask_with_no_priority_takes_its_parents(api):
    subtasks = [task(1), task(2, priority="low")]
    content = untagged(
        task(1, priority="critical", subtasks=subtasks),
        task(2, priority="high"),
        task(3, priority="medium"),
    )
    expected = ["URGENT", "URGENT", "BACKLOG", "CORE", "NORMAL"]
    assert imported(api, content).each("priority") == expected


def test_criteria_come_as_text_or_a_list_and_from_the_test_strategy(api):
    content = untagged(
        task(1, acceptanceCriteria="- a\n- b", testStrategy="Run it."),
        task(2, acceptanceCriteria=["a", "b"], testStrategy="1. b\n2. c"),
    )
    project = imported(api, content)
    assert (project.criteria("1"), project.criteria("2")) == (["a", "b", "Run it."], [*"abc"])


def test_info_blocks_leave_the_plan_for_the_record(api):
    details = (
        "Before\n<info added on 2025-05-01>\nBuilt it\n</info added on 2025-05-01>\nAfter\n"
        "<info added on 2025-05-02>\nNever closed"
    )
    found = imported(api, untagged(task(1, details=details))).tasks["1"]
    assert found["implementationPlan"] == "Before\n\nAfter"
    assert found["executionRecord"] == (
        "Added on 2025-05-01:\nBuilt it\n\nAdded on 2025-05-02:\nNever closed"
    )


def test_one_tag_is_a_tag_but_no_prefix(api):
    project = imported(api, tagged(master=[task(1, tags=["ui"])]))
    assert project.tasks["1"]["tags"] == ["ui", "master"]


def test_tags_may_reuse_ids(api):
    project = imported(api, tagged(master=[task(1), task(2, 1)], next=[task(1, 2), task(2)]))
    assert project.edges() == {"master/2>master/1", "next/1>next/2"}


def test_ids_keep_their_spelling(api):
    subtasks = [task(31.1), task("31.10"), task("2", "31.10")]
    content = untagged(task("31", subtasks=subtasks)).replace('"31.10"', "31.10")
    project = imported(api, content)
    assert list(project.tasks) == ["31", "31.1", "31.10", "31.2"]
    assert project.edges() == {"31.2>31.10"}


def test_subtasks_that_share_an_id_are_all_kept(api):
    subtasks = [task(1, title="One"), task(1, title="Other"), task(1, title="Third"), task(2, 1)]
    project = imported(api, untagged(task(3, subtasks=subtasks)))
    assert list(project.tasks) == ["3", "3.1", "3.1~2", "3.1~3", "3.2"]
    assert project.edges() == {"3.2>3.1"}
    assert project.parents() == dict.fromkeys(["3.1", "3.1~2", "3.1~3", "3.2"], "3")
    assert project.finding("suffix")["count"] == 2


def test_a_subtask_depends_on_a_sibling_before_a_top_level_task(api):
    subtasks = [task(1), task(2, 1), task(3, "2"), task(4, "7.1"), task(5, 7)]
    content = untagged(task(1), task(7, subtasks=[task(1)]), task(9, subtasks=subtasks))
    project = imported(api, content)
    stated = {edge for edge in project.edges() if edge.startswith("9.")}
    assert stated == {"9.2>9.1", "9.3>9.2", "9.4>7.1", "9.5>7"}
    assert project.finding("no sibling")["examples"] == ["9.5: '7'"]


def test_a_subtask_waits_for_its_parents_prerequisites(api):
    project = imported(api, untagged(task(1), task(2, 1, subtasks=[task(1)])))
    assert (project.edges(), project.parents()) == ({"2>1"}, {"2.1": "2"})
    assert project.each("state") == ["READY", "BLOCKED", "BLOCKED"]


def test_rings_and_missing_tasks_do_not_stop_the_import(api):
    project = imported(api, untagged(task(1, 2), task(2, 3), task(3, 1, 99, "2.8")))
    assert (project.edges(), project.edges("RELATES_TO")) == ({"1>2", "2>3"}, {"3>1"})
    assert project.finding("ring")["examples"] == ["3 -> 1"]
    assert project.finding("not imported")["examples"] == ["3 -> 99", "3 -> 2.8"]


def test_fields_may_be_null_or_absent(api):
    names = ["title", "description", "details", "testStrategy", "status", "priority", "subtasks"]
    nulls = {"id": 1, "dependencies": None} | dict.fromkeys(names)
    project = imported(api, untagged(nulls, {"id": 2, "title": "Bare"}, {"title": "No id"}))
    assert list(project.tasks) == ["1", "2", "#3"]
    assert project.each("title") == ["1", "Bare", "No id"]
    assert project.finding("no status")["count"] == 3


def test_relevant_files_and_completion_notes_are_kept(api):
    files = [{"path": "src/a.py", "action": "modify"}, "src/b.py", "src/a.py"]
    given = task(1, relevantFiles=files, completionNotes="Built it", expansionPrompt="Split it")
    project = imported(api, untagged(given))
    assert project.tasks["1"]["files"] == ["src/a.py", "src/b.py"]
    assert project.tasks["1"]["executionRecord"] == "Built it"
    assert project.finding("expansionPrompt")["examples"] == ["1"]
