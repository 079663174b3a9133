"""The lists beside the graph."""

import json
import re
import time
from datetime import datetime

import pytest
from playwright.sync_api import expect
from support.browser import (
    heading,
    listed,
    open_live,
)
from support.client import unique


def test_lists_turn_pages_and_filter_by_state_and_worker(page, api, project):
    tasks = {f"t{n}": {"title": "Begun", "status": "IN_PROGRESS"} for n in range(39)}
    begun = list(api.plan(project, tasks).values())
    held, waiting = api.new_task(project), api.new_task(project, needs=begun[:1])
    api.claim(project, worker="ada", taskId=held)
    open_live(page, f"/?project={project}&view=tasks")
    under_way = page.locator("#under-way")

    expect(listed(page, "under-way")).to_have_text(begun[:30])
    under_way.get_by_role("button", name="Next").click()
    expect(listed(page, "under-way")).to_have_text([*begun[30:], held])
    api.update(held, title="Renamed while on the second page")
    expect(under_way).to_contain_text(re.compile("Renamed.*31.40 of 40"))
    under_way.get_by_role("button", name="Previous").click()
    expect(listed(page, "under-way")).to_have_text(begun[:30])

    page.get_by_label("State").select_option("Blocked")
    expect(listed(page, "found")).to_have_text([waiting])
    page.get_by_label("State").select_option("In progress")
    page.get_by_label("Worker", exact=True).fill("ada")
    expect(listed(page, "found")).to_have_text([held])


def test_search_puts_an_exact_title_number_or_imported_id_first(page, api, project):
    tasks = {f"t{n}": {"title": f"Fix the login page, part {n}: 70 bd-a1"} for n in range(67)}
    tasks |= {
        "title": {"title": "Fix the login page"},
        "imported": {"title": "Authentication", "externalId": "bd-a1"},
        "numbered": {"title": "The seventieth"},
    }
    ref = api.plan(project, tasks)
    open_live(page, f"/?project={project}")

    searches = {"Fix the login page": "title", "bd-a1": "imported", "70": "numbered"}
    for text, key in {**searches, "auth": "imported"}.items():
        page.get_by_label("Search tasks").fill(text)
        page.keyboard.press("Enter")
        expect(heading(page)).to_contain_text(f"{ref[key]}:")
        expect(listed(page, "found").first).to_have_text(ref[key])


def test_a_task_under_way_says_who_has_it(page, api):
    issues = [
        {"id": "a", "title": "Assigned", "status": "in_progress", "assignee": "grace"},
        {"id": "b", "title": "Nobody's", "status": "in_progress"},
    ]
    project = unique()
    api.import_file("\n".join(map(json.dumps, issues)), identifier=project).raise_for_status()
    ref = api.new_task(project)
    token = api.claim(project, worker="ada", taskId=ref)["claimToken"]
    api.update(ref, status="IN_REVIEW", claimToken=token)
    open_live(page, f"/?project={project}&view=tasks")

    rows = page.locator("#under-way li")
    expect(rows).to_contain_text(["grace", "Waiting for a worker", "Waiting for review, from ada"])
    expect(page.locator("#under-way")).not_to_contain_text("unknown")
    api.claim(project, worker="linus", kind="REVIEW")
    expect(rows.last).to_contain_text("linus is reviewing")


def test_events_are_sentences_and_the_digest_starts_at_the_last_visit(page, api, project):
    page.clock.install(time=time.time() - 3600)
    ref = api.new_task(project, "Old news", acceptanceCriteria=["It adds up"])
    open_live(page, f"/?project={project}")
    api.update(ref, checkCriteria=["c1"], addFiles=["a.py"], executionRecord="Summed the lines")
    api.update(ref, status="DONE")

    page.clock.set_system_time(time.time())
    with page.expect_request(lambda request: "query Digest" in (request.post_data or "")) as asked:
        page.get_by_role("link", name="Since you were away").click()
    since = datetime.fromisoformat(asked.value.post_data_json["variables"]["since"])
    assert since.timestamp() == pytest.approx(time.time() - 3600, abs=600)
    expect(page.locator("#digest")).to_contain_text("Summed the lines")
    expect(page.locator("#events .title")).to_have_text(
        [
            f"{ref} went from planned to done.",
            f"{ref} met the criterion “It adds up”.",
            f"{ref} gained the file “a.py”.",
            f"The record of {ref} is now “Summed the lines”.",
            f"Added {ref}, “Old news”.",
            f"Created project {project}.",
        ]
    )


def test_a_workers_events_show_no_constants_or_whole_hashes(page, api, project):
    ref = api.new_task(project)
    token = api.claim(project, taskId=ref)["claimToken"]
    api.update(ref, status="IN_REVIEW", commit="0123456789" + "a" * 30, claimToken=token)
    open_live(page, f"/?project={project}&view=activity")

    expect(page.locator("#events")).to_contain_text("the task is now in review.")
    expect(page.locator("#events")).to_contain_text(f"The commit of {ref} is now “0123456789”.")
