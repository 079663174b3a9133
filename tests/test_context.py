import pytest
from support.client import edge
from support.documents import assert_sound, kinds, section, size

FULL = {
    "description": "The description",
    "implementationPlan": "The plan",
    "executionRecord": "The record",
    "acceptanceCriteria": ["First criterion", "Second criterion"],
    "decisions": ["The decision"],
    "files": ["src/the_file.py"],
    "tags": ["the-tag"],
    "prUrl": "https://example.com/pull/1",
}


@pytest.fixture
def full(api):
    """A task with something for every section."""
    project, task = api.graph("D>A>P>Q(done) A>X(x) R")
    api.do("projectUpdate", projectId=project, description="The project")
    api.link(task["R"], task["A"], "RELATES_TO")
    adding = {"acceptanceCriteria": "addCriteria", "decisions": "addDecisions"}
    adding |= {"files": "addFiles", "tags": "addTags"}
    api.update(
        task["A"], handoverNote="The handover", **{adding.get(k, k): v for k, v in FULL.items()}
    )
    return task


@pytest.mark.parametrize(
    ("depth", "status", "expected"),
    [
        ("SUMMARY", "PLANNED", "DESCRIPTION COUNTS EDGES"),
        ("WORKING", "PLANNED", "DESCRIPTION CRITERIA DECISIONS EDGES LINKS"),
        (
            "AGENT",
            "PLANNED",
            "HANDOVER DESCRIPTION PLAN BLOCKED PREREQUISITES ABANDONED EDGES PROJECT DECISIONS "
            "LINKS EXECUTION_RECORD CRITERIA DOWNSTREAM",
        ),
        ("AGENT", "DONE", "DESCRIPTION EXECUTION_RECORD CRITERIA DECISIONS LINKS DOWNSTREAM"),
        ("AGENT", "CANCELLED", "DESCRIPTION EXECUTION_RECORD DECISIONS LINKS DOWNSTREAM"),
        (
            "PLANNING",
            "PLANNED",
            "PROJECT DESCRIPTION CRITERIA PLAN PREREQUISITES ABANDONED EDGES DECISIONS LINKS "
            "DOWNSTREAM",
        ),
        (
            "REVIEW",
            "IN_REVIEW",
            "HANDOVER PROJECT DESCRIPTION PLAN EXECUTION_RECORD CRITERIA DECISIONS LINKS "
            "PREREQUISITES DOWNSTREAM REVIEW_LENSES",
        ),
    ],
)
def test_each_depth_has_its_sections_in_order(api, full, depth, status, expected):
    api.update(full["A"], status=status)
    context = api.context(full["A"], depth)
    assert kinds(context) == ["HEADER", *expected.split()]
    assert_sound(context, 32000)
    assert context["omissions"] == []
    assert ("The plan" in context["markdown"]) == ("PLAN" in expected.split())
    assert ("the_file" in context["markdown"]) == (depth in ("AGENT", "REVIEW"))
    for fact in (full["A"], "Task A", "NORMAL", "the-tag", FULL["prUrl"], "do not outrank"):
        assert fact in section(context, "HEADER")


@pytest.mark.parametrize(
    ("depth", "expected"),
    [
        ("WORKING", ["CRITERIA"]),
        ("AGENT", ["CRITERIA"]),
        ("PLANNING", ["DESCRIPTION", "CRITERIA"]),
        ("REVIEW", ["PLAN", "EXECUTION_RECORD", "CRITERIA"]),
    ],
)
def test_some_empty_sections_say_that_nothing_is_recorded(api, project, depth, expected):
    context = api.context(api.new_task(project), depth)
    assert [
        part["kind"] for part in context["sections"] if "recorded." in part["markdown"]
    ] == expected


