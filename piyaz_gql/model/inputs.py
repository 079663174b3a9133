"""What callers send, whichever front end they use. An absent key is not the same as None.

A docstring here is the input's description in the schema.
"""

from typing import TYPE_CHECKING, Annotated, NotRequired, Required

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from piyaz_gql.model import limits
from piyaz_gql.model.checks import (
    GIT_NAME,
    LABEL,
    LABELS,
    LONG,
    PATHS,
    REMARK,
    SHORT,
    TITLE,
    between,
    each,
    edge_note,
    elsewhere,
    link,
    shaped,
    text,
)
from piyaz_gql.model.enums import (
    ClaimKind,
    EdgeType,
    Priority,
    TaskKind,
    TaskState,
    TaskStatus,
    Verdict,
)
from piyaz_gql.model.fields import About, Id, Instant, settable
from piyaz_gql.model.records import Project, Task

if TYPE_CHECKING:

    class _SetOnNewProject(TypedDict): ...

    class _SetOnProject(TypedDict): ...

    class _SetOnNewTask(TypedDict): ...

    class _SetOnTask(TypedDict): ...

else:
    _SetOnNewProject = TypedDict("_SetOnNewProject", settable(Project, creating=True), total=False)
    _SetOnProject = TypedDict("_SetOnProject", settable(Project, creating=False), total=False)
    _SetOnNewTask = TypedDict("_SetOnNewTask", settable(Task, creating=True), total=False)
    _SetOnTask = TypedDict("_SetOnTask", settable(Task, creating=False), total=False)

_IN_A_PLAN = " In a plan, also the key of any of its tasks."
_PROJECT = About("The project's UUID or identifier, such as API.")
_TASK = About("The task's UUID or ref, such as API-12.")
_NOTE = (
    "A brief to whoever starts the source task: what does it get from the target? "
    'A placeholder such as "needed" is refused.'
)
_EDGE_TYPE = (
    "If removing the target makes the source impossible, it depends; if only harder, it relates."
)
_OVERRIDE = About("Write despite another worker's claim, which ends that claim.")
_PREVIEW = About("Only say what would go. Send false to delete.", default=True)
_PR_URL = About("Adds a pull request link, whatever its shape.", link)
_HANDOVER = About("How far the work got, for whoever takes it next.", REMARK)
_UNCHECK = About("Ids of criteria that are not met after all.", each())
_FORCE = About(
    "Hand in or approve the work although it is stale, blocked or changed since it was read."
)
_VERSION = About("Refuse unless the task is still at this version.")

Texts = list[str] | None
Ids = list[Id] | None


class Keyed(TypedDict, total=False):
    idempotency_key: Annotated[
        str | None,
        About(
            "Makes the call safe to repeat for 24 hours: a repeat writes nothing and answers the "
            "same.",
            LABEL,
        ),
    ]


class NewRule(TypedDict, total=False):
    """What agents must follow: in every task, or only in those that paths or tags pick."""

    text: Required[Annotated[str, About("The rule.", SHORT)]]
    paths: Annotated[Texts, About("It applies to tasks whose files overlap these.", PATHS)]
    tags: Annotated[Texts, About("It applies to tasks with one of these, and below them.", LABELS)]


_RULES = each(shaped(NewRule), limits.RULES)


class ProjectCreate(_SetOnNewProject, Keyed, total=False):
    """A new project."""

    title: Annotated[str, About("Its name.", TITLE)]
    identifier: Annotated[
        str | None,
        About(
            "2 to 12 letters and digits, starting with a letter. Derived from the title if left "
            "out.",
            elsewhere,
        ),
    ]
    rules: Annotated[list[NewRule] | None, About("What every agent must follow.", _RULES)]


