import pytest
from support.client import refs

FIND = """query($id: ID!, $filter: TaskFilter, $first: Int! = 50, $after: String) {
  project(id: $id) { tasks(filter: $filter, first: $first, after: $after) {
    totalCount nodes { ref } pageInfo { hasNextPage endCursor } } } }"""


@pytest.fixture(scope="module")
def find(api):
    project = api.new_project()
    tasks = {
        "body": {"title": "Tables", "description": "Rotate the JWT secret", "tags": ["a", "b"]},
        "title": {"title": "JWT secret rotation", "priority": "URGENT", "tags": ["a"]},
        "record": {"title": "Third", "status": "DONE", "executionRecord": "Straße ÉCOLE user_id"},
        "decided": {
            "title": "需要用户表结构",
            "decisions": ["Привет हिन्दी"],
            "status": "IN_REVIEW",
        },
        "draft": {"title": "AND OR", "status": "DRAFT", "category": "c", "assignees": ["w", "v"]},
        "known": {"title": "Last", "externalId": "ext/1", "implementationPlan": "unsearched"},
    }
    names = {ref: key for key, ref in api.plan(project, tasks).items()}
    api.new_task(api.new_project(), "JWT secret of another project")

    def find(**by):
        page = api.query(FIND, id=project, filter=by)["project"]["tasks"]
        assert page["totalCount"] == len(page["nodes"])
        return [names[ref] for ref in refs(page)]

    find.project = project
    return find


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("secret jwt", ["title", "body"]),
        ("jwt missing", []),
        ("tables rotate B", ["body"]),
        ("STRASSE école", ["record"]),
        ("user_id", ["record"]),
        ("用户表", ["decided"]),
        ("表", ["decided"]),
        ("户用", []),
        ("пРИВЕТ हिन्दी", ["decided"]),
        ("unsearched", []),
        ("AND", ["draft"]),
        ('jwt -"secret', ["title", "body"]),
        ("jw*", []),
        ("terms:(jwt)~", []),
        ("*:*", []),
    ],
)
def test_text_is_plain_words_in_any_case_and_script(find, text, expected):
    assert find(text=text) == expected


def test_text_finds_a_ref(find):
    assert find(text=f" {find.project.lower()}-3 ") == ["record"]


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ({"status": ["DONE", "DRAFT"]}, ["record", "draft"]),
        ({"state": ["IN_REVIEW"]}, ["decided"]),
        ({"priority": ["URGENT"]}, ["title"]),
        ({"tags": ["a", "b"]}, ["body"]),
        ({"category": "c", "assignee": "v"}, ["draft"]),
        ({"externalId": "ext/1"}, ["known"]),
        ({"externalId": "ext/1", "status": ["DONE"]}, []),
        ({"text": "jwt", "priority": ["NORMAL"]}, ["body"]),
        ({"stale": True}, []),
        ({"text": " ", "tags": []}, ["body", "title", "record", "decided", "draft", "known"]),
    ],
)
def test_filters_combine(find, by, expected):
    assert find(**by) == expected


def test_a_task_is_found_as_soon_as_it_is_written(api, other_api, project):
    for number in range(15):
        ref = api.new_task(project, f"word{number}")
        found = other_api.query(FIND, id=project, filter={"text": f"word{number}"})
        assert refs(found["project"]["tasks"]) == [ref]
    api.update(ref, title="renamed")
    assert refs(api.query(FIND, id=project, filter={"text": "word14"})["project"]["tasks"]) == []


@pytest.mark.parametrize("by", [{}, {"text": "same"}, {"status": ["PLANNED"]}])
def test_walking_pages_while_others_write_gives_each_item_once(api, project, by):
    made = list(api.plan(project, {str(n): {"title": "same"} for n in range(9)}).values())
    seen, after = [], None
    while len(seen) < 9:
        page = api.query(FIND, id=project, filter=by, first=3, after=after)["project"]["tasks"]
        seen += refs(page)
        after = page["pageInfo"]["endCursor"]
        api.do("taskDelete", taskId=seen[-1], preview=False)
        api.new_task(project, "same")
    assert seen == made
