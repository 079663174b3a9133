"""What a briefing says of parents, rules, attempts, questions and imported texts."""

import json

import pytest
from support.client import edge
from support.documents import assert_sound, briefing, entries, kinds, named, section


def test_a_child_is_told_of_its_ancestors_and_siblings(api):
    _, task = api.graph("", TOP="P", P="C D(done) E")
    for name in ("TOP", "P"):
        spec = {"description": f"Aim of {name}", "implementationPlan": f"Plan of {name}"}
        api.update(
            task[name], **spec, addDecisions=[f"{name} chose"], addCriteria=[f"{name} works"]
        )
    for depth in ("AGENT", "PLANNING", "REVIEW"):
        context = briefing(api, task["C"], depth)
        assert section(context, "PARENTS").split("\n\n", 2)[2] == (
            f"- **{task['P']}** Task P (PLANNED)\n"
            "  - Description:\n    > Aim of P\n"
            "  - Plan:\n    > Plan of P\n"
            "  - Decided (d1): P chose\n"
            "  - Its criteria, as context:\n    > - P works\n"
            f"- **{task['TOP']}** Task TOP (PLANNED)\n"
            "  - Description:\n    > Aim of TOP\n"
            "  - Plan:\n    > Plan of TOP\n"
            "  - Decided (d1): TOP chose\n"
            f"\nThe rest of {task['P']} is work that belongs to others.\n\n"
            f"- **{task['D']}** Task D (DONE)\n"
            f"- **{task['E']}** Task E (PLANNED)\n"
        )
        assert "DOWNSTREAM" not in kinds(context)
    assert f"- Parent: {task['P']}\n" in briefing(api, task["C"], "SUMMARY")["markdown"]


def test_an_inherited_prerequisite_has_the_note_of_the_ancestors_edge(api):
    _, task = api.graph("TOP>X Q>Z Y>P", TOP="P", P="C", Q="X")
    context = briefing(api, task["C"])
    assert named(context, "BLOCKED") == [task["X"]]
    assert section(context, "PREREQUISITES").split("\n\n")[2] == (
        f"- **{task['X']}** Task X (PLANNED)\n  - Why, for {task['TOP']}: Edge note TOPX\n"
        f"- **{task['Z']}** Task Z (PLANNED, indirect)\n  - Why, for {task['Q']}: Edge note QZ\n"
    )
    assert named(context, "DOWNSTREAM") == [task["Y"]]
    api.update(task["TOP"], status="DRAFT")
    assert named(briefing(api, task["C"]), "BLOCKED") == [task["TOP"], task["X"]]


def test_a_parent_verifies_what_its_children_built_and_its_dependents_read_it(api):
    _, task = api.graph("Y>P", P="C D")
    api.update(task["P"], addCriteria=["It all works"])
    api.update(task["C"], status="DONE", executionRecord="Built C")
    assert "verify" not in briefing(api, task["P"])["markdown"]
    api.update(task["D"], status="DONE", executionRecord="Built D")
    parent = briefing(api, task["P"])
    assert "The job is to verify" in section(parent, "HEADER")
    for context in (parent, briefing(api, task["Y"])):
        assert all(f"Built {name}" in section(context, "PREREQUISITES") for name in "CD")


def test_a_great_many_siblings_are_counted(api, project):
    children = {str(n): {"title": f"Child {n}", "parentId": "epic"} for n in range(200)}
    task = api.plan(project, {"epic": {"title": "Epic"}, **children})
    context = briefing(api, task["100"])
    assert named(context, "PARENTS")[1:] == [task[str(n)] for n in range(75, 126) if n != 100]
    assert "among 199" in context["markdown"] and context["omissions"] == []
    children = section(briefing(api, task["epic"], "PLANNING"), "PREREQUISITES")
    assert len(entries(children)) == 1 and children.endswith("; and 180 more\n")


RULES = [
    {"text": "Everywhere"},
    {"text": "In the database", "paths": ["src/db"]},
    {"text": "For money", "tags": ["money"]},
]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"files": ["src/web/app.py"]}, "r1"),
        ({"files": ["src/db/tables.py"]}, "r1 r2"),
        ({}, "r1 r2"),
        ({"files": ["a.py"], "parentId": "epic"}, "r1 r3"),
    ],
)
def test_a_task_gets_the_rules_that_apply_to_it(api, fields, expected):
    epic = {"title": "Epic", "tags": ["money"]}
    job = {"title": "Job", "decisions": ["Mine"], **fields}
    ref = api.plan(api.new_project(rules=RULES), {"epic": epic, "job": job})["job"]
    lines = {
        "r1": "- r1: Everywhere",
        "r2": "- r2 (for src/db): In the database",
        "r3": "- r3: For money",
    }
    for depth in ("AGENT", "PLANNING", "REVIEW"):
        context = briefing(api, ref, depth)
        assert entries(section(context, "RULES")) == [lines[name] for name in expected.split()]
        assert kinds(context)[kinds(context).index("RULES") + 1] == "DECISIONS"