class ProjectUpdate(_SetOnProject, Keyed, total=False):
    """Changes to a project. An absent field stays as it is."""

    project_id: Required[Annotated[Id, _PROJECT]]
    add_rules: Annotated[list[NewRule] | None, About("Rules to add.", _RULES)]
    remove_rules: Annotated[Ids, About("Ids of rules to remove, such as r1.", each())]


class ProjectDelete(TypedDict):
    """The project to delete, with its tasks and history."""

    project_id: Annotated[Id, _PROJECT]
    preview: Annotated[bool, _PREVIEW]


class ProjectRedact(TypedDict, total=False):
    """A secret to take out of everything that a project stores."""

    project_id: Required[Annotated[Id, _PROJECT]]
    text: Required[Annotated[str, About("The secret: eight characters or more.", SHORT)]]
    preview: Annotated[bool, About("Only say where it is. Send false to redact.", default=True)]


class TaskEdge(TypedDict):
    """An edge that starts at a new task."""

    target_task_id: Annotated[Id, About(_TASK.text + _IN_A_PLAN)]
    note: Annotated[str, About(_NOTE, edge_note)]


class NewTask(_SetOnNewTask, total=False):
    """A new task."""

    title: Annotated[str, About("What it is, in a line.", TITLE)]
    parent_id: Annotated[Id | None, About("The UUID or ref of its parent." + _IN_A_PLAN)]
    pr_url: Annotated[str | None, _PR_URL]
    tags: Annotated[Texts, About("Free labels.", LABELS)]
    files: Annotated[Texts, About("The files and folders that it will touch.", PATHS)]
    assignees: Annotated[Texts, About("The only workers that it is handed out to.", LABELS)]
    acceptance_criteria: Annotated[
        Texts, About("What must be true for it to be done.", each(SHORT))
    ]
    decisions: Annotated[Texts, About("Choices already made.", each(SHORT))]
    links: Annotated[Texts, About("http or https URLs.", each(link))]
    depends_on: Annotated[
        list[TaskEdge] | None, About("The tasks that it is impossible without.", elsewhere)
    ]
    relates_to: Annotated[
        list[TaskEdge] | None, About("The tasks that are only worth knowing.", elsewhere)
    ]
    suggested: Annotated[
        bool | None, About("Makes it a DRAFT, which is listed for a person to accept or drop.")
    ]


class TaskCreate(Keyed):
    """A new task, and where to put it."""

    project_id: Annotated[Id, _PROJECT]
    task: Annotated[NewTask, About("The task.")]


class CriterionEdit(TypedDict):
    """New words for a criterion."""

    id: Annotated[Id, About("The criterion's short id.")]
    text: Annotated[str, About("Its new text.", SHORT)]


class UnmetCriterion(TypedDict):
    """A criterion that the work does not meet."""

    id: Annotated[Id, About("The criterion's short id.")]
    reason: Annotated[str, About("Why it is not met.", SHORT)]


class DecisionReplacement(TypedDict):
    """A decision that takes the place of another."""

    id: Annotated[Id, About("The old decision's short id.")]
    text: Annotated[str, About("What is decided now.", SHORT)]
    reason: Annotated[str, About("Why the old one no longer holds.", SHORT)]


