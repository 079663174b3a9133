"""`piyaz-gql plan`, on files as people write them."""

import json
import re
from pathlib import Path

import pytest
from support.client import refs
from support.commands import Cli

MANUAL = (Path(__file__).parents[1] / "docs" / "cli.md").read_text()
(SAMPLE,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)


@pytest.fixture
def cli(server, tmp_path):
    return Cli(server.url, server.token, tmp_path)


@pytest.fixture
def read(cli, project):
    return lambda text: cli.json("plan", project, "-", "--dry-run", stdin=text)["tasks"]


@pytest.fixture
def errors(cli, api, project):
    def run(text):
        before = api.revision(project)
        *lines, last = cli.fails(1, "plan", project, "-", stdin=text).splitlines()
        assert last == "Nothing was added." and api.revision(project) == before
        return lines

    return run


def test_the_manuals_plan_is_checked_then_added_and_not_added_twice(cli, api, project, tmp_path):
    (tmp_path / "plan.yaml").write_text(SAMPLE, encoding="utf-8-sig", newline="\r\n")
    before = api.revision(project)
    assert "5 tasks, 2 edges, 2 rules" in cli.run("plan", project, "plan.yaml", "--dry-run").stderr
    assert api.revision(project) == before

    assert cli.rows("plan", project, "plan.yaml") == [
        [f"{project}-1", "READY", "orders", "Store orders", ""],
        [f"{project}-2", "WAITING", "legal", "Has legal approved the terms?", ""],
        [f"{project}-3", "BLOCKED", "-", "Checkout", "orders legal"],
        [f"{project}-4", "BLOCKED", "-", "  Take the payment", ""],
        [f"{project}-5", "BLOCKED", "-", "  Send the receipt", ""],
    ]
    first = api.task(f"{project}-1")
    assert first["description"] == "One table. See issue #12: totals are in cents."
    child = api.task(f"{project}-4", "priority parent { ref } blockers { nodes { ref } }")
    assert (child["priority"], child["parent"]["ref"]) == ("URGENT", f"{project}-3")
    assert refs(child["blockers"]) == [f"{project}-1", f"{project}-2"]
    assert [row[1] for row in cli.rows("rule", "list", project)] == ["", "payments/"]

    before, repeat = api.revision(project), cli.run("plan", project, "plan.yaml")
    assert (repeat.returncode, repeat.stdout, api.revision(project)) == (0, "", before)
    assert repeat.stderr.splitlines()[1:] == ["Added 0 tasks, 0 edges, 0 rules."]
    assert cli.rows("plan", project, "plan.yaml", "--again")[0][0] == f"{project}-6"
    assert len(cli.rows("rule", "list", project)) == 2


def test_values_stay_as_they_were_typed(read):
    typed = ["no", "1.10", "2026-03-01", "010", "1:30", "0x1F", "1e3", "Null", "C# and a#b"]
    tasks = read("".join(f"- key: {it}\n  title: {it}\n  tags: [{it}]\n" for it in typed))
    assert [(t["key"], t["title"], t["tags"]) for t in tasks] == [(it, it, [it]) for it in typed]


def test_json_with_tabs_escapes_and_numbers(read):
    text = json.dumps({"tasks": [{"title": "Ship 🚀", "key": 0, "estimate": 1.5}]}, indent="\t")
    (task,) = read(text.replace('"key": 0', '"key": 1.10'))
    assert (task["title"], task["key"], task["estimate"]) == ("Ship 🚀", "1.10", 1.5)


def test_every_way_to_write_a_dependency(read, api, project):
    stored = api.new_task(project, "Stored")
    *_, task = read(f"""
- {{key: a, title: A, tags: &shared [x, y]}}
- {{key: key, title: B, tags: *shared}}
- title: C
  Depends_On:
    - {{key: a, note: Reads its table}}
    - key: Calls its parser
    - {stored}: Uses its settings
""")
    assert [(edge["targetTaskId"], edge["note"]) for edge in task["dependsOn"]] == [
        ("a", "Reads its table"),
        ("key", "Calls its parser"),
        (stored, "Uses its settings"),
    ]


