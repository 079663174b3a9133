import json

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
        "known": {"title": "Last", "externalId": "ext/1", "implementationPlan": "planned"},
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
        ("planned", ["known"]),
        ("AND", ["draft"]),
        ('jwt -"secret', ["title", "body"]),
        ("jw*", []),
        ("terms:(jwt)~", []),
        ("*:*", []),
    ],
)
def test_text_is_plain_words_in_any_case_and_script(find, text, expected):
    assert find(text=text) == expected


def test_every_task_of_an_import_is_found_at_once_in_any_process(api, other_api):
    issues = [{"id": f"t{n}", "title": f"Otter {n}", "status": "open"} for n in range(700)]
    project = api.import_file("\n".join(map(json.dumps, issues))).json()["project"]["identifier"]

    found = other_api.query(FIND, id=project, filter={"text": "otters"})

    assert found["project"]["tasks"]["totalCount"] == 700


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


def found(api, project, **by):
    return refs(api.query(FIND, id=project, filter=by)["project"]["tasks"])


def test_text_looks_in_every_field_that_holds_words(api, project):
    places = {
        "acceptanceCriteria": ["aardvark"],
        "files": ["src/bassoon.py"],
        "externalId": "cello",
    }
    ref = api.new_task(project, **places, links=["https://example.com/dulcimer"])
    assert found(api, project, text="aardvark bassoon.py cello dulcimer") == [ref]
    api.update(ref, removeFiles=["src/bassoon.py"])
    assert found(api, project, text="bassoon") == []


@pytest.mark.parametrize("prefixes", [False, True])
def test_words_match_by_their_stems_and_without_accents(api, project, prefixes):
    titles = ["Callbacks with retries", "Sécurité de Łódź", "Securite", "が काम", "か कम"]
    task = api.plan(project, {title: {"title": title} for title in titles})
    expected = {
        "retry callbacks": titles[:1],
        "retried callback": titles[:1],
        "securite": ["Securite", "Sécurité de Łódź"],
        "SE\N{COMBINING ACUTE ACCENT}CURITÉ": titles[1:3],
        "lodz": ["Sécurité de Łódź"],
        "retry callb": titles[:1] if prefixes else [],
        "sécur de": titles[1:2] if prefixes else [],
        # These marks make another letter, and are no accents.
        "が": ["が काम"],
        "कम": ["か कम"],
    }
    for text, wanted in expected.items():
        assert found(api, project, text=text, prefixes=prefixes) == [task[t] for t in wanted], text


def test_exact_matches_come_first_and_prefixes_last(api, project):
    twin = f"{project.lower()}-2"
    tasks = {
        "longer": {"title": "Authentication"},
        "second": {"title": "Tables", "description": "For auth"},
        "titled": {"title": "Auth tokens", "description": f"See {twin} and 4"},
        "exact": {"title": "AUTH"},
        "imported": {"title": "Old", "externalId": twin},
    }
    task = api.plan(project, tasks)

    def order(text, **by):
        return [
            key for ref in found(api, project, text=text, **by) for key in task if task[key] == ref
        ]

    assert order("auth") == ["exact", "titled", "second"]
    assert order("auth", prefixes=True) == ["exact", "titled", "second", "longer"]
    assert order("tok aut", prefixes=True) == ["titled"]
    assert order(twin) == ["imported", "second", "titled"]
    assert order(twin.upper()) == ["second", "imported", "titled"]
    assert order("4") == order("#4") == ["exact", "titled"]


@pytest.mark.parametrize("prefixes", [False, True])
def test_a_text_that_unfolds_into_more_terms_than_the_index_takes_is_searched(
    api, project, prefixes
):
    text = "".join(chr(0x3300 + n % 88) + chr(0x4E00 + n) for n in range(500))
    ref = api.new_task(project, description=text)
    api.new_task(project, description=text[:-1])
    assert found(api, project, text=text, prefixes=prefixes) == [ref]
    assert found(api, project, text="9" * 1000, prefixes=prefixes) == []


def test_filters_by_family_worker_and_kind(api):
    project, task = api.graph("A", P="C D")
    question = api.new_task(project, kind="QUESTION")
    api.do("claimAcquire", taskId=task["C"], worker="ann")
    parent = api.task(task["P"], "id")["id"]
    assert found(api, project, parentId=parent) == [task["C"], task["D"]]
    assert found(api, project, topLevel=False) == [task["C"], task["D"]]
    assert found(api, project, parentId=task["P"], text="task", state=["READY"]) == [task["D"]]
    assert found(api, project, topLevel=True, kind="WORK") == [task["A"], task["P"]]
    assert (
        found(api, project, kind="QUESTION") == found(api, project, state=["WAITING"]) == [question]
    )
    assert found(api, project, worker="ann") == [task["C"]]
    for stranger in ("nonsense", "SHOP-21"):
        assert api.error(FIND, id=project, filter={"parentId": stranger})[0] == "NOT_FOUND"