class TaskEdits(_SetOnTask, Keyed, total=False):
    parent_id: Annotated[Id | None, About("The UUID or ref of its new parent; null detaches it.")]
    pr_url: Annotated[str | None, _PR_URL]
    append_execution_record: Annotated[
        str | None, About("Adds a paragraph to the execution record.", LONG)
    ]
    add_criteria: Annotated[Texts, About("Criteria to add.", each(SHORT))]
    edit_criteria: Annotated[
        list[CriterionEdit] | None, About("Criteria to reword.", each(shaped(CriterionEdit)))
    ]
    check_criteria: Annotated[Ids, About("Ids of criteria that are now met.", each())]
    uncheck_criteria: Annotated[Ids, _UNCHECK]
    unmet_criteria: Annotated[
        list[UnmetCriterion] | None,
        About("Criteria to uncheck, each with the reason.", each(shaped(UnmetCriterion))),
    ]
    remove_criteria: Annotated[Ids, About("Ids of criteria to remove.", each())]
    add_decisions: Annotated[Texts, About("Decisions to add.", each(SHORT))]
    supersede_decisions: Annotated[
        list[DecisionReplacement] | None,
        About("Decisions to replace, each with the reason.", each(shaped(DecisionReplacement))),
    ]
    remove_decisions: Annotated[Ids, About("Ids of decisions to remove.", each())]
    add_tags: Annotated[Texts, About("Tags to add.", LABELS)]
    remove_tags: Annotated[Texts, About("Tags to remove.", each())]
    add_files: Annotated[Texts, About("Files or folders to add.", PATHS)]
    remove_files: Annotated[Texts, About("Files or folders to remove.", each(limit=limits.FILES))]
    add_assignees: Annotated[Texts, About("Assignees to add.", LABELS)]
    remove_assignees: Annotated[Texts, About("Assignees to remove.", each())]
    add_links: Annotated[Texts, About("http or https URLs to add.", each(link))]
    remove_links: Annotated[Texts, About("URLs to remove.", each())]
    landed_commit: Annotated[
        str | None,
        About(
            "Says that its work reached the target branch in this commit. Sets commit and "
            "landedAt, and adds to landedCommits.",
            GIT_NAME,
        ),
    ]
    reset_attempts: Annotated[
        bool | None, About("Gives it its attempts back, so that it is handed out again.")
    ]
    expected_version: Annotated[int | None, _VERSION]
    force: Annotated[bool | None, _FORCE]
    claim_token: Annotated[
        str | None, About("The token of the worker's claim. It renews the lease.", elsewhere)
    ]
    override_claim: Annotated[bool | None, _OVERRIDE]
    acknowledge_revision: Annotated[
        int | None,
        About(
            "Says that the changes up to this revision have been seen, which clears `stale`. On a "
            "claimed task it takes the claimToken."
        ),
    ]


class TaskUpdate(TaskEdits):
    """Changes to a task. An absent field stays as it is, and null clears a field that may be null.
    Sets apply first, then removals, edits, additions, checks and the append. Adding what is there,
    or removing what is not, changes nothing."""

    task_id: Annotated[Id, _TASK]


class TaskDelete(Keyed, total=False):
    """The task to delete, with its edges. Its children move up, and its history stays."""

    task_id: Required[Annotated[Id, _TASK]]
    preview: Annotated[bool, _PREVIEW]
    override_claim: Annotated[bool | None, _OVERRIDE]


class TaskTell(Keyed):
    """A message for whoever works on a task."""

    task_id: Annotated[Id, _TASK]
    text: Annotated[str, About("What they must know.", SHORT)]


class TaskRedo(Keyed):
    """A DONE task whose work is to be mended."""

    task_id: Annotated[Id, _TASK]
    note: Annotated[str, About("What must change, for its next worker.", SHORT)]


class TaskRevert(Keyed, total=False):
    """A DONE task whose work is to be undone."""

    task_id: Required[Annotated[Id, _TASK]]
    note: Required[Annotated[str, About("Why. It opens the task's record afterwards.", SHORT)]]
    redo: Annotated[bool | None, About("Build it again afterwards, instead of cancelling it.")]


class TaskAcknowledge(Keyed):
    """A task that a person has looked at, and that may stay as it is."""

    task_id: Annotated[Id, _TASK]


class TaskShip(Keyed, total=False):
    """Tasks whose work has reached the team's branch."""

    project_id: Required[Annotated[Id, _PROJECT]]
    task_ids: Annotated[
        Ids,
        About(
            "Tasks that are landed or DONE. By default, all that are landed and not shipped.",
            each(limit=limits.NAMED_TASKS),
        ),
    ]


