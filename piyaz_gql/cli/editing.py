"""The commands that make or change one task."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from piyaz_gql.cli import shown, texts
from piyaz_gql.cli import task_options as task
from piyaz_gql.cli.options import (
    DEFAULT_URL,
    AsJson,
    ClaimIfHeld,
    Override,
    ProjectId,
    Ref,
    Token,
    Url,
    split_ids,
    split_pairs,
)
from piyaz_gql.cli.task_options import Texts, criterion_ids, repeated
from piyaz_gql.cli.texts import text_of
from piyaz_gql.cli.writing import CHANGED_TASK, Force, IfVersion, Writer, present
from piyaz_gql.client import ExitCode, Failure, Json, Refused
from piyaz_gql.model.names import is_identifier

commands = Typer()

_CLEARABLE = {
    "parent": "parentId",
    "estimate": "estimate",
    "not-before": "notBefore",
    "category": "category",
    "plan": "implementationPlan",
    "record": "executionRecord",
    "note": "handoverNote",
    "branch": "branch",
    "commit": "commit",
    "pr": "prUrl",
}
Clearable = StrEnum("Clearable", list(_CLEARABLE))  # type: ignore[misc]


@commands.command(
    epilog='Example: piyaz-gql add SHOP "Send receipts" --criterion "A paid order gets one" '
    '--depends-on "SHOP-9=Reads the paid order"'
)
def add(
    project: ProjectId,
    title: Annotated[str, Argument(metavar="TITLE", help="The task's title.")],
    description: texts.Description = None,
    description_file: texts.DescriptionFile = None,
    plan: texts.Plan = None,
    plan_file: texts.PlanFile = None,
    criteria: task.Criteria = None,
    parent: task.Parent = None,
    depends_on: Annotated[
        Texts, repeated("--depends-on", "REF=NOTE", "A prerequisite, and what it gives this task.")
    ] = None,
    relates_to: Annotated[
        Texts, repeated("--relates-to", "REF=NOTE", "A task that bears on this one, and how.")
    ] = None,
    question: Annotated[
        bool, Option("--question", help="It is for a person to answer, and no worker takes it.")
    ] = False,
    status: task.Status = None,
    priority: task.Priority = None,
    estimate: task.Estimate = None,
    not_before: task.NotBefore = None,
    category: task.Category = None,
    decisions: task.Decisions = None,
    tags: task.Tags = None,
    files: task.Files = None,
    assignees: task.Assignees = None,
    links: task.Links = None,
    external_id: Annotated[str | None, Option(metavar="ID", help="Its id elsewhere.")] = None,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Add a task, and print its ref."""
    fields = {
        "title": title,
        "description": text_of("description", description, description_file),
        "implementationPlan": text_of("plan", plan, plan_file),
        "acceptanceCriteria": criteria,
        "parentId": parent,
        "dependsOn": _edges(depends_on, "--depends-on"),
        "relatesTo": _edges(relates_to, "--relates-to"),
        "kind": "QUESTION" if question else None,
        "status": status,
        "priority": priority,
        "estimate": estimate,
        "notBefore": not_before,
        "category": category,
        "decisions": decisions,
        "tags": tags,
        "files": files,
        "assignees": assignees,
        "links": links,
        "externalId": external_id,
    }
    writer = Writer(url, token, as_json)
    made = writer.send("taskCreate", CHANGED_TASK, projectId=project, task=present(fields))
    writer.report(made, made["task"]["ref"])


