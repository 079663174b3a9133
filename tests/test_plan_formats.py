"""Reading the plans of Spec Kit, Kiro, OpenSpec and ralph, and checklists. No database."""

import json
from dataclasses import dataclass
from tempfile import TemporaryFile

import pytest

from piyaz_gql.cli.plan_places import find_plan_files
from piyaz_gql.formats.detect import detect_format
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.plans.markdown import read_markdown
from piyaz_gql.formats.plans.mentions import paths_in, prerequisites_in
from piyaz_gql.formats.plans.ralph import read_ralph
from piyaz_gql.formats.spool import Spool
from piyaz_gql.model import epics
from piyaz_gql.model.errors import Refusal

SPEC_KIT = """\
---
description: "Orders"
---
# Tasks: Orders

## Format: `[ID] [P?] [Story] Description`

- [P] means that a task can run beside others

## Phase 1: Setup

**Purpose**: Get going

- [X] T001 Make the folders
- [ ] T002 [P] Add the table in `db/orders.sql`
      with an index
- [ ] T003 [P] [US1] Add the form in web/form.tsx

**Checkpoint**: It builds

---

## Phase 2: User Story 1 - Order (Priority: P1)

### Tests

- [ ] T004 [P] Test the total
- [ ] T005 [P] Test the tax

### Implementation

- [ ] T006 [P] Sum the lines
  - Depends on T002

  ```md
  - [ ] T099 Only an example
  ```
- [ ] T007 Log it (SKIPPED - not for now)
- [ ] T008 Show it

## Phase 3: Polish

- [-] T009 Tidy up

## Do not build

- Refunds
"""
KIRO = """\
# Implementation Plan

- [x] 1. Store
- [x] 1.1 Tables
  - _Requirements: 1.2_
- [ ] 1.2 Lint
- [ ] 2. Serve
  - [ ] 2.1 (P) Read
    - _Requirements: 2_
  - [ ]* 2.2 Fuzz
  - [~] 2.10 Write
    - _Depends: 1.1_
- [ ] 3. Checkpoint
- [ ] 4. Ship
  - [ ] 4.1 Pack
"""
WAVES = """
```json
{"waves": [{"tasks": ["2.10"]}, {"tasks": ["2.1", "2.2"]}, {"tasks": ["4.1"]}]}
```
"""
OPENSPEC = (
    "## 1. Parse\n- [ ] 1.1 Lex\n  - [ ] 1.1.1 Strings\n- [ ] 1.2 Tree\n## 2. Run\n- [ ] 2.1 Walk"
)
CHECKLIST = (
    "# Chores\n\n## Web\n- [ ] Tests\n  - [x] Unit\n\n## API\n* [ ] Tests\n1. [ ] 3.5 mm jack"
)


@dataclass
class Read:
    format: str
    tasks: dict
    parents: dict
    edges: set
    ready: list
    findings: dict

    def finding(self, words):
        [examples] = [found for reason, found in self.findings.items() if words in reason]
        return examples

    def having(self, status):
        return [name for name, task in self.tasks.items() if task.status == status]


@pytest.fixture
def read(tmp_path):
    def read(content, **beside):
        if beside:
            texts = {f"{name}.md": text for name, text in beside.items()}
            wrapper = {"format": "markdown-plan", "path": "specs/001-orders/tasks.md"}
            content = json.dumps(wrapper | {"text": content, "beside": texts})
        path, findings = tmp_path / "upload", Findings()
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        reader = {"markdown": read_markdown, "ralph": read_ralph}[detect_format(path)]
        with TemporaryFile() as file:
            plan = reader(path, Spool(file), findings)
            tasks = {name: plan.task_at(n) for n, name in enumerate(plan.ids, 1)}
        ids, statuses = ["", *plan.ids], dict(enumerate(plan.statuses, 1))
        blocked = epics.with_blockers(statuses, plan.dependencies(), plan.parents)
        return Read(
            plan.format,
            tasks,
            {ids[child]: ids[parent] for child, parent in plan.parents.items()},
            {f"{ids[source]}>{ids[target]}" for source, target in plan.dependencies()},
            [ids[n] for n, status in statuses.items() if status == "PLANNED" and n not in blocked],
            {found.reason: found.examples for found in findings.grouped()},
        )

    return read


def test_spec_kit_phases_and_tasks_follow_each_other_and_nothing_waits_for_a_draft(read):
    plan = read(SPEC_KIT)
    assert (plan.format, plan.ready) == ("speckit", ["T002", "T003"])
    assert plan.edges == {
        *("T002>T001", "T003>T001", "Phase 2>Phase 1", "Implementation>Tests", "T006>T002"),
        *("T007>T006", "T008>T006", "Phase 3>Tests", "Phase 3>T006", "Phase 3>T008"),
    }
    assert [plan.parents[name] for name in ("T004", "Tests", "Phase 2")] == [
        *("Tests", "Phase 2", "Orders")
    ]
    statuses = [plan.having(status) for status in ("DONE", "DRAFT", "IN_PROGRESS")]
    assert statuses == [["T001"], ["T007"], ["T009"]]