class NewEdge(TypedDict):
    """An edge of a plan. One that already exists is skipped."""

    source_task_id: Annotated[Id, About("The dependent's UUID or ref." + _IN_A_PLAN)]
    target_task_id: Annotated[Id, About("The prerequisite's UUID or ref." + _IN_A_PLAN)]
    edge_type: Annotated[EdgeType, About(_EDGE_TYPE)]
    note: Annotated[str, About(_NOTE, edge_note)]


class EdgeCreate(NewEdge, Keyed):
    """A new edge."""


class EdgeUpdate(Keyed, total=False):
    """A new type for an edge, a new note, or both."""

    edge_id: Required[Annotated[Id, About("The edge's UUID.")]]
    edge_type: Annotated[EdgeType | None, About(_EDGE_TYPE, never_null=True)]
    note: Annotated[str | None, About(_NOTE, edge_note, never_null=True)]


class EdgeRemove(Keyed, total=False):
    """The edge to remove: by edgeId, or by source, target and type."""

    edge_id: Annotated[Id | None, About("The edge's UUID.")]
    source_task_id: Annotated[Id | None, About("Its source; for RELATES_TO, either end.")]
    target_task_id: Annotated[Id | None, About("Its target; for RELATES_TO, the other end.")]
    edge_type: Annotated[EdgeType | None, About("Its type.")]


class PlanTask(TypedDict):
    """A task of a plan."""

    key: Annotated[
        str, About("What the plan calls it. Keys match exactly, and win over refs.", LABEL)
    ]
    task: Annotated[NewTask, About("The task.")]


class PlanApply(Keyed, total=False):
    """Inside a plan, a task ID may also be the key of any task in the plan, earlier or later."""

    project_id: Required[Annotated[Id, _PROJECT]]
    tasks: Annotated[
        list[PlanTask] | None, About("The tasks to create, numbered in this order.", elsewhere)
    ]
    edges: Annotated[list[NewEdge] | None, About("Edges between new or existing tasks.", elsewhere)]
    add_rules: Annotated[list[NewRule] | None, About("Rules to add to the project.", _RULES)]
    preview: Annotated[bool, About("Check everything and write nothing.", default=False)]


class ClaimWishes(Keyed, total=False):
    project_id: Annotated[Id | None, _PROJECT]
    task_id: Annotated[Id | None, _TASK]
    kind: Annotated[
        ClaimKind, About("Whether to implement a task or review one.", default=ClaimKind.IMPLEMENT)
    ]
    tags: Annotated[Texts, About("Only a task that has all of these.", LABELS)]
    category: Annotated[str | None, About("Only a task of this category.", LABEL)]
    lease_seconds: Annotated[
        int,
        About(
            "How long the claim lasts without a write, from 1 second to a day.",
            between(1, limits.LEASE_SECONDS),
            limits.DEFAULT_LEASE_SECONDS,
        ),
    ]
    wait_seconds: Annotated[
        int,
        About(
            f"How long to wait for work, at most {limits.WAIT_SECONDS}.",
            between(0, limits.WAIT_SECONDS),
            0,
        ),
    ]
    max_attempts: Annotated[
        int,
        About(
            "Pass over tasks that have been claimed this often.",
            between(1, limits.LARGEST_INT),
            limits.DEFAULT_MAX_ATTEMPTS,
        ),
    ]


class ClaimAcquire(ClaimWishes, total=False):
    """With taskId, that task; with projectId, the next one."""

    worker: Required[
        Annotated[str, About("The worker's name, which assignees are matched against.", LABEL)]
    ]
    skip_task_ids: Annotated[
        Ids, About("Tasks never to pick, by UUID or ref.", each(limit=limits.NAMED_TASKS))
    ]
    preview: Annotated[
        bool | None, About("Only say which task would be taken: no write, token or waiting.")
    ]


class ClaimRenew(TypedDict):
    """The claim to renew."""

    task_id: Annotated[Id, _TASK]
    claim_token: Annotated[str, About("The token that claimAcquire returned.", elsewhere)]


