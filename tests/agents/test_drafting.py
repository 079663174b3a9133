import json
import subprocess

import pytest
from support.commands import Cli

from piyaz_gql.model.plan_shape import Plan
from piyaz_gql.plans.drafts import with_requirements
from piyaz_gql.plans.waves import sharing_files, waves_of
from piyaz_gql.plans.yaml_tree import read_yaml
from piyaz_gql.runner.drafting import ADVICE

REQUIREMENTS = "# Short links\n\n- key: not a task # nor a comment\n\n    Codes are «short».\n---"
PLAN = """\
rules: [Every change has a test]
tasks:
  - {key: store, title: Store links, criteria: [It keeps them], files: [store.py]}
  - {key: expiry, kind: question, title: "Do links expire?"}
  - key: web
    title: The web front
    dependsOn: {store: Looks codes up}
    children:
      - {key: go, title: Redirect, criteria: [It answers 302], files: [web/]}
      - {key: form, title: "no", files: [web/form.py], priority: urgent}
  - {key: sweep, title: Sweep, criteria: ["Gone: all #1"], parent: web,
     dependsOn: {expiry: Says when a link is removed}}
  - {key: docs, title: Write the manual, criteria: [It exists],
     dependsOn: {web: Shows its pages to newcomers}}
"""
BAD_PLAN = PLAN.replace("{store: Looks", "{stoer: Looks")


def plan_of(text):
    plan = Plan(read_yaml(text))
    assert not plan.problems
    return plan


def test_the_example_for_the_agent_is_a_plan():
    example = ADVICE.split("```")[1].removeprefix("yaml")
    assert [len(wave) for wave in waves_of(plan_of(example).entries)] == [2, 1]


def test_children_wait_with_their_parent_and_its_dependents_wait_for_them():
    waves = waves_of(plan_of(PLAN).entries)
    keys = [[entry.key for entry in wave] for wave in waves]
    assert keys == [["store", "expiry"], ["go", "form", "sweep"], ["docs"]]
    assert [(one.key, other.key) for one, other in sharing_files(waves[1])] == [("go", "form")]


@pytest.mark.parametrize("requirements", [REQUIREMENTS, "  Indented\n\ttabbed\x1b", "null"])
def test_the_top_task_holds_the_requirements_and_the_rest_is_unchanged(requirements):
    before = plan_of(PLAN)
    top, *rest = (after := plan_of(with_requirements(before, "Top", requirements))).entries
    assert top.task == {"title": "Top", "description": requirements}
    assert {it.key: it.task for it in rest} == {
        it.key: {"parentId": top.key} | it.task for it in before.entries
    }
    assert after.rules == before.rules


def test_a_plan_with_one_top_task_gets_no_second():
    plan = plan_of("- {title: Epic, description: In short, children: [One, Two]}")
    top, *rest = plan_of(with_requirements(plan, "Top", "All of it")).entries
    assert (top.task, len(rest)) == ({"title": "Epic", "description": "All of it\n\nIn short"}, 2)


@pytest.fixture
def repository(server, project, tmp_path):
    """The command line, in a repository whose agent runs the script that `script` writes."""
    folder = tmp_path / "links"
    folder.mkdir()
    (folder / "store.py").write_text("# To be written\n")
    identity = ["-c", "user.name=Lead", "-c", "user.email=lead@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
        subprocess.run(["git", *words], cwd=folder, check=True)
    (folder / "PRD.md").write_bytes(f"\ufeff{REQUIREMENTS}\n".replace("\n", "\r\n").encode())
    (folder / "good.yaml").write_text(PLAN)
    (folder / "bad.yaml").write_text(BAD_PLAN)
    cli = Cli(server.url, server.token, folder)
    cli.environment |= {f"XDG_{it}_HOME": str(tmp_path / it) for it in ("STATE", "CONFIG", "CACHE")}

    def with_agent(script):
        report = """echo '{"usage": {"costUsd": 0.25}}' > $PIYAZ_GQL_REPORT"""
        command = json.dumps(["sh", "-ec", f"cd $PIYAZ_GQL_CHECKOUT; {report}; {script}"])
        settings = f'project = "{project}"\n[agent.default]\ncommand = {command}'
        (folder / "piyaz.toml").write_text(settings)
        return cli

    return with_agent


def test_a_draft_is_mended_and_then_makes_a_plan(repository, project):
    cli = repository("""
        echo built > $OLDPWD/store.py
        if grep -q "no task 'stoer'"; then cp good.yaml $PIYAZ_GQL_PLAN
        else cp bad.yaml $PIYAZ_GQL_PLAN; fi""")
    shown = cli("draft", "PRD.md", "--output", "plan.yaml", as_process=True)
    assert shown.endswith(
        "Wave 3\n  Write the manual (docs)\n\n"
        "5 tasks in 3 waves; up to 3 can run at once.\n"
        "In wave 2, these share files: Redirect (go); no (form).\n"
        "No criteria: no (form).\n"
        "Cost: $0.50.\n"
    )
    assert (cli.folder / "store.py").read_text() == "# To be written\n"
    assert cli.rows("list") == []
    added = cli.json("plan", project, "plan.yaml")["tasks"]
    assert (added[0]["title"], added[0]["description"]) == ("Short links", REQUIREMENTS)
    (redirect,) = (task["ref"] for task in added if task["key"] == "go")
    assert "Codes are «short»." in cli("context", redirect)
    assert "is never overwritten" in cli.fails(1, "draft", "PRD.md", as_process=True)


def test_errors_go_back_twice_at_most(repository):
    cli = repository("cp bad.yaml $PIYAZ_GQL_PLAN")
    said = cli.fails(1, "draft", "PRD.md", as_process=True)
    assert said.endswith("Its last try is in plan.refused-1.yaml.\nCost: $0.75.\n")
    assert (cli.folder / "plan.refused-1.yaml").read_text() == BAD_PLAN
    assert not (cli.folder / "plan.yaml").exists()
