"""`piyaz-gql diff` and `logs`."""

import re
import time
from typing import Annotated

from typer import Option, Typer

from piyaz_gql.cli import shown
from piyaz_gql.cli.harmless import harmless_line, harmless_text
from piyaz_gql.cli.options import DEFAULT_URL, AsJson, Ref, Token, Url
from piyaz_gql.cli.output import show_json, show_text, tell, write
from piyaz_gql.client import Client, ExitCode, Failure, Json
from piyaz_gql.model.run_wording import describe_changes
from piyaz_gql.model.runs import RUNS_WITH_TEXTS
from piyaz_gql.model.times import from_iso, to_the_minute

commands = Typer()

_POLL_SECONDS = 1
_PATIENCE_SECONDS = 60  # a follower outlasts a restart of the server
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")

_DIFF = f"""query($id: ID!) {{ task(id: $id) {{ ref {shown.FIELDS} runSummary {{ lastChange {{
  id commit filesChanged linesAdded linesRemoved changes {{ path added removed isDeleted }}
  diff isDiffCut areTextsDropped
}} }} }} }}"""
_RUNS = f"""query($id: ID!) {{ task(id: $id) {{
  ref status outOfAttempts claim {{ expired }} project {{ runners {{ state }} }}
  runs(first: {RUNS_WITH_TEXTS}) {{ totalCount nodes {{
    id kind outcome worker profile model startedAt endedAt reason flaky logEnd
  }} }}
}} }}"""
_LOG = "query($id: ID!, $after: Float) { run(id: $id) { logEnd log(after: $after) } }"


@commands.command(epilog="Example: piyaz-gql diff SHOP-9")
def diff(ref: Ref, as_json: AsJson = False, url: Url = DEFAULT_URL, token: Token = None) -> None:
    """Print what a task's latest work changed."""
    task = Client(url, token).get("task", _DIFF, id=ref)
    run = task["runSummary"]["lastChange"]
    if run:
        shown.remember(task)  # an approval is of the version that was seen
    if as_json:
        return show_json(run)
    if run is None:
        return tell(f"No run of {task['ref']} has reported changes.")
    if run["diff"] is not None:
        # A patch needs its CRLF, which does no harm to a terminal.
        write("\r\n".join(map(harmless_text, run["diff"].split("\r\n"))).encode())
    else:
        show_text("".join(map(_change_line, run["changes"] or ())))
    if run["diff"] is None or run["isDiffCut"]:
        fate = "is cut at 1 MiB" if run["diff"] else "is not stored"
        where = f" Its commit is {harmless_line(run['commit'])}." if run["commit"] else ""
        counts = describe_changes(run["filesChanged"], run["linesAdded"], run["linesRemoved"])
        tell(f"The diff of {counts} {fate}.{where}")
    return None


def _change_line(change: Json) -> str:
    added, removed = ("-" if change[it] is None else change[it] for it in ("added", "removed"))
    return f"{added}\t{removed}\t{harmless_line(change['path'])}\n"


@commands.command(epilog="Example: piyaz-gql logs SHOP-9 --follow")
def logs(
    ref: Ref,
    follow: Annotated[
        bool, Option("--follow", "-f", help="Go on printing until nothing more is to run.")
    ] = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Print the logs of a task's last five runs, oldest first.

    It takes the write role, since a log can hold secrets.
    """
    if follow and as_json:
        raise Failure("--follow cannot go with --json.", ExitCode.USAGE)
    client = Client(url, token)
    task = client.get("task", _RUNS, id=ref)
    if as_json:
        runs = reversed(task["runs"]["nodes"])
        return show_json([run | _log_of(client, run, 0) for run in runs])
    printer = _Printer(Client(url, token, patience=_PATIENCE_SECONDS) if follow else client)
    if not task["runs"]["nodes"]:
        tell(f"{task['ref']} has no runs yet.")
    printer.show(task)
    while follow and _is_more_to_come(task):
        time.sleep(_POLL_SECONDS)
        printer.show(task := printer.client.get("task", _RUNS, id=ref))
    return None


def _log_of(client: Client, run: Json, after: float) -> Json:
    found: Json = client.get("run", _LOG, id=run["id"], after=after)
    return found


def _is_more_to_come(task: Json) -> bool:
    runs, runners = task["runs"]["nodes"], task["project"]["runners"]
    if any(run["outcome"] == "RUNNING" for run in runs):
        return True
    if task["claim"] and not task["claim"]["expired"]:
        return True
    is_to_do = task["status"] in ("PLANNED", "IN_PROGRESS") and not task["outOfAttempts"]
    return is_to_do and (not runs or any(it["state"] in ("WORKING", "PAUSED") for it in runners))


class _Printer:
    """Prints what is new of each run, below a line that says whose it is."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self._shown: dict[str, tuple[float, str]] = {}  # by id: the log's end, and the outcome
        self._last_id = ""
        self._is_at_line_start = True

    def show(self, task: Json) -> None:
        for run in reversed(task["runs"]["nodes"]):
            end, outcome = self._shown.get(run["id"], (0, ""))
            if (end, outcome) == (run["logEnd"], run["outcome"]):
                continue
            found = _log_of(self.client, run, end)
            if run["id"] != self._last_id:
                self._line(_heading(run))
            if text := _COLOURS.sub("", found["log"] or ""):
                show_text(text)
                self._is_at_line_start = text.endswith(("\n", "\r"))
            if run["outcome"] not in ("RUNNING", outcome):
                why = "it passed only when it was repeated" if run["flaky"] else run["reason"]
                self._line(f"{run['kind']} {run['outcome']}" + (f": {why}" if why else ""))
            self._shown[run["id"]], self._last_id = (found["logEnd"], run["outcome"]), run["id"]

    def _line(self, text: str) -> None:
        show_text("\n" * (not self._is_at_line_start) + f"== {harmless_line(text)}\n")
        self._is_at_line_start = True


def _heading(run: Json) -> str:
    agent = ", ".join(filter(None, (run["profile"], run["model"])))
    started = to_the_minute(from_iso(run["startedAt"]))
    return f"{run['kind']} by {run['worker']}{f' ({agent})' if agent else ''}, from {started}"