class ClaimRelease(ClaimRenew, Keyed, total=False):
    """The claim to give up."""

    handover_note: Annotated[str | None, _HANDOVER]
    refund_attempt: Annotated[
        bool | None, About("The task is not to blame, so this attempt does not count.")
    ]


class QuestionAsk(Keyed, total=False):
    """A question that a task cannot go on without."""

    task_id: Required[Annotated[Id, About("The UUID or ref of the task that must wait.")]]
    text: Required[Annotated[str, About("The question, for a person who knows no more.", SHORT)]]
    claim_token: Annotated[
        str | None, About("Ends that claim, whose attempt does not count.", elsewhere)
    ]
    handover_note: Annotated[str | None, _HANDOVER]


class QuestionAnswer(Keyed):
    """The answer to an open question."""

    question_id: Annotated[Id, About("The question's UUID or ref.")]
    answer: Annotated[
        str,
        About("It becomes the question's record, which briefings show.", text(limits.LONG_TEXT)),
    ]
    expected_version: NotRequired[Annotated[int | None, _VERSION]]


class ReviewSubmit(Keyed, total=False):
    """The verdict on a task that is IN_REVIEW."""

    task_id: Required[Annotated[Id, _TASK]]
    verdict: Required[Annotated[Verdict, About("Whether it is done, or goes back.")]]
    note: Annotated[str | None, About("What must change; REQUEST_CHANGES needs it.", REMARK)]
    uncheck_criteria: Annotated[Ids, _UNCHECK]
    claim_token: Annotated[
        str | None, About("Needed only while a review claim is live.", elsewhere)
    ]
    override_claim: Annotated[bool | None, _OVERRIDE]
    expected_version: Annotated[
        int | None,
        About(
            "The version that was reviewed. By default, the one that the review claim was given."
        ),
    ]
    force: Annotated[bool | None, _FORCE]


class TaskFilter(TypedDict, total=False):
    """All the parts must hold. Within a list, any value will do."""

    text: Annotated[
        str | None,
        About(
            "A ref, number, external id or title; or words that must all be somewhere in the "
            "task. Words match by their English stems, in any letter case and without accents.",
            elsewhere,
        ),
    ]
    prefixes: Annotated[bool | None, About("Whether the words of `text` may be starts of words.")]
    status: Annotated[list[TaskStatus] | None, About("Any of these statuses.", each())]
    state: Annotated[list[TaskState] | None, About("Any of these states.", each())]
    priority: Annotated[list[Priority] | None, About("Any of these priorities.", each())]
    kind: Annotated[TaskKind | None, About("Only work, or only questions.")]
    tags: Annotated[Texts, About("All of these tags.", each())]
    category: Annotated[str | None, About("This category.", elsewhere)]
    assignee: Annotated[str | None, About("This assignee, among any others.", elsewhere)]
    worker: Annotated[
        str | None, About("Claimed by this worker, or last implemented by it.", elsewhere)
    ]
    parent_id: Annotated[Id | None, About("The children of this task, by UUID or ref.")]
    top_level: Annotated[bool | None, About("Only tasks with no parent, or only the others.")]
    external_id: Annotated[str | None, About("This external id.", elsewhere)]
    stale: Annotated[bool | None, About("Only stale tasks, or only the others.")]
    updated_since: Annotated[Instant | None, About("Only tasks with updatedAt at or after this.")]
    unchecked_criteria: Annotated[
        bool | None, About("Only tasks with an unchecked criterion, or only the others.")
    ]
    out_of_attempts: Annotated[
        bool | None, About("Only tasks that are out of attempts, or only the others.")
    ]
    landed: Annotated[bool | None, About("Only tasks with a landedAt, or only the others.")]
    shipped: Annotated[bool | None, About("Only tasks with a shippedAt, or only the others.")]