def test_rules_outlast_other_texts_but_only_within_a_quarter_of_the_budget(api):
    project, task = api.graph("A>B(done)")
    api.update(task["A"], description="job " * 5000)
    api.update(task["B"], executionRecord="built " * 5000)
    rules = [{"text": f"Rule {n}: " + "always " * 40} for n in range(200)]
    api.do("projectUpdate", projectId=project, addRules=rules[:3])
    few = briefing(api, task["A"], max_bytes=4000)
    assert all(rule["text"] in few["markdown"] for rule in rules[:3])

    api.do("projectUpdate", projectId=project, addRules=rules[3:])
    many = briefing(api, task["A"])
    assert_sound(many, 32000)
    assert 7000 < len(section(many, "RULES")) < 8200
    assert many["markdown"].count("job ") == 5000 and "built " * 100 in many["markdown"]


def test_a_superseded_decision_shows_what_it_replaces_and_why(api):
    _, task = api.graph("A>B", B="C")
    api.update(task["B"], addDecisions=["Use floats"])
    replacement = {"id": "d1", "text": "Use cents", "reason": "Floats round"}
    api.update(task["B"], supersedeDecisions=[replacement])
    history = "Use cents\n  - That replaces: Use floats\n  - Because: Floats round\n"
    assert f"- d2: {history}" in section(briefing(api, task["B"]), "DECISIONS")
    assert f"- Decided (d2): {history}" in section(briefing(api, task["A"]), "PREREQUISITES")
    assert f"- Decided (d2): {history}" in section(briefing(api, task["C"]), "PARENTS")


def test_the_handover_has_every_attempt_the_branch_and_what_the_last_one_missed(api):
    _, task = api.graph("A>B(done)")

    def claim(worker):
        token = api.do("claimAcquire", taskId=task["A"], worker=worker)["claimToken"]
        return {"taskId": task["A"], "claimToken": token}

    api.do("claimRelease", **claim("ann"), handoverNote="Tried a cache")
    held = claim("bob")
    api.do("taskUpdate", **held, status="IN_REVIEW", branch="work/a")
    api.update(task["B"], executionRecord="The table was renamed")
    api.do("reviewSubmit", taskId=task["A"], verdict="REQUEST_CHANGES", note="Add a test")
    claim("cy")
    context = briefing(api, task["A"])
    sent_back, *others = entries(handover := section(context, "HANDOVER"))
    assert sent_back.startswith("- Sent back") and handover.count("Add a test") == 1
    assert others == [
        f"- {task['B']} changed its record to: The table was renamed",
        "- Given back (ann): Tried a cache",
    ]
    assert "work/a" in handover and "- Claimed by: cy\n" in section(context, "HEADER")


def test_a_done_prerequisite_says_where_its_work_is_or_what_was_asked_for(api):
    _, task = api.graph("A>B(done)")
    files = [f"f{n}" for n in range(12)]
    api.update(task["B"], description="Make it. " * 100, addFiles=files, branch="b", commit="abc")
    _, _, asked, *where = section(briefing(api, task["A"]), "PREREQUISITES").splitlines()[5:]
    assert asked.startswith("  - Asked for: Make it.") and len(asked) < 320
    assert where == [
        f"  - Files: {', '.join(files[:10])} and 2 more",
        "  - Branch: b",
        "  - Commit: abc",
    ]


def test_a_question_is_shown_as_asked_and_answered(api, project):
    ref = api.new_task(project)
    question = api.do("questionAsk", taskId=ref, text="Which port?")["question"]["ref"]
    waiting = f"- **{question}** Asked: Which port? (not answered yet)"
    assert entries(section(briefing(api, ref), "BLOCKED")) == [waiting]
    api.do("questionAnswer", questionId=question, answer="8080")
    assert section(briefing(api, ref), "HANDOVER").endswith(
        f"- **{question}** Asked: Which port? (DONE)\n  - Answered:\n    > 8080\n"
    )
    assert (
        "## Asked\n\n> Which port?\n\n## Answered\n\n> 8080" in briefing(api, question)["markdown"]
    )


def test_a_cancelled_question_is_not_shown_as_answered(api, project):
    ref = api.new_task(project)
    question = api.do("questionAsk", taskId=ref, text="Which port?")["question"]["ref"]
    api.update(question, status="CANCELLED", executionRecord="Nobody replied")
    for text in (briefing(api, key)["markdown"] for key in (ref, question)):
        assert "Withdrawn with no answer" in text and "Nobody replied" in text
        assert "Answered" not in text