def test_prerequisites_carry_notes_records_and_decisions_for_two_hops(api):
    _, task = api.graph("A>B(done)>C(in_review)>D(done) A>E>C")
    where = {"prUrl": "https://example.com/pull/2", "commit": "abc"}
    api.update(task["B"], executionRecord="Built B", **where)
    api.update(
        task["C"], executionRecord="Half of C", addDecisions=["C chose"], handoverNote="Psst"
    )
    api.update(task["D"], executionRecord="Built D")
    assert section(api.context(task["A"]), "PREREQUISITES").split("\n\n")[2:] == [
        f"- **{task['B']}** Task B (DONE)\n"
        f"  - Why, for {task['A']}: Edge note AB\n"
        "  - Built:\n    > Built B\n"
        "  - Commit: abc\n  - Pull request: https://example.com/pull/2\n"
        f"- **{task['E']}** Task E (PLANNED)\n"
        f"  - Why, for {task['A']}: Edge note AE\n"
        f"- **{task['C']}** Task C (IN_REVIEW, indirect)\n"
        f"  - Why, for {task['B']}: Edge note BC\n"
        f"  - Why, for {task['E']}: Edge note EC\n"
        "  - Decided (d1): C chose",
        "The graph goes on past hop 2; the task's `upstream` lists all of it.\n",
    ]


def test_a_note_that_many_edges_share_is_given_once(api):
    _, task = api.graph("TOP>A TOP>B TOP>C TOP>D BASE END")
    for name in "ABCD":
        note = "Reads its own table" if name == "B" else "Shares the schema"
        api.link(task[name], task["BASE"], note=note)
        api.link(task["END"], task[name], note=note)
    for ref, kind, label in (
        (task["TOP"], "PREREQUISITES", "Why, for"),
        (task["BASE"], "DOWNSTREAM", "Expects of"),
    ):
        assert section(api.context(ref), kind).endswith(
            f"  - {label} {task['A']}: Shares the schema\n"
            f"  - Same note for: {task['C']}, {task['D']}\n"
            f"  - {label} {task['B']}: Reads its own table\n"
        )


def test_abandoned_lists_what_the_walk_passed_and_what_relates(api):
    _, task = api.graph("A>X(x)>B>Y(x)>C>Z(x) R(x)")
    api.link(task["R"], task["A"], "RELATES_TO")
    api.update(task["X"], executionRecord="Too slow", addDecisions=["Never again"])
    context = api.context(task["A"])
    abandoned = section(context, "ABANDONED")
    assert abandoned.split("**")[1::2] == [task["X"], task["R"], task["Y"]]
    assert all(text in abandoned for text in ("Edge note AX", "Too slow", "Never again"))
    assert section(context, "BLOCKED").split("**")[1::2] == [task["B"]]
    assert "Edge note XB" in section(context, "PREREQUISITES")
    assert "past hop 2" not in context["markdown"]


def test_planning_adds_the_specs_of_direct_dependents_only(api):
    _, task = api.graph("C>B>A")
    for name in "BC":
        api.update(task[name], description=f"Spec of {name}", addCriteria=[f"Test of {name}"])
    planning, agent = (
        section(api.context(task["A"], d), "DOWNSTREAM") for d in ("PLANNING", "AGENT")
    )
    assert "Spec of B" in planning and "Test of B" in planning and "of C" not in planning
    assert "Edge note BA" in agent and "Edge note CB" in agent and "Spec of" not in agent


def test_edges_show_both_types_and_directions(api, full):
    assert section(api.context(full["A"], "WORKING"), "EDGES").split("**")[1::2] == [
        full[name] for name in "PXDR"
    ]
    assert "RELATES_TO, incoming" in section(api.context(full["A"]), "EDGES")
    assert "2 outgoing, 1 incoming" in section(api.context(full["A"], "SUMMARY"), "COUNTS")


def test_ids_are_shown_where_they_are_needed(api, full):
    api.update(full["A"], checkCriteria=["c2"])
    assert "- [ ] c1: First criterion\n- [x] c2: Second" in api.context(full["A"])["markdown"]
    assert "- d1: The decision" in api.context(full["A"], "WORKING")["markdown"]
    assert "checked 1 of 2" in api.context(full["A"], "REVIEW")["markdown"]


def test_review_warns_of_a_task_that_is_not_ready_for_it(api, project):
    ref = api.new_task(project)
    assert section(api.context(ref, "REVIEW"), "HEADER").count("Warning") == 2
    api.update(ref, status="IN_REVIEW", prUrl="https://example.com/pull/1")
    assert "Warning" not in api.context(ref, "REVIEW")["markdown"]


def test_a_write_shows_at_once_from_any_process_and_in_the_same_bytes(api, other_api):
    project, task = api.graph("A>B")
    assert "Built it" not in other_api.context(task["A"])["markdown"]
    api.update(task["B"], status="DONE", executionRecord="Built it")
    context = other_api.context(task["A"])
    assert "Built it" in context["markdown"]
    assert (context, context["revision"]) == (api.context(task["A"]), api.revision(project))