@commands.command(epilog="Example: piyaz-gql edit SHOP-9 --priority urgent --plan-file plan.md")
def edit(
    ref: Ref,
    title: Annotated[str | None, Option(metavar="TEXT", help="A new title.")] = None,
    description: texts.Description = None,
    description_file: texts.DescriptionFile = None,
    plan: texts.Plan = None,
    plan_file: texts.PlanFile = None,
    record: texts.Record = None,
    record_file: texts.RecordFile = None,
    append: Annotated[bool, Option("--append", help="Add to the record; keep the old.")] = False,
    note: texts.Note = None,
    note_file: texts.NoteFile = None,
    status: task.Status = None,
    priority: task.Priority = None,
    estimate: task.Estimate = None,
    not_before: task.NotBefore = None,
    category: task.Category = None,
    parent: task.Parent = None,
    branch: task.Branch = None,
    commit: task.Commit = None,
    pull_request: task.PullRequest = None,
    clear: Annotated[list[Clearable] | None, Option(help="Empty this. May be repeated.")] = None,
    criteria: task.Criteria = None,
    reword: Annotated[Texts, repeated("--reword", "ID=TEXT", "Reword a criterion.")] = None,
    check: task.Check = None,
    uncheck: task.Uncheck = None,
    decisions: task.Decisions = None,
    supersede: Annotated[
        Texts, repeated("--supersede", "ID=TEXT", "Put a new decision in an old one's place.")
    ] = None,
    reason: Annotated[str | None, Option(metavar="TEXT", help="Why it is superseded.")] = None,
    tags: task.Tags = None,
    files: task.Files = None,
    assignees: task.Assignees = None,
    links: task.Links = None,
    old_criteria: Annotated[Texts, repeated("--remove-criterion", "IDS", "Such as c1.")] = None,
    old_decisions: Annotated[Texts, repeated("--remove-decision", "IDS", "Such as d1.")] = None,
    old_tags: Annotated[Texts, repeated("--remove-tag", "NAME", "Remove a tag.")] = None,
    old_files: Annotated[Texts, repeated("--remove-file", "PATH", "Remove a file.")] = None,
    old_assignees: Annotated[Texts, repeated("--remove-assignee", "NAME", "Remove one.")] = None,
    old_links: Annotated[Texts, repeated("--remove-link", "URL", "Remove a link.")] = None,
    acknowledge: task.Acknowledge = None,
    if_version: IfVersion = None,
    force: Force = False,
    claim: ClaimIfHeld = None,
    override: Override = False,
    as_json: AsJson = False,
    url: Url = DEFAULT_URL,
    token: Token = None,
) -> None:
    """Change a task. What is not named stays."""
    if is_identifier(ref):
        message = f"{ref} is no task's ref. `piyaz-gql configure` changes a project."
        raise Failure(message, ExitCode.USAGE)
    if bool(supersede) != (reason is not None):
        raise BadParameter("each needs the other.", param_hint="--supersede and --reason")
    writer = Writer(url, token, as_json)
    record_field = "appendExecutionRecord" if append else "executionRecord"
    changes = {
        "title": title,
        "description": text_of("description", description, description_file),
        "implementationPlan": text_of("plan", plan, plan_file),
        record_field: text_of("record", record, record_file),
        "handoverNote": text_of("note", note, note_file),
        "status": status,
        "priority": priority,
        "estimate": estimate,
        "notBefore": not_before,
        "category": category,
        "parentId": parent,
        "branch": branch,
        "commit": commit,
        "prUrl": pull_request,
        "addCriteria": criteria,
        "editCriteria": _by_id(reword, "--reword"),
        "checkCriteria": criterion_ids(writer, ref, check),
        "uncheckCriteria": criterion_ids(writer, ref, uncheck),
        "removeCriteria": split_ids(old_criteria),
        "addDecisions": decisions,
        "supersedeDecisions": [it | {"reason": reason} for it in _by_id(supersede, "--supersede")],
        "removeDecisions": split_ids(old_decisions),
        "addTags": tags,
        "removeTags": old_tags,
        "addFiles": files,
        "removeFiles": old_files,
        "addAssignees": assignees,
        "removeAssignees": old_assignees,
        "addLinks": links,
        "removeLinks": old_links,
        "acknowledgeRevision": acknowledge,
        "overrideClaim": override or None,
    }
    changes, cleared = present(changes), dict.fromkeys(_CLEARABLE[name] for name in clear or ())
    if changes.keys() & cleared:
        raise BadParameter("a field cannot be both set and cleared.", param_hint="--clear")
    if not (changes or cleared or check or uncheck):
        raise Failure("Name something to change; see `piyaz-gql edit --help`.", ExitCode.USAGE)
    guards = present({"taskId": ref, "claimToken": claim, "expectedVersion": if_version})
    guards |= present({"force": force or None})
    try:
        changed = writer.mutate("taskUpdate", CHANGED_TASK, **guards, **changes, **cleared)
    except Refused as refusal:
        raise writer.explained(refusal) from None
    shown.follow_own_edit(changed["task"])
    writer.report_state(changed)


def _edges(given: Texts, option: str) -> list[Json]:
    pairs = split_pairs(given, option, "REF=NOTE, where the note says what the task gets from it")
    return [{"targetTaskId": ref, "note": note} for ref, note in pairs]


def _by_id(given: Texts, option: str) -> list[Json]:
    return [{"id": name, "text": text} for name, text in split_pairs(given, option, "ID=TEXT")]