def test_every_line_is_in_a_task_or_in_a_finding(read):
    plan = read(SPEC_KIT)
    table, form = plan.tasks["T002"], plan.tasks["T003"]
    assert (table.title, table.description) == ("Add the table in `db/orders.sql`", "with an index")
    assert (table.files, form.files, form.tags) == (["db/orders.sql"], ["web/form.tsx"], ["US1"])
    assert (
        plan.tasks["Phase 1"].description == "**Purpose**: Get going\n\n**Checkpoint**: It builds"
    )
    assert plan.tasks["Orders"].description == "## Do not build\n\n- Refunds"
    assert "T099" in plan.tasks["T006"].description and plan.finding("code fence") == ["line 36"]
    assert plan.finding("how to work through")[0].startswith("Format:")
    assert plan.finding("Front matter") == ["line 1"]


def test_kiro_nests_by_number_and_holds_back_what_is_optional_or_under_a_tick(read):
    plan = read(KIRO)
    assert (plan.format, plan.having("DRAFT"), plan.ready) == ("kiro", ["1.2", "2.2"], ["2.1"])
    assert [plan.parents[name] for name in ("1.1", "2.10", "3")] == ["1", "2", "Plan"]
    assert {"2.10>2.1", "2.10>1.1", "3>2.10", "4>3"} <= plan.edges
    assert not [edge for edge in plan.edges if edge.endswith((">1.2", ">2.2"))]


def test_waves_replace_the_files_order_and_a_checkpoint_waits_for_what_precedes_it(read):
    plan = read(KIRO + WAVES)
    assert plan.ready == ["2.10"] and "waves" not in plan.tasks["4.1"].description
    assert {"2.1>2.10", "4.1>2.1", "3>2.1", "3>2.10"} <= plan.edges
    assert "2.10>2.1" not in plan.edges


def test_openspec_goes_in_the_files_order(read):
    plan = read(OPENSPEC)
    assert (plan.format, plan.edges, plan.ready) == ("openspec", {"1.2>1.1", "2>1"}, ["1.1.1"])


def test_a_checklist_has_no_order_and_its_boxes_go_by_their_texts(read):
    plan = read(CHECKLIST)
    assert (plan.format, plan.edges, plan.finding("no order")) == ("checklist", set(), ["Chores"])
    assert list(plan.tasks) == ["Chores", "Web", "Tests", "Unit", "API", "API/Tests", "3.5"]
    assert plan.tasks["3.5"].title == "3.5 mm jack"


def test_a_ticked_box_lets_nothing_overtake_an_open_one(read):
    assert read("- [ ] T001 A\n- [x] T002 B\n- [ ] T003 C").ready == ["T001"]


def test_a_stated_dependency_wins_and_the_rest_of_the_order_holds(read):
    plan = read("- [ ] T001 A\n- [ ] T002 B (depends on T003)\n- [ ] T003 C\n- [ ] T004 D")
    assert plan.edges == {"T002>T001", "T002>T003", "T003>T001", "T004>T003", "T004>T002"}
    assert plan.finding("would close a ring") == ["T003 -> T002"]


@pytest.mark.parametrize(
    "box", ["[?] T002 B", "[S] T002 B", "[ ] T002 [DEFERRED] B", "[ ] T002 B, depends on T077"]
)
def test_what_is_not_understood_or_is_put_off_is_held_back(read, box):
    plan = read(f"- [ ] T001 A\n- {box}\n- [ ] T003 C")
    assert plan.having("DRAFT") == ["T002"] and "T003>T001" in plan.edges
    assert plan.tasks["T002"].handover_note.startswith("Held back on import.")


def test_edges_stay_linear_between_large_parallel_groups(read):
    def group(start):
        return [f"- [ ] T{n} [P] Step {n}" for n in range(start, start + 100)]

    plan = read("\n".join([*group(100), "- [x] T200 Between", *group(300)]))
    assert len(plan.edges) < 400 and plan.ready == [f"T{n}" for n in range(100, 200)]
    assert plan.finding("large parallel group") == ["T300"]


