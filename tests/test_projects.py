import pytest
from support.client import unique


def test_a_project_has_defaults_and_is_found_however_it_is_named(api):
    identifier = unique()
    made = api.do("projectCreate", title="Shop", identifier=identifier.lower())["project"]
    assert made | {"id": None} == {
        "id": None,
        "identifier": identifier,
        "title": "Shop",
        "description": "",
        "status": "ACTIVE",
        "categories": [],
        "revision": 1,
    }
    for key in (made["id"], made["id"].upper(), f" {identifier.lower()} "):
        assert api.project(key, "id") == {"id": made["id"]}
    assert api.project("no such thing", "id") is None


@pytest.mark.parametrize("identifier", ["A", "1AB", "A-B", "ÉCOLE", "ABCDEFGHIJKLM", "", "ßß"])
def test_a_bad_identifier_is_refused(api, identifier):
    assert api.refused("projectCreate", title="x", identifier=identifier) == "INVALID_INPUT"


def test_an_identifier_is_taken_in_any_letter_case(api, project):
    assert api.refused("projectCreate", title="x", identifier=project.lower()) == "IDENTIFIER_TAKEN"


@pytest.mark.parametrize(
    ("title", "stem"), [("Éclair queue zone", "EQZ"), ("Warehouse", "WAREHO"), ("用户系统", "TASK")]
)
def test_an_identifier_is_derived_from_the_title_and_made_unique(api, title, stem):
    first, second = (api.new_project(title=title, identifier=None) for _ in range(2))
    assert first != second
    assert first.rstrip("0123456789") == second.rstrip("0123456789") == stem


def test_an_update_records_what_changed_and_refuses_null(api, project):
    api.do("projectUpdate", projectId=project, title="New", categories=["a", "b", "a"])
    api.do("projectUpdate", projectId=project, title="New")
    assert [(e["field"], e["before"], e["after"]) for e in api.events(project)[1:]] == [
        ("title", "A project", "New"),
        ("categories", "", "a, b"),
    ]
    assert api.refused("projectUpdate", projectId=project, title=None) == "INVALID_INPUT"


def test_an_archived_project_refuses_all_but_unarchiving_and_deletion(api):
    project, task = api.graph("A>B")
    api.do("projectUpdate", projectId=project, status="ARCHIVED")
    ends = {"sourceTaskId": task["A"], "targetTaskId": task["B"], "edgeType": "DEPENDS_ON"}
    for mutation, given in {
        "projectUpdate": {"projectId": project, "title": "New"},
        "taskCreate": {"projectId": project, "task": {"title": "x"}},
        "taskUpdate": {"taskId": task["A"], "title": "x"},
        "taskDelete": {"taskId": task["A"], "preview": False},
        "edgeRemove": ends,
        "planApply": {"projectId": project},
        "claimAcquire": {"projectId": project, "worker": "w"},
    }.items():
        assert api.refused(mutation, **given) == "PROJECT_ARCHIVED"
    assert api.do("projectDelete", projectId=project)["taskCount"] == 2
    api.do("projectUpdate", projectId=project, status="ACTIVE")
    assert api.update(task["A"], title="x")["task"]["title"] == "x"


def test_deletion_previews_by_default_and_then_leaves_nothing(api, driver):
    project, task = api.graph("A>B>C")
    project_id = api.project(project, "id")["id"]
    preview = api.do("projectDelete", projectId=project)
    assert (preview["deleted"], preview["taskCount"], preview["edgeCount"]) == (False, 3, 2)
    assert api.do("projectDelete", projectId=project, preview=False)["deleted"]
    assert api.project(project, "id") is api.task(task["A"], "id") is None
    left = "MATCH (n) WHERE $id IN [n.id, n.project_id] RETURN count(n)"
    assert driver.execute_query(left, id=project_id).records[0][0] == 0

    api.new_project(identifier=project)
    assert api.new_task(project) == f"{project}-1"
    assert len(api.events(project)) == 2


def test_projects_are_listed_oldest_first(api):
    made, seen, after = [api.new_project() for _ in range(3)], [], None
    while True:
        page = api.query(
            """query($after: String) { projects(first: 250, after: $after) {
              nodes { identifier } pageInfo { hasNextPage endCursor } } }""",
            after=after,
        )["projects"]
        seen += [node["identifier"] for node in page["nodes"]]
        if not page["pageInfo"]["hasNextPage"]:
            break
        after = page["pageInfo"]["endCursor"]
    assert [name for name in seen if name in made] == made


def test_records_from_before_a_field_was_added_take_its_default(api, project, driver):
    ref = api.new_task(project, decisions=["Use UTC"])
    driver.execute_query(
        "MATCH (p:Project {identifier: $project}), (t:Task {ref: $ref}) "
        "REMOVE p.require_review, p.waiting, p.stamp, p.last_rule_number, "
        "t.kind, t.child_count, t.review_attempts, t.needs_worker",
        project=project,
        ref=ref,
    )
    found = api.project(project, "requireReview rules { id } progress { waiting }")
    assert found == {"requireReview": False, "rules": [], "progress": {"waiting": 0}}
    assert api.task(ref, "kind pastAttempts { note }") == {"kind": "WORK", "pastAttempts": []}
    assert api.claim(project)["task"]["ref"] == ref
