"""Importing Markdown plans into a project that may hold others, and importing them again."""

import json

import pytest
from support.commands import Cli

ORDERS = """\
# Tasks: Orders

## Phase 1: Setup

- [ ] T001 Make the folders
- [ ] T002 [US1] Add the orders table

## Phase 2: Build

- [ ] T003 Sum the lines (depends on T002)
- [ ] T004 Show the total
"""
BILLING = (
    "# Tasks: Billing\n\n## Phase 1: Setup\n\n- [ ] T001 Add invoices\n- [ ] T002 As T001 does"
)
FIELDS = "ref externalId title status state description parent { externalId }"


@pytest.fixture
def bring(api, project, tmp_path):
    """Imports a text from a path in a repository, and returns the report's counts of changes."""
    (tmp_path / ".git").mkdir()
    cli = Cli(api.url, api.token, tmp_path)

    def bring(path, text, *flags):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
        done = cli.run("import", path, "--into", project, "--json", *flags)
        assert done.returncode == 0, done.stderr
        return {what: n for what, n in json.loads(done.stdout)["difference"]["counts"].items() if n}

    return bring


def tasks_of(api, project):
    return {task["externalId"]: task for task in api.every(project, "tasks", FIELDS, first=50)}


def test_a_plan_goes_into_an_empty_project_with_the_story_beside_it(api, project, bring, tmp_path):
    (folder := tmp_path / "specs/001-orders").mkdir(parents=True)
    (folder / "spec.md").write_text("### User Story 1 - Order\n\nAs a buyer, I order.")
    assert bring("specs/001-orders/tasks.md", ORDERS, "--dry-run")["added"] == 7
    assert tasks_of(api, project) == {}
    bring("specs/001-orders/tasks.md", ORDERS)
    tasks = tasks_of(api, project)
    assert [name for name, task in tasks.items() if task["state"] == "READY"] == ["T001"]
    briefing = api.context(tasks["T002"]["ref"])["markdown"]
    assert "As a buyer, I order." in briefing and "- specs/001-orders/spec.md" in briefing
    assert "Imported from" not in briefing
    assert bring("specs/001-orders/tasks.md", ORDERS) == {}


def test_plans_with_the_same_ids_keep_apart(api, project, bring):
    bring("specs/001-orders/tasks.md", ORDERS)
    before = tasks_of(api, project)
    assert bring("specs/002-billing/tasks.md", BILLING).keys() == {"added", "linked"}
    bring("specs/002-billing/tasks.md", BILLING.replace("[ ] T001", "[x] T001"))
    tasks = tasks_of(api, project)
    assert {name: tasks[name] for name in before} == before
    first, second = tasks["002-billing/T001"], tasks["002-billing/T002"]
    assert (first["status"], second["state"]) == ("DONE", "READY")
    cited = f"`002-billing/T001` is {first['ref']}"
    assert cited in api.context(second["ref"])["markdown"]
    assert bring("specs/001-orders/tasks.md", ORDERS) == {}
    assert bring("specs/003-billing/tasks.md", BILLING.replace("[ ] T001", "[x] T001")) == {}


def test_boxes_are_ticked_added_and_reworded(api, project, bring):
    bring("tasks.md", ORDERS)
    later = ORDERS.replace("[ ] T001", "[x] T001").replace("Show the", "Print the")
    counts = bring("copy.md", later + "- [ ] T005 Mail it\n")
    assert counts["added"] == 1 and "left" not in counts
    tasks = tasks_of(api, project)
    assert (tasks["T002"]["state"], tasks["T004"]["title"]) == ("READY", "Print the total")
    assert tasks["T005"]["parent"] == {"externalId": "Phase 2"}


def test_work_that_is_done_stays_with_its_box_when_the_boxes_are_numbered_again(
    api, project, bring
):
    bring("tasks.md", "- [ ] T001 Store it\n- [ ] T002 Serve it\n- [ ] T003 Show it\n")
    api.update(tasks_of(api, project)["T001"]["ref"], status="DONE")
    later = "- [ ] T001 Plan it\n- [ ] T002 Store it\n- [ ] T003 Serve it\n- [ ] T004 Show it all\n"
    assert bring("tasks.md", later)["added"] == 1
    statuses = {task["title"]: task["status"] for task in tasks_of(api, project).values()}
    assert [title for title, status in statuses.items() if status == "DONE"] == ["Store it"]
    assert "Show it" not in statuses and bring("tasks.md", later) == {}


def test_a_reworded_box_of_a_checklist_is_the_same_task(api, project, bring):
    bring("TODO.md", "## Web\n- [ ] Add the login form\n- [ ] Drop the old page\n")
    ref = tasks_of(api, project)["Add the login form"]["ref"]
    later = "## Web\n- [ ] Write a manual\n- [x] Add the new login form\n"
    counts = bring("TODO.md", later)
    assert (counts["added"], counts["left"]) == (1, 1)
    task = tasks_of(api, project)["Add the new login form"]
    assert (task["ref"], task["status"]) == (ref, "DONE")
    assert bring("TODO.md", later) == {"left": 1}


def test_the_next_feature_in_the_same_prd_json_is_another_plan(api, project, bring):
    def prd(feature, passes):
        story = {"id": "US-001", "title": f"Build {feature}", "passes": passes}
        return json.dumps({"project": "Shop", "branchName": feature, "userStories": [story]})

    bring("prd.json", prd("orders", True))
    bring("prd.json", prd("billing", False))
    tasks = tasks_of(api, project)
    assert (tasks["US-001"]["status"], tasks["billing/US-001"]["state"]) == ("DONE", "READY")


def test_a_phase_whose_last_box_was_ticked_in_the_file_is_not_to_be_built_again(
    api, project, bring
):
    bring("tasks.md", ORDERS)
    api.update(tasks_of(api, project)["T001"]["ref"], status="DONE")
    bring("tasks.md", ORDERS.replace("[ ] T002", "[x] T002"))
    phase = tasks_of(api, project)["Phase 1"]
    assert "Its children are finished" in api.context(phase["ref"])["markdown"]


def test_a_plan_by_itself_makes_a_project_named_for_its_title(api):
    report = api.import_file(ORDERS).json()
    assert (report["format"], report["project"]["title"], report["tasks"]) == (
        "speckit",
        "Orders",
        7,
    )