def test_a_document_that_fits_exactly_is_whole(api):
    _, task = api.graph(" ".join(f"A>P{n}(done)>Q{n}" for n in range(60)))
    whole = api.context(task["A"], max_bytes=2_000_000)
    assert api.context(task["A"], max_bytes=size(whole)) == whole
    assert api.context(task["A"], max_bytes=size(whole) - 1)["omissions"]


def test_the_budget_shortens_far_things_first_and_shares_fairly(api):
    _, task = api.graph("A>B(done)>C(done) A>D(done)")
    api.update(task["A"], description="é" * 3000, addCriteria=["The criterion"])
    for name in "BCD":
        api.update(task[name], executionRecord=name.lower() * 6000)

    def cut_at(max_bytes):
        context = api.context(task["A"], max_bytes=max_bytes)
        assert_sound(context, max_bytes)
        assert "The criterion" in context["markdown"]
        return [omission["taskRef"] for omission in context["omissions"]], context["markdown"]

    cut, markdown = cut_at(22_000)
    assert cut == [task["C"]] and f"[cut: read {task['C']} at depth AGENT]" in markdown
    cut, markdown = cut_at(12_000)
    assert cut == [task["B"], task["D"], task["C"]]
    assert abs(markdown.count("bbbbbbbbbb") - markdown.count("dddddddddd")) <= 1
    assert cut_at(4_000)[0] == [task[name] for name in "ABDC"]


def test_a_crowd_of_prerequisites_is_counted_and_does_not_hide_the_task(api, project):
    tasks = {f"p{n}": {"title": f"Prerequisite {n}"} for n in range(5000)}
    hub = api.new_task(project, "Hub", description="Job. " * 500)
    api.plan(project, tasks, [edge(hub, key) for key in tasks])
    context = api.context(hub)
    assert_sound(context, 32000)
    assert context["markdown"].count("Job.") == 500
    for omission in context["omissions"]:
        shown = section(context, omission["section"]).count("- **")
        assert shown >= 20 and shown + omission["count"] == 5000
        assert f"{omission['count']} more" in section(context, omission["section"])
    assert [omission["what"] for omission in context["omissions"]] == ["blockers", "prerequisites"]


def test_the_example_shows_every_section(api):
    depths = ("SUMMARY", "WORKING", "AGENT", "PLANNING", "REVIEW")
    select = " ".join(
        f"{depth}: context(depth: {depth}) {{ sections {{ kind }} }}" for depth in depths
    )
    tasks = api.every("SHOP", "tasks", select, first=50)
    seen = {depth: {kind for task in tasks for kind in kinds(task[depth])} for depth in depths}
    assert [len(seen[depth]) for depth in depths] == [4, 6, 17, 14, 14]


def test_the_overview_briefs_on_the_project_within_its_budget(api):
    project, task = api.graph("A>B(in_progress) C D(done)")
    overview = api.project(project, "overview")["overview"]
    for line in ("25% done", "Task B (IN_PROGRESS)", "Task C (NORMAL)", f"waits for {task['B']}"):
        assert line in overview
    assert overview.split("## Critical path")[1].split("**")[1::2] == [task["B"], task["A"]]
    api.new_task(project, status="DRAFT")
    counts = "1 in progress, 0 in review, 1 ready, 1 blocked, 1 in draft"
    assert counts in api.project(project, "overview")["overview"]
    api.plan(project, {str(n): {"title": "A ready task"} for n in range(400)})
    short = api.project(project, "overview(maxBytes: 4000)")["overview"]
    assert 3200 <= len(short.encode()) <= 4000 and "more: read" in short


def test_depth_and_budget_may_come_from_variables_fragments_and_aliases(api):
    data = api.query(
        """query($d: ContextDepth!, $n: Int!, $no: Boolean! = false) { task(id: "SHOP-9") {
          never: context(maxBytes: 1) @include(if: $no) { markdown }
          ...Briefing
          glance: context(depth: SUMMARY) { markdown } } }
        fragment Briefing on Task { context(depth: $d, maxBytes: $n) { markdown } }""",
        d="AGENT",
        n=32000,
    )
    assert data["task"] == {
        "context": {"markdown": api.context("SHOP-9")["markdown"]},
        "glance": {"markdown": api.context("SHOP-9", "SUMMARY")["markdown"]},
    }
