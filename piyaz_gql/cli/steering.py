"""The commands with which a person changes their mind about work under way or done."""

from typing import Annotated

from typer import Argument, Option, Typer

from piyaz_gql.cli import texts
from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Ref, SoleProject, Token, Url, split_ids
from piyaz_gql.cli.texts import needed_text
from piyaz_gql.cli.writing import CHANGED_TASK, Writer, warn_first
from piyaz_gql.client import PAGE, PAGE_INFO
from piyaz_gql.model.names import counted, listed

commands = Typer()

_BUILT_ON_BY = f"""query($id: ID!, $after: String) {{ task(id: $id) {{
  builtOnBy({PAGE}) {{ nodes {{ ref title }} {PAGE_INFO} }}
}} }}"""


@commands.command(epilog='Example: piyaz-gql tell SHOP-13 "Use the sandbox key in .env.test"')
def tell(
    ref: Ref,
    text: Annotated[
        str | None, Argument(metavar="TEXT", help="The message, or - for standard input.")
    ] = None,
    file: texts.FromFile = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Send a message to whoever works on a task.

    The runner stops its agent, keeps the work and goes on with the message, at no cost in
    attempts. The message opens the task's briefings until it is DONE.
    """
    writer, text = Writer(url, token, as_json), needed_text("message", text, file)
    told = writer.send("taskTell", "task { ref claim { worker expired } }", taskId=ref, text=text)
    claim = told["task"]["claim"]
    reader = claim["worker"] if claim and not claim["expired"] else "its next worker"
    writer.report(told, harmless_line(f"Left the message on {told['task']['ref']} for {reader}."))


@commands.command(epilog='Example: piyaz-gql redo SHOP-5 --note "Prices are whole cents now"')
def redo(
    ref: Ref,
    note: Annotated[str | None, Option(metavar="TEXT", help="What must change.")] = None,
    note_file: texts.NoteFile = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Hand a DONE task out again, to be mended.

    Its code stays and is built on. Its criteria are unchecked.
    """
    writer, note = Writer(url, token, as_json), needed_text("note", note, note_file)
    writer.report_state(writer.send("taskRedo", CHANGED_TASK, taskId=ref, note=note))


@commands.command(epilog='Example: piyaz-gql revert SHOP-5 --note "It loses carts" --redo')
def revert(
    ref: Ref,
    note: Annotated[str | None, Option(metavar="TEXT", help="Why it must go.")] = None,
    note_file: texts.NoteFile = None,
    redo: Annotated[
        bool, Option("--redo", help="Build it again afterwards, instead of cancelling it.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="Do not ask, whatever built on it.")] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Take a DONE task's work out again.

    It first names the DONE tasks that built on it. It then adds an urgent task that undoes the
    work, and prints its ref.
    """
    writer = Writer(url, token, as_json)
    if built := list(writer.nodes("task.builtOnBy", _BUILT_ON_BY, id=ref)):
        lines = [harmless_line(f"  {task['ref']}  {task['title']}") for task in built]
        heading = f"{counted(len(built), 'DONE task')} built on {ref}, and may break:"
        warn_first("\n".join([heading, *lines]), f"Revert {ref}?", yes)
    note = needed_text("note", note, note_file)
    made = writer.send("taskRevert", CHANGED_TASK, taskId=ref, note=note, redo=redo)
    writer.report(made, made["task"]["ref"])


@commands.command(epilog="Example: piyaz-gql acknowledge SHOP-5")
def acknowledge(
    ref: Ref, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None
) -> None:
    """Take a task out of the inbox, as it is.

    For one that is outdated, stale or built on reverted work, and that you have found sound.
    """
    writer = Writer(url, token, as_json)
    writer.report_state(writer.send("taskAcknowledge", CHANGED_TASK, taskId=ref))


@commands.command(epilog="Example: piyaz-gql shipped SHOP SHOP-5 SHOP-7")
def shipped(
    project: SoleProject,
    refs: Annotated[
        list[str] | None,
        Argument(metavar="[REF...]", help="Which tasks; by default, all that have landed."),
    ] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Say that landed work is in the team's branch.

    The runner sees most merges by itself. This is for those that it cannot, such as a squash with
    edits.
    """
    writer, named = Writer(url, token, as_json), split_ids(refs)
    if "-" in project:  # a ref, so the project was left out
        project, named = project.rpartition("-")[0], [project, *named]
    marked = writer.send("taskShip", "taskRefs", projectId=project, taskIds=named)
    found = marked["taskRefs"]
    writer.report(marked, f"Shipped {listed(found)}." if found else "Nothing was left to ship.")