def test_made_up_notes_are_left_out_and_bare_tasks_share_a_line(api, project):
    notes = [
        "Imported from a Task Master subtask list.",
        "Imported from a Beads 'waits-for' link.",
        "Imported from a spreadsheet, whose columns it reads",
    ]
    done = {f"p{n}": {"title": f"P{n}", "status": "DONE"} for n in range(3)}
    edges = [edge("job", key, note=note) for key, note in zip(done, notes, strict=True)]
    task = api.plan(project, {"job": {"title": "Job"}, **done}, edges)
    assert section(briefing(api, task["job"]), "PREREQUISITES").split("\n\n")[2] == (
        f"- **{task['p2']}** P2 (DONE)\n  - Why, for {task['job']}: {notes[2]}\n"
        f"- **{task['p0']}** P0 (DONE); **{task['p1']}** P1 (DONE)\n"
    )
    assert briefing(api, task["job"], "WORKING")["markdown"].count("Imported") == 1


@pytest.mark.parametrize(
    ("ids", "text"),
    [
        (["bv-9", "bv-103", "bv-1"], "As in (bv-103), not bv-1030 or bv-9."),
        (["2", "1.2", "3"], "Follows task 1.2, in 3 steps."),
        (["web/2", "web/1.2", "api/1.2"], "Follows task 1.2 of its own tag."),
    ],
)
def test_a_cited_external_id_is_given_its_ref(api, project, ids, text):
    tasks = {key: {"title": "Old", "externalId": key, "assignees": ["ann"]} for key in ids}
    tasks[ids[0]]["description"] = text
    task = api.plan(project, tasks)
    header = section(briefing(api, task[ids[0]]), "HEADER")
    assert f"- External id: {ids[0]}\n- Assignees: ann\n" in header
    assert header.endswith(f"cite:\n\n- `{ids[1]}` is {task[ids[1]]}: Old (PLANNED)\n")


def test_the_smallest_budget_holds_with_every_section_overflowing(api):
    long = {"title": "é" * 1000, "description": "d " * 3000, "implementationPlan": "p " * 3000}
    long |= {"decisions": ["x" * 3000], "acceptanceCriteria": ["c" * 3000], "files": ["f" * 900]}
    long |= {"executionRecord": "r" * 3000, "tags": ["t" * 200], "assignees": ["a" * 200]}
    long |= {"prUrl": "https://example.com/" + "u" * 900}
    rules = [{"text": "r" * 3000, "paths": ["f" * 900]}]
    project = api.new_project(title=long["title"], description="about " * 999, rules=rules)
    names = ("epic", "sibling", "need", "next", "gone", "job")
    tasks = {name: long | {"externalId": name + "-" * 900 + "1"} for name in names}
    for name in ("sibling", "job"):
        tasks[name]["parentId"] = "epic"
    tasks["gone"]["status"] = "CANCELLED"
    tasks["job"]["description"] += tasks["need"]["externalId"]
    tasks["child"] = {"title": long["title"], "parentId": "job"}
    pairs = [edge("job", "need"), edge("job", "gone"), edge("next", "job")]
    task = api.plan(project, tasks, [*pairs, edge("job", "sibling", "RELATES_TO")])
    api.update(task["job"], status="IN_REVIEW", branch="b" * 1000, commit="c" * 1000)
    api.update(task["need"], addDecisions=["y" * 3000])
    api.do("reviewSubmit", taskId=task["job"], verdict="REQUEST_CHANGES", note="n" * 3000)
    api.update(task["job"], handoverNote="h" * 3000)
    for depth in ("AGENT", "PLANNING", "REVIEW"):
        context = briefing(api, task["job"], depth, 4000)
        assert_sound(context, 4000)
        assert "- [ ] c1: ccc" in context["markdown"] and "- r1 (for fff" in context["markdown"]


def test_on_real_files_every_child_has_its_parents_spec_and_no_made_up_note(api, real_graphs):
    select = """parent { description implementationPlan }
      context(depth: AGENT, maxBytes: 200000, earlierWork: 0) { markdown }"""
    for name in ("taskmaster-tursi.json", "beads-pommel.jsonl"):
        report = json.loads(api.import_file((real_graphs / name).read_bytes()).content)
        tasks = api.every(report["project"]["identifier"], "tasks", select, first=50)
        assert any(task["parent"] for task in tasks)
        for task in tasks:
            markdown = task["context"]["markdown"]
            assert "Imported from a" not in markdown and "No execution record" not in markdown
            for text in (task["parent"] or {}).values():
                assert all(line in markdown for line in (text or "").splitlines())
