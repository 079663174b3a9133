"""`work --demo`: a scratch repository, a small project, and agents that are only scripts."""

import shlex
import sys
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

from piyaz_gql.client import Client, ExitCode, Json, Refused
from piyaz_gql.runner.git import Git
from piyaz_gql.runner.options import Options
from piyaz_gql.runner.repository import user_environment
from piyaz_gql.runner.run import Ending, run
from piyaz_gql.runner.workshop import Screen, Workshop

NO_MODEL = "No model was used: the agents and the reviewer are scripts."

_RULE = "Start every Python file with the line `# Part of Till, a demo of piyaz-gql.`"
# For each key: the title, what must be true, and what it gets from each prerequisite.
_TASKS: dict[str, tuple[str, str, dict[str, str]]] = {
    "money": ("Format money", "1250 cents read as 12.50", {}),
    "catalogue": ("List the prices", "Tea and cake have a price", {}),
    "tax": ("Work out the tax", "A tenth is added, rounded to a cent", {}),
    "basket": (
        "Add up a basket",
        "An item that is not on sale is refused",
        {"catalogue": "Looks up each item's price"},
    ),
    "receipt": (
        "Print a receipt",
        "It has a line for each item, and the total with tax",
        {"money": "Formats each amount", "basket": "Prices the items", "tax": "Adds the tax"},
    ),
    "command": (
        "Add the command",
        "`python till.py tea cake` prints a receipt",
        {"receipt": "Prints the receipt's lines"},
    ),
}


def run_demo(options: Options, screen: Screen, pace: float) -> Ending:
    client = Client(options.url, options.token)
    Git(Path.cwd(), user_environment(options.token)).check_version()
    project = _new_project(client)
    folder = Path(tempfile.mkdtemp(prefix="piyaz-gql-demo-"))
    checkout = folder / "till"
    Git(folder, user_environment(options.token))("init", "--quiet", "-b", "main", checkout.name)
    screen.say(f"{NO_MODEL}\nWatch them at {client.url}/?project={project}")

    script = [sys.executable, "-I", str(Path(__file__).with_name("demo_agent.py"))]
    tests = f"{shlex.quote(sys.executable)} -B -m unittest"
    options = replace(
        options,
        project=project,
        checkout=checkout,
        agent=[*script, "implement", str(pace)],
        reviewer=[*script, "review", str(pace / 2)],
        agents=3,
        check=tests,
        work_dir=options.work_dir or folder / "work",
    )
    shop = Workshop(options, screen)
    ending = run(shop)
    if ending.exit_code or options.max_tasks:
        return replace(ending, summary=f"{ending.summary}\n{NO_MODEL}\n")
    return _try_it(shop, ending, tests)


def _try_it(shop: Workshop, ending: Ending, tests: str) -> Ending:
    """The checkout is the demo's own, so it takes the work as a user would."""
    shop.repository.git("merge", "--quiet", "--ff-only", shop.target.name)
    checkout, said = shop.options.checkout, [f"The demo has done that in {shop.options.checkout}."]
    with shop.new_log(f"{shop.project['identifier']}-0", "demo") as log:
        for script in (f"{shlex.quote(sys.executable)} -B till.py tea cake", tests):
            ended = shop.processes.run(shlex.split(script), checkout, log, shop.stopping, {})
            if ended.problem:
                return Ending(ExitCode.FAILED, ending.summary, ended.explain(script))
            said.append(f"$ {script}\n{ended.output}")
    return Ending(0, "\n".join([ending.summary, *(f"{part}\n" for part in [*said, NO_MODEL])]))


def _new_project(client: Client) -> str:
    about = "A till that prints receipts. Scripted agents build it, to show how a run goes."
    for number in count(1):
        identifier = f"DEMO{number if number > 1 else ''}"
        try:
            given = {"title": "Till", "description": about, "rules": [{"text": _RULE}]}
            client.mutate("projectCreate", identifier=identifier, **given)
            break
        except Refused as refusal:
            if refusal.code != "IDENTIFIER_TAKEN":
                raise
    plan = [{"key": key, "task": _task(*task)} for key, task in _TASKS.items()]
    client.mutate("planApply", projectId=identifier, tasks=plan)
    return identifier


def _task(title: str, criterion: str, needs: dict[str, str]) -> Json:
    return {
        "title": title,
        "description": f"{title}, in Python, with a test.",
        "acceptanceCriteria": [criterion],
        "dependsOn": [{"targetTaskId": key, "note": note} for key, note in needs.items()],
    }