def test_a_cited_story_or_requirement_is_put_in_the_description(read):
    stories = "### User Story 1 - Order\n\nAs a buyer\n\n### User Story 10 - Other\n\nNo"
    plan = read(SPEC_KIT, spec=stories, plan="")
    assert plan.tasks["T003"].description == (
        "From spec.md:\n\n### User Story 1 - Order\n\nAs a buyer"
    )
    assert "- specs/001-orders/plan.md" in plan.tasks["001-orders"].description
    listed = "#### Acceptance Criteria\n\n1. WHEN a\n2. WHEN b\n   THEN c\n"
    requirements = f"## Requirements\n### Requirement 1\n{listed}### Requirement 2: Read\nFast\n"
    plan = read(KIRO, requirements=requirements)
    assert plan.tasks["1.1"].description.endswith("Requirement 1.2: WHEN b\n   THEN c")
    assert plan.tasks["2.1"].description.endswith("### Requirement 2: Read\nFast")
    assert "1.1>1.2" not in plan.edges


SAVED_AS = {
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "stars": lambda text: text.replace("- [ ]", "* [ ]"),
    "hard spaces": lambda text: text.replace("- [ ] ", "-\xa0[\xa0]\xa0"),
    "tight boxes": lambda text: text.replace("- [ ] ", "-[] "),
    "bold ids": lambda text: text.replace("T004", "**T004**").replace("] 1.2 ", "] **1.2** "),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("clean", [SPEC_KIT, KIRO, OPENSPEC], ids=["speckit", "kiro", "openspec"])
def test_a_plan_saved_another_way_has_the_same_tasks(read, clean, way):
    def outline(plan):
        return [(n, t.title, t.status) for n, t in plan.tasks.items()], plan.parents, plan.edges

    assert outline(read(SAVED_AS[way](clean))) == outline(read(clean))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# Orders\n\n- Let people order", "piyaz-gql draft"),
        (
            "- [ ] A\n<<<<<<< HEAD\n- [x] B\n=======\n- [ ] B\n>>>>>>> main",
            "Line 2: a merge conflict",
        ),
        ("- [ ] Café".encode("latin-1"), "not UTF-8"),
        ("- [ ] A".encode("utf-16-le"), "not UTF-8"),
        (KIRO + '```json\n{"waves": [\n```', "Line 17: not valid JSON"),
        (KIRO + '```json\n{"waves": [{"tasks": 3}]}\n```', '"waves" must be a list'),
        ("- [ ] A\n" + "x" * 2**24, "past the limit"),
        ('{"userStories": []}', "userStories is empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_plan_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content)


def ralph(*stories):
    return json.dumps({"project": "Shop", "branchName": "ralph/orders", "userStories": stories})


def test_ralph_goes_by_priority_unless_a_story_names_what_it_depends_on(read):
    stories = [
        {"id": "US-1", "title": "Last", "priority": 10, "acceptanceCriteria": ["Works"]},
        {"id": "US-2", "title": "First", "priority": 1, "passes": True, "notes": "Built it"},
        {"id": "US-3", "title": "Second", "priority": 2, "passes": False},
    ]
    plan = read(ralph(*stories))
    assert (plan.format, plan.edges) == ("ralph", {"US-3>US-2", "US-1>US-3"})
    assert {task.priority for task in plan.tasks.values()} == {"NORMAL"}
    assert (plan.having("DONE"), plan.tasks["US-2"].execution_record) == (["US-2"], "Built it")
    assert plan.tasks["US-1"].criteria == [["Works", False]] and plan.parents["US-1"] == "orders"
    stories[2]["dependsOn"] = ["US-1"]
    assert read(ralph(*stories)).edges == {"US-3>US-1"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(depends on T012, T013 and T014)", "T012 T013 T014"),
        ("no longer depends on T012", ""),
        ("**Depends on**: T-010/T-011 (the config), `T-020`; see T-030", "T-010 T-011 T-020"),
        ("Dependencies: T001-T003", "T001..T003"),
        ("T020 depends on T012, and it does not depend on T013", ""),
        ("It depends on 3 services", ""),
    ],
)
def test_stated_dependencies(text, expected):
    found = ["..".join(dict.fromkeys(ends)) for ends in prerequisites_in(text, True)]
    assert found == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Add `src/a.py` and ./web/[id]/+page.svelte.", ["src/a.py", "web/[id]/+page.svelte"]),
        ("Make src/api/ as plan.md says, for Node.js, e.g. encode/decode", ["src/api/"]),
        ("Ignore .env, certs/a.pem, ../up.py, /etc/x.conf, *.py, https://a.io/b.html", []),
    ],
)
def test_paths(text, expected):
    assert paths_in(text) == expected


def test_plan_files_are_found_where_their_tools_keep_them(tmp_path):
    plans = ["specs/001-a/tasks.md", ".kiro/specs/b/tasks.md", "prd.json", "TODO.md"]
    for name in [*plans, "openspec/changes/archive/2025-01-01-c/tasks.md", "README.md", "PLAN.md"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("- [x] Done" if name == "PLAN.md" else "- [ ] Open")
    assert [path.as_posix() for path in find_plan_files(tmp_path)] == plans
