"""`work --demo`: a scratch repository, a small project, and agents that are only scripts."""

import json
import shlex
import sys
import tempfile
from dataclasses import replace
from itertools import count
from pathlib import Path

from piyaz_gql.client import Client, ExitCode, Json, Refused
from piyaz_gql.config.profiles import Profile, Profiles
from piyaz_gql.runner.endings import Ending
from piyaz_gql.runner.git.checkout import user_environment
from piyaz_gql.runner.git.command import Git
from piyaz_gql.runner.options import Options
from piyaz_gql.runner.place import Place
from piyaz_gql.runner.run import run
from piyaz_gql.runner.screen import Screen
from piyaz_gql.runner.trial import trial_folder

NO_MODEL = "No model was used: the agents and the reviewer are scripts, at made-up costs."

_RULE = "Start every Python file with the line `# Part of Till, a demo of piyaz-gql.`"
# For each key: the title, what must be true, and what it gets from each prerequisite.
_Tasks = dict[str, tuple[str, str, dict[str, str]]]
_TASKS: _Tasks = {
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
# These are added afterwards, and run without a reviewer, so that they wait for the person.
_FOR_THE_PERSON: _Tasks = {
    "discount": ("Give a discount", "Regulars pay less", {}),
    "readme": ("Write the README", "It shows a refund", {}),
}


def demo_profiles(pace: float) -> Profiles:
    script = sys.executable, "-I", str(Path(__file__).with_name("demo_agent.py"))
    return Profiles(
        Profile(name="script", command=(*script, "implement", str(pace))),
        Profile(name="reviewing script", command=(*script, "review", str(pace / 2))),
    )


def run_demo(options: Options, screen: Screen) -> Ending:
    client = Client(options.url, options.token)
    Git(Path.cwd(), user_environment(options.token)).check_version()
    project = _new_project(client)
    folder = Path(tempfile.mkdtemp(prefix="piyaz-gql-demo-"))
    checkout = folder / "till"
    Git(folder, user_environment(options.token))("init", "--quiet", "-b", "main", checkout.name)
    page = f"{client.url}/?project={project}&view=agents"
    screen.say(f"{NO_MODEL}\nWatch them at {page}, which `piyaz-gql open {project}` signs in to.")

    tests = f"{shlex.quote(sys.executable)} -B -m unittest"
    work_dir = options.commands.work_dir or folder / "work"
    options = replace(
        options,
        project=project,
        commands=replace(options.commands, started_in=checkout, work_dir=work_dir),
        agents=3,
        check=tests,
    )
    place = Place(options)
    ending = run(place, screen)
    if not ending.exit_code and not options.max_tasks:
        ending = _try_it(place, ending, tests)
    if not ending.exit_code and not options.max_tasks:
        ending = _leave_something_to_settle(place, ending, screen)
    return replace(ending, summary=f"{ending.summary}\n{NO_MODEL}\n")


def _try_it(place: Place, ending: Ending, tests: str) -> Ending:
    """The checkout is the demo's own, so it takes the work as a user would."""
    checkout = place.workspace.checkout
    checkout.git("merge", "--quiet", "--ff-only", place.target.name)
    said = [f"The demo has merged {place.target.name} into main, in {checkout.top}."]
    with trial_folder(place.options.commands) as folder:
        for script in (f"{shlex.quote(sys.executable)} -B till.py tea cake", tests):
            if (ended := folder.run_script(script, place.stopping)).problem:
                return Ending(ExitCode.FAILED, ended.explain(script), ending.summary)
            said.append(f"$ {script}\n{ended.output}")
    return Ending(0, summary="".join(f"\n{part}\n" for part in said))


def _leave_something_to_settle(place: Place, ending: Ending, screen: Screen) -> Ending:
    options, checkout = place.options, place.workspace.checkout.top
    _add_tasks(place.tracker.client, options.project, _FOR_THE_PERSON)
    agent = options.profiles.default
    settings = {"project": options.project, "check": options.check}
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    lines += ["[agent.default]", f"command = {json.dumps(agent.command)}", ""]
    (checkout / "piyaz.toml").write_text("\n".join(lines))
    place.workspace.checkout.git("add", "piyaz.toml")
    place.workspace.checkout.git("commit", "--quiet", "--message", "Say how to run the agents")
    last = run(Place(replace(options, profiles=Profiles(agent), watch=False)), screen)
    if last.exit_code != ExitCode.NEEDS_PERSON:
        return replace(last, summary=ending.summary)
    advice = (
        "A question and a review are left for you. Settle them on the page, which "
        f"`piyaz-gql open {options.project}` opens, or as `piyaz-gql inbox {options.project}` "
        f"says. Then run `piyaz-gql work` in {checkout}.\n"
    )
    return replace(ending, summary=f"{last.summary}{ending.summary}\n{advice}")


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
    _add_tasks(client, identifier, _TASKS)
    return identifier


def _add_tasks(client: Client, project: str, tasks: _Tasks) -> None:
    plan = [{"key": key, "task": _task(*task)} for key, task in tasks.items()]
    client.mutate("planApply", projectId=project, tasks=plan)


def _task(title: str, criterion: str, needs: dict[str, str]) -> Json:
    return {
        "title": title,
        "description": f"{title}, in Python, with a test.",
        "acceptanceCriteria": [criterion],
        "dependsOn": [{"targetTaskId": key, "note": note} for key, note in needs.items()],
    }
