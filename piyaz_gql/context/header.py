"""What every document opens with: the task's facts, and what its reader must know first."""

from piyaz_gql.context.handover_section import branch_so_far
from piyaz_gql.context.markdown import as_item
from piyaz_gql.context.parts import Entry, Part
from piyaz_gql.context.sheet import PROVENANCE, Sheet
from piyaz_gql.model.enums import FINISHED, ClaimKind, ContextDepth, TaskKind, TaskStatus
from piyaz_gql.model.times import to_the_minute

_STALE = (
    "**Stale:** its spec, a prerequisite, a parent or a rule changed after work on it began. Read "
    "its `contextChanges`, check the work against them, then send `acknowledgeRevision`."
)
_QUESTION = "**This is a question** for a person to answer, not work to do."
_VERIFY = (
    "**The job is to verify.** Its children are finished: check each unchecked criterion against "
    "what they built, under Prerequisites, with what they left unmet. Do not build it again: for "
    "each failure, leave the criterion unchecked and add a task below this one that mends it."
)
_ONLY_GROUPS = (
    "**Its children are finished.** Check what they built, under Prerequisites, against its "
    "description, and do only what is still missing."
)
_WITHOUT_PARENTS = (ContextDepth.SUMMARY, ContextDepth.WORKING)


def header(sheet: Sheet) -> list[Part]:
    task = sheet.task
    parts: list[Part] = [f"# {task.ref}: ", sheet.own_line(task.title, "title")]
    parts.append(f"\n\n- State: {task.state}\n- Priority: {task.priority}\n")
    if task.parent_number and sheet.depth in _WITHOUT_PARENTS:
        parts.append(f"- Parent: {task.parent_ref}\n")
    if task.child_count:
        parts.append(f"- Children: {task.child_count}\n")
    for label, text in _facts(sheet).items():
        if text:
            parts += [f"- {label}: ", sheet.own_line(text, label.lower()), "\n"]
    changed = {change.path for change in runs.changes} if (runs := sheet.around.runs) else set()
    paths = [path for path in task.files if path not in changed]  # those have their own section
    if paths and sheet.depth in (ContextDepth.AGENT, ContextDepth.REVIEW):
        files = [Entry(["  - ", sheet.own(as_item(f, "    "), "file"), "\n"]) for f in paths]
        parts += ["- Files:\n", *sheet.entries(files, "files", indent="  ")]
    return parts + [f"\n{paragraph}\n" for paragraph in (*_warnings(sheet), PROVENANCE)]


def _facts(sheet: Sheet) -> dict[str, str | None]:
    task, claim = sheet.task, sheet.task.claim
    held = "Claimed for review by" if claim and claim.kind == ClaimKind.REVIEW else "Claimed by"
    return {
        "External id": task.external_id,
        "Assignees": ", ".join(task.assignees),
        held: claim.worker if claim else None,
        "Tags": ", ".join(task.tags),
        "Deferred until": to_the_minute(task.held_until) if task.held_until else None,
        "Branch": None if branch_so_far(sheet) else task.branch,
        "Commit": task.commit,
        "Pull request": task.pr_url,
    }


def _warnings(sheet: Sheet) -> list[str]:
    task = sheet.task
    warnings = [_STALE] if task.stale else []
    if task.kind == TaskKind.QUESTION:
        return warnings if task.status in FINISHED else [*warnings, _QUESTION]
    if sheet.depth == ContextDepth.REVIEW:
        if task.status != TaskStatus.IN_REVIEW:
            warnings.append(f"**Warning:** this task is {task.status}, not IN_REVIEW.")
        if not (task.pr_url or task.branch or task.commit):
            warnings.append("**Warning:** this task has no pull request, branch or commit.")
        if unmet := sum(not criterion.checked for criterion in task.criteria):
            warnings.append(f"**Unmet:** it leaves {unmet} of its acceptance criteria unchecked.")
    elif sheet.depth == ContextDepth.AGENT and sheet.is_left_to_verify:
        warnings.append(_VERIFY)
    elif sheet.depth == ContextDepth.AGENT and _only_groups_finished_work(sheet):
        warnings.append(_ONLY_GROUPS)
    return warnings


def _only_groups_finished_work(sheet: Sheet) -> bool:
    """Such a parent finishes itself, unless it was an import that finished its last child."""
    task, around = sheet.task, sheet.around
    has_own_work = task.criteria or task.notes or task.past_attempts
    return around.has_done_child and not (has_own_work or around.blockers.total)
