"""Importing again, for any edits, beside workers, and when the server is killed."""

import random
import signal
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import networkx as nx
import pytest
from support.client import NOTE, Api, edge
from support.servers import eventually
from test_import_again import again, first, picture
from test_import_beads import beads, issue

NAMES = "abcdefgh"
LINKS = ["blocks"] * 4 + ["parent-child"] * 4 + ["related", "waits-for", "conditional-blocks"]
VALUES = {
    "title": ["One", "Two"],
    "description": [None, "Why", "Why not"],
    "status": ["open", "open", "closed", "closed", "in_progress", "blocked", "deferred", "review"],
    "close_reason": [None, "Shipped", "Abandoned"],
    "issue_type": ["task", "task", "bug", "gate", "molecule"],
    "priority": [0, 2],
    "labels": [[], ["x"], ["y", "x"], ["x", "y"]],
    "acceptance_criteria": [None, "- a", "- [x] a\n- b", "- b\n- [x] c"],
    "notes": [None, "Half way"],
    "external_ref": [None, "gh-1", "https://example.com/pull/1"],
}


def edit(file, choices):
    """Changes a field, a link or a whole issue. The first issue never leaves."""
    name, what = choices.choice(NAMES), choices.random()
    line = file.setdefault(name, issue(name))
    if what < 0.4:
        line["dependencies"] += issue(name, f"{choices.choice(LINKS)} {choices.choice(NAMES)}")[
            "dependencies"
        ]
    elif what < 0.55 and line["dependencies"]:
        line["dependencies"].remove(choices.choice(line["dependencies"]))
    elif what < 0.6 and name != NAMES[0]:
        del file[name]
    else:
        field = choices.choice([*VALUES, "status", "status"])
        line[field] = choices.choice(VALUES[field])


def versions(choices, count):
    file = {name: issue(name) for name in NAMES[:5]}
    for _ in range(count):
        for _ in range(choices.randint(3, 14)):
            edit(file, choices)
        yield beads(*file.values())


@pytest.mark.parametrize("seed", range(12))
def test_any_series_of_edits_ends_as_a_fresh_import_would(api, seed):
    oldest, *later = versions(random.Random(seed), 5)
    project = first(api, oldest)
    for content in later:
        assert "kept" not in again(api, project, content)
        (tasks, edges), expected = picture(api, project), picture(api, first(api, content))
        assert {name: tasks[name] for name in expected[0]} == expected[0]
        assert {key: note for key, note in edges.items() if key[0] in expected[0]} == expected[1]
    revision = api.revision(project)
    assert again(api, project, later[-1]).keys() <= {"left"}
    assert api.revision(project) == revision


@pytest.mark.parametrize("seed", range(8))
def test_no_edit_made_here_is_lost(api, seed):
    choices = random.Random(seed)
    oldest, *later = versions(choices, 5)
    project, fields, edges = first(api, oldest), {}, set()
    for turn, content in enumerate(later):
        ours = {it["externalId"]: it["ref"] for it in api.every(project, "tasks", "ref externalId")}
        for field in choices.sample(["title", "description", "implementationPlan", "category"], 2):
            name = choices.choice(list(ours))
            fields[name, field] = f"Ours {turn}"
            api.update(ours[name], **{field: fields[name, field]})
        source, target = choices.sample(list(ours), 2)
        if not api.attempt("edgeCreate", **edge(ours[source], ours[target]))["userErrors"]:
            edges.add((source, "DEPENDS_ON", target))
        again(api, project, content)
        tasks, found = picture(api, project)
        assert {key: tasks[key[0]][key[1]] for key in fields} == fields
        assert {key for key, note in found.items() if note == NOTE} == edges
    exported = api.export(project)  # a restore refuses rings, and works every state out again
    api.do("projectDelete", projectId=project, preview=False)
    assert picture(api, first(api, exported)) == (tasks, found)


def before_and_after():
    """Far more changes than one batch holds. Only the tasks named `free…` may ever be ready."""
    free = [issue(f"free{n}") for n in range(30)]
    gate = issue("gate", issue_type="gate")

    def chain(step):
        ends = (n + step if 0 <= n + step < 300 else None for n in range(300))
        return [
            issue(f"c{n}", "blocks gate" if end is None else f"blocks c{end}")
            for n, end in enumerate(ends)
        ]

    family = [issue("epic"), *(issue(f"epic.{n}", status="closed") for n in range(520))]
    family.append(issue("epic.last", "blocks gate"))
    finished = [issue(f"c{n}", status="closed") for n in range(300, 320)]
    waiting = [issue(f"c{n}", "blocks gate") for n in range(300, 320)]
    old = beads(gate, *free, *chain(1), *waiting)
    return old, beads(*family, gate, *free, *chain(-1), *finished)


def test_workers_get_nothing_that_is_held_back_while_it_runs(api, other_api):
    old, new = before_and_after()
    project, stop, taken = first(api, old), Event(), []

    def work():
        while not stop.is_set():
            if (claim := other_api.claim(project))["task"]:
                taken.append(claim["task"]["externalId"])
                other_api.update(
                    claim["task"]["ref"], claimToken=claim["claimToken"], status="DONE"
                )

    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(work) for _ in range(2)]
        try:
            assert "kept" not in again(api, project, new)
            eventually(lambda: len(taken) >= 30)
        finally:
            stop.set()
        for worker in workers:
            worker.result()
    assert sorted(taken) == sorted(f"free{n}" for n in range(30))
    (tasks, edges), expected = picture(api, project), picture(api, first(api, new))
    for name in taken:
        expected[0][name] |= {"status": "DONE", "state": "DONE"}
    assert (tasks, edges) == expected


def test_a_run_that_was_killed_left_whole_tasks_and_the_next_completes_it(api, new_server):
    old, new = before_and_after()
    project = first(api, old)
    expected = picture(api, first(api, new))
    with (
        new_server() as doomed,
        Api(doomed.url, doomed.token) as caller,
        ThreadPoolExecutor() as pool,
    ):
        running = pool.submit(caller.import_file, new, into=project)
        eventually(lambda: api.revision(project) > 1)
        doomed.stop(signal.SIGKILL)
        assert isinstance(running.exception(), httpx.TransportError)

    tasks, edges = picture(api, project)
    assert (tasks, edges) != expected
    assert nx.is_directed_acyclic_graph(nx.DiGraph((source, target) for source, _, target in edges))
    assert all(name.startswith("free") for name, it in tasks.items() if it["state"] == "READY")
    assert all(it["parent"] == expected[0][name]["parent"] for name, it in tasks.items())
    again(api, project, new)
    assert picture(api, project) == expected
