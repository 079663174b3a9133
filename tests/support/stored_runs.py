"""Shorthand for reporting and reading runs."""

from uuid import uuid4

USAGE = "usage { inputTokens outputTokens costUsd isComplete }"
RUN = f"""id kind outcome worker runner taskRef profile model startedAt endedAt activity reason
  flaky {USAGE} commit filesChanged linesAdded linesRemoved
  changes {{ path added removed isDeleted }}
  diff log logEnd isLogCut isDiffCut areTextsDropped"""


def new_run(task=None, kind="IMPLEMENT", **progress):
    return {"id": str(uuid4()), "taskId": task, "kind": kind, "worker": "ann", **progress}


def report(api, project, *runs):
    api.do("runReport", "__typename", projectId=project, runs=list(runs))


def start(api, project, task=None, kind="IMPLEMENT", **progress):
    """Returns the run's id."""
    report(api, project, run := new_run(task, kind, **progress))
    return run["id"]


def report_runner(api, project, state="WORKING", name="laptop", **given):
    api.do("runnerReport", "__typename", projectId=project, name=name, state=state, **given)


def run_of(api, run_id, select=RUN):
    return api.query(f"query($id: ID!) {{ run(id: $id) {{ {select} }} }}", id=run_id)["run"]


def cost_of(api, project, since=None):
    asked = f'(since: "{since}")' if since else ""
    usage = api.project(project, f"usage{asked} {{ costUsd isComplete }}")["usage"]
    return usage["costUsd"], usage["isComplete"]
