"""What a dashboard asks: tasks in other orders, their times, and who is needed where."""

from operator import itemgetter

import pytest
from support.client import Api, refs, unique

from piyaz_gql.model.edits import Change
from piyaz_gql.model.summaries import summary_of

FIELDS = "ref title priority updatedAt startedAt finishedAt acceptanceCriteria { checked }"
PRIORITIES = ["URGENT", "CORE", "NORMAL", "BACKLOG"]


@pytest.fixture(scope="module")
def board(api):
    project = api.new_project()
    tasks = {
        str(n): {
            "title": f"Widget {n}" if n % 2 else "Other",
            "priority": PRIORITIES[n * 7 % 4],
            "acceptanceCriteria": ["Works"] * (n % 3 == 0),
        }
        for n in range(9)
    }
    ref = api.plan(project, tasks)
    api.update(ref["5"], status="IN_PROGRESS")
    for n in "7315":
        api.update(ref[n], status="DONE")
    api.update(ref["3"], checkCriteria=["c1"], landedCommit="aaa")
    return project, api.every(project, "tasks", FIELDS)


@pytest.mark.parametrize("order", ["NUMBER", "PRIORITY", "UPDATED", "FINISHED"])
def test_every_order_pages_through_every_filter(api, board, order):
    project, tasks = board
    ordered = {
        "NUMBER": tasks,
        "PRIORITY": sorted(tasks, key=lambda task: PRIORITIES.index(task["priority"])),
        "UPDATED": sorted(tasks, key=itemgetter("updatedAt"), reverse=True),
        "FINISHED": sorted(tasks, key=lambda task: task["finishedAt"] or "", reverse=True),
    }[order]
    since, unchecked = tasks[1]["updatedAt"], [{"checked": False}]
    filters = {
        "": lambda task: True,
        f'updatedSince: "{since}"': lambda task: task["updatedAt"] >= since,
        "uncheckedCriteria: true": lambda task: task["acceptanceCriteria"] == unchecked,
        "uncheckedCriteria: false": lambda task: task["acceptanceCriteria"] != unchecked,
        "landed: true, shipped: false": lambda task: task == tasks[3],
        'text: "widget"': lambda task: "Widget" in task["title"],
    }
    for by, passes in filters.items():
        asked, wanted = f"orderBy: {order}, filter: {{{by}}}", refs(list(filter(passes, ordered)))
        assert refs(api.every(project, "tasks", "ref", asked, first=2)) == wanted
        total = api.project(project, f"tasks({asked}, first: 1) {{ totalCount }}")["tasks"]
        assert total == {"totalCount": len(wanted)}


def test_a_task_keeps_its_first_start_and_loses_its_finish_when_reopened(api, project):
    ref, times = api.new_task(project), "startedAt finishedAt"
    assert api.task(ref, times) == {"startedAt": None, "finishedAt": None}
    api.update(ref, claimToken=api.claim(project)["claimToken"], status="DONE")
    done = api.task(ref, times)
    assert done["startedAt"] < done["finishedAt"]
    api.update(ref, status="IN_PROGRESS")
    assert api.task(ref, times) == done | {"finishedAt": None}


def test_attention_spans_the_projects_that_a_token_sees_and_that_are_in_use(api):
    first, second, archived, unseen = projects = [api.new_project() for _ in range(4)]
    review = api.new_task(first, status="IN_REVIEW")
    asked = {project: api.new_task(project, kind="QUESTION") for project in projects}
    api.do("projectUpdate", projectId=archived, status="ARCHIVED")
    seen = [project for project in projects if project != unseen]
    secret = api.do("tokenCreate", name=unique(), role="READ", projectIds=seen)["secret"]
    document = """query($after: String) { attention(first: 2, after: $after) {
      totalCount nodes { task { ref } } pageInfo { endCursor } } }"""
    with Api(api.url, secret) as reader:
        page = reader.query(document)["attention"]
        rest = reader.query(document, after=page["pageInfo"]["endCursor"])["attention"]
    listed = [entry["task"]["ref"] for entry in page["nodes"] + rest["nodes"]]
    assert (listed, page["totalCount"]) == ([asked[first], asked[second], review], 3)


@pytest.mark.parametrize(
    ("change", "summary"),
    [
        (("status", "IN_PROGRESS", "DONE"), "A-1 went from in progress to done"),
        (("implementationPlan", None, "Text"), "Set the plan of A-1"),
        (("executionRecord", "Text", None), "Cleared the record of A-1"),
        (("addCriteria", None, "Text"), "Added a criterion to A-1"),
        (("parentId", "A-2", None), "Moved A-1 out of A-2"),
    ],
)
def test_summaries_are_written_for_people(change, summary):
    assert summary_of("A-1", Change(*change)) == summary
