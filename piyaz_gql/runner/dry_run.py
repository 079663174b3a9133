"""What a run would do first. It claims nothing, and makes no branch or folder."""

import shlex

from piyaz_gql.runner import prompts
from piyaz_gql.runner.agents import command_of
from piyaz_gql.runner.claims import request_for
from piyaz_gql.runner.git.branches import branch_of
from piyaz_gql.runner.jobs.agent_runs import profiles_for
from piyaz_gql.runner.jobs.claim import selection
from piyaz_gql.runner.place import Place
from piyaz_gql.runner.tasks import BriefedTask


def describe_next(place: Place) -> str:
    options, tracker = place.options, place.tracker
    request = request_for("IMPLEMENT", options, tracker.project.id)
    found = tracker.client.mutate("claimAcquire", selection("IMPLEMENT"), preview=True, **request)
    if not found["task"]:
        return f"{tracker.project.identifier} has no task that this runner could take now.\n"
    task = BriefedTask.model_validate(found["task"])
    profile, *_ = profiles_for(task, task.attempts + 1, options.profiles, tracker)
    command = command_of(profile, options.check, options.commands.sandbox.enabled)
    return (
        f"Task: {task.ref}\n"
        f"Branch: {branch_of(task)}, into {place.target.name}\n"
        f"Profile: {profile.name}\n"
        f"Command: {shlex.join(command)}\n"
        f"Input:\n\n{prompts.for_agent(task.context.markdown, [], options.check)}"
    )