def test_mistakes_of_shape_are_all_named_with_their_line_task_and_field(errors):
    lines = errors("""tasks:
  - key: a
    title: Fix issue #12
    descripton: Lost
    criteria:
      - Returns: 404
    priority: high
    estimate: 1,5
    tags: one, two
    dependsOn: [b]
    key: b
  - description: "#13"
""")
    starts = [
        "3: task 'a', title: YAML would drop '#12'",
        "4: task 'a': There is no field 'descripton'. Did you mean `description`?",
        "6: task 'a', acceptanceCriteria: It must be text",
        "7: task 'a', priority: 'high' is not one of urgent",
        "8: task 'a', estimate: '1,5' is not a number",
        "9: task 'a', tags: Write several as a list",
        "10: task 'a', dependsOn: Each needs a key or ref, and a note",
        "11: task 'a', key: It is given twice",
        "12: task 2: It has no `title`",
    ]
    for line, start in zip(lines, starts, strict=True):
        assert line.startswith(f"stdin:{start}")


def test_the_servers_refusals_lead_back_to_the_file_and_leave_no_rule(errors):
    lines = errors("""rules: [Write tests]
tasks:
  - key: a
    title: A
    children:
      - title: Inner
        links: [nowhere]
        dependsOn:
          gone: Reads its table
          b: needed
  - {key: b, title: B}
""")
    assert [line.split(": ")[:2] for line in lines] == [
        ["stdin:7", "task 'Inner', links"],
        ["stdin:9", "task 'Inner', dependsOn"],
        ["stdin:10", "task 'Inner', dependsOn"],
    ]
    (line,) = errors("rules: [' ']\ntasks: [Fine]")
    assert line.startswith("stdin:1: rule 1")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no tasks"),
        ("- title: !important fix", "as a tag"),
        ("- title: &nbsp handling", "as an anchor"),
        ("- title: *bold* move", "YAML"),
        ("- title: Step: one", "quote a text"),
        ("- title:Pasted", "ordinary space"),
        ("- title: Show the # of items", "would drop '# of items'"),
        ("- title: A\n  criteria:\n    - # of rows is shown", "would drop"),
        ("- title: A\n  criteria: [Takes one, two or none]", "before 'two or none'"),
        ("- title: A\n  criteria: [Takes one,\n    two or none]", "before 'two or none'"),
        ("- title: A\n  criteria: [Holds 1,000 rows]", "before '000 rows'"),
        ("- title: A\n  decisions: [Works in Chrome, Firefox]", "before 'Firefox'"),
        ("- {key: a, title: A}\n- {key: a, title: B}", "used twice"),
        ("- {title: A, notBefore: soon}", "ISO 8601"),
        ("- A\n" * 5001, "at most 5,000 tasks"),
        ("&a [*a]", "too deeply"),
        ("- " * 100_000 + "A", "too deeply"),
        ("- title: A\n  criteria:\n    - One\n      - Two", "would join"),
        ("- title: As agreed in\n    #12", "as a comment"),
        ("```yaml\n- A\n```", "```yaml"),
        ("- A\n---\n- B", "second document"),
        ('{"tasks": [{"title": "A", "title": "B"}]}', "given twice"),
        ('{"tasks": [],}', "not valid JSON"),
        (
            "- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "more than",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_would_be_misread_is_refused(errors, text, cause):
    assert cause in errors(text)[0]


def test_markdown_is_sent_on_to_import_and_draft(cli, project, tmp_path):
    (tmp_path / "TODO.md").write_text("# Shop\n- One\n- Two\n")
    assert "piyaz-gql import TODO.md" in cli.fails(1, "plan", project, "TODO.md")
    assert "piyaz-gql draft" in cli.fails(1, "plan", project, "-", stdin="- [ ] One\n- [x] Two")


def test_comments_and_commas_that_lose_no_word_of_a_text_are_fine(read):
    (task,) = read("""# About the plan
- title: "Show the # of items"  # quoted
  key: a # fine
  description: Counts them  # ask Ann
  criteria: [Reads a file, Writes a file, "takes one, two or none"]
""")
    assert (task["title"], task["description"]) == ("Show the # of items", "Counts them")
    assert task["acceptanceCriteria"] == ["Reads a file", "Writes a file", "takes one, two or none"]


@pytest.mark.parametrize("space", ["\xa0", "\u202f", "\u3000"], ids=ascii)
def test_a_plan_copied_from_a_web_page_reads_as_the_clean_one(read, space):
    text = "tasks:\n  - title: Walk_far\n    tags: [a, b]\n    criteria:\n    - One\n    - Two\n"
    (clean,) = read(text.replace("_", space))
    assert read(text.replace(" ", space).replace("_", space)) == [clean]
    assert (clean["title"], clean["acceptanceCriteria"]) == (f"Walk{space}far", ["One", "Two"])


FIRST = """
- {key: store, title: Store links, description: In SQLite}
- {key: old, title: Count clicks}
- key: web
  title: The web front
  dependsOn: {store: Looks codes up in its table}
  children: [Write the tests]
"""
SECOND = """
- {key: names, title: Choose short names, notBefore: 2999-01-01}
- {title: The admin front, children: [Write the tests], dependsOn: {store: Lists its rows}}
- key: store
  title: Store links
  description: In Postgres
  dependsOn: {names: Takes the codes that it makes}
- {key: old, title: Count clicks}
- key: web
  title: The public front
  dependsOn: {store: Reads its table}
  children: [Redirect, Write the tests]
"""


def test_applying_a_plan_again_adds_what_is_new_and_names_what_differs(cli, api, project):
    store, old, web, _ = (row[0] for row in cli.rows("plan", project, "-", stdin=FIRST))
    api.update(old, status="CANCELLED")
    result = cli.run("plan", project, "-", stdin=SECOND)
    added = [line.split("\t") for line in result.stdout.splitlines()]
    titles = ["Choose short names", "The admin front", "  Write the tests", "  Redirect"]
    assert [row[3] for row in added] == titles
    assert result.stderr.splitlines()[1:4] == [
        f"{store} (Store links) differs from the file in description.",
        f"{old} (Count clicks) is CANCELLED.",
        f"{web} (The web front) differs from the file in title, its note on {store}.",
    ]
    assert "Added 4 tasks, 2 edges" in result.stderr
    assert api.task(added[3][0], "parent { ref }") == {"parent": {"ref": web}}
    stored = api.task(store, "description blockers { nodes { ref } }")
    assert (stored["description"], refs(stored["blockers"])) == ("In SQLite", [added[0][0]])

    third = cli.json("plan", project, "-", stdin=SECOND)
    assert (third["tasks"], third["edgeCount"]) == ([], 0)
    assert [it["ref"] for it in third["existing"] if it["differs"]] == [store, web]


def test_a_title_that_was_saved_differently_is_the_same_task(cli, project):
    cli("plan", project, "-", stdin="- Café menu")
    assert cli("plan", project, "-", stdin="- cafe\u0301\xa0 menu") == ""


def test_another_plan_that_reuses_keys_and_childrens_titles_is_added_whole(cli, project):
    cli("plan", project, "-", stdin=FIRST)
    other = "- {key: store, title: Users}\n- {key: web, title: Mail, children: [Write the tests]}"
    assert len(cli.rows("plan", project, "-", stdin=other)) == 3


def test_a_refusal_of_a_second_application_names_the_right_lines(cli, project, errors):
    cli("plan", project, "-", stdin="- A\n- B")
    lines = errors("- A\n- {title: B, dependsOn: {gone: Reads its table}}\n- {title: C, links: no}")
    assert [line.split(": ")[:2] for line in lines] == [
        ["stdin:2", "task 'B', dependsOn"],
        ["stdin:3", "task 'C', links"],
    ]
