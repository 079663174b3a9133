"""Puts the model's enums in the schema, with a description for each and for every value."""

from enum import Enum

import strawberry

from piyaz_gql.model import enums


def _expose(vocabulary: type[Enum], description: str, **values: str) -> None:
    strawberry.enum(vocabulary, description=description)
    for value in vocabulary.__strawberry_definition__.values:  # type: ignore[attr-defined]
        value.description = values[value.name]


_expose(
    enums.ProjectStatus,
    "Where a project stands.",
    BRAINSTORMING="Still an idea.",
    DECOMPOSING="Being broken into tasks.",
    ACTIVE="Being built. Only such a project hands out its next task.",
    ARCHIVED="Read-only, until it is given another status.",
)
_STARTED = {
    "IN_PROGRESS": "Being worked on.",
    "IN_REVIEW": "Built but not yet accepted, so it still blocks.",
    "DONE": "Finished. Its execution record is passed on to its dependents.",
    "CANCELLED": "Dropped. Its dependents wait for its prerequisites instead.",
}
_expose(
    enums.TaskStatus,
    "What has been set on a task. Any status may follow any other.",
    DRAFT="Held back for refining.",
    PLANNED="To be done once nothing blocks it.",
    **_STARTED,
)
_expose(
    enums.TaskState,
    "A task's status together with what its prerequisites make of it.",
    DRAFT="A draft that lacks a description or a criterion.",
    PLANNABLE="A draft with a description and a criterion, and no blockers.",
    BLOCKED="A draft or planned task with blockers, or whose notBefore is still to come.",
    READY="Planned work with no blockers.",
    WAITING="An open question with no blockers: a person must answer it.",
    **_STARTED,
)
_expose(
    enums.TaskKind,
    "Who finishes a task.",
    WORK="A worker, by building it.",
    QUESTION="A person, by answering it. No claim takes it.",
)
_expose(
    enums.ClaimKind,
    "What a worker takes a task for.",
    IMPLEMENT="To build it. It is IN_PROGRESS meanwhile.",
    REVIEW="To give a verdict on another's work. It stays IN_REVIEW meanwhile.",
)
_expose(
    enums.Verdict,
    "What a reviewer makes of a task.",
    APPROVE="It is DONE.",
    REQUEST_CHANGES="It goes back, to the next worker first.",
)
_expose(
    enums.AttemptOutcome,
    "How a turn at a task ended.",
    SUBMITTED="Its worker set it IN_REVIEW or DONE.",
    SENT_BACK="A reviewer asked for changes.",
    RELEASED="Its worker gave it up.",
    ASKED="Its worker asked a question.",
    LEASE_EXPIRED="Its worker fell silent.",
    OVERRIDDEN="Someone else ended the claim.",
)
_expose(
    enums.AttentionReason,
    "Why a task needs a person.",
    QUESTION="It is a question that waits for its answer.",
    REVIEW="It is in review, and no reviewer holds it.",
    OUT_OF_ATTEMPTS="It has been claimed as often as its last claim's maxAttempts.",
    LEASE_EXPIRED="Its worker fell silent, and no other has taken it over.",
    UNCLAIMED="It is in progress, and no claim would pick it up. The status PLANNED releases it.",
    STALE="It is unfinished and unclaimed, and what it builds on has changed.",
    QUESTION_CANCELLED="It waited for a question that was cancelled, so it is held as a DRAFT.",
    BUILT_ON_REVERTED="It is DONE, and work that it built on was reverted. Redo or acknowledge it.",
    OUTDATED="It is DONE, and its spec or a decision has changed since. Redo or acknowledge it.",
    SUGGESTED="It is a draft that a worker proposed. PLANNED accepts it, and CANCELLED drops it.",
)
_expose(
    enums.NoteKind,
    "Why a note was left on a task.",
    REJECTION="Its work was sent back from review.",
    RETRY="A handover note was written without a claim token.",
    REDO="It was DONE, and is to be mended.",
    REVERT="Its work was undone, and is to be built again.",
    MESSAGE="It was sent by taskTell.",
)
_expose(
    enums.Priority,
    "The order in which ready tasks are handed out.",
    URGENT="First. Weighs 8 on a critical path by priority.",
    CORE="Second. Weighs 4.",
    NORMAL="Third, and the default. Weighs 2.",
    BACKLOG="Last. Weighs 1.",
)
_expose(
    enums.TaskOrder,
    "The order of a list of tasks. Ties go by number.",
    NUMBER="Lowest number first.",
    PRIORITY="Most urgent first.",
    UPDATED="Latest updatedAt first.",
    FINISHED="Latest finishedAt first, and open tasks last.",
)
_expose(
    enums.PathMeasure,
    "What a task weighs on the critical path.",
    TASKS="1 each.",
    PRIORITY="8, 4, 2 or 1.",
    ESTIMATE="Its estimate in hours, or 1.",
)
_expose(
    enums.LinkKind,
    "What a link points at, told by its path.",
    PULL_REQUEST="A pull or merge request, or anything given as prUrl.",
    ISSUE="An issue.",
    COMMIT="A commit.",
    OTHER="Anything else.",
)
_expose(
    enums.EdgeType,
    "If removing the target makes the source impossible, it depends; if only harder, it relates.",
    DEPENDS_ON="The source cannot be done without the target's output.",
    RELATES_TO="Worth knowing. Blocks nothing.",
)
_expose(
    enums.EdgeDirection,
    "Which end of an edge a task is.",
    OUTGOING="The task is the source.",
    INCOMING="The task is the target.",
)
_expose(
    enums.ContextDepth,
    "Whom a context is written for.",
    SUMMARY="A glance.",
    WORKING="Refining the spec.",
    AGENT="Starting to code; for a finished task, reading what became of it.",
    PLANNING="Writing a plan without seeing the code.",
    REVIEW="Reviewing the pull request.",
)
_expose(
    enums.SectionKind,
    "A part of a context.",
    HEADER="Ref, title, state, priority, tags, pull request, files and warnings.",
    HANDOVER="Why a worker has it now: notes, answers to its questions, changes and past attempts.",
    PROJECT="The project's title and description.",
    DESCRIPTION="What to build.",
    COUNTS="How many edges, criteria and decisions the task has.",
    PLAN="The implementation plan.",
    BLOCKED="The blockers.",
    PREREQUISITES="Two hops of prerequisites, with notes, records and decisions.",
    ABANDONED="Cancelled tasks nearby, so that a dead end is not tried again.",
    DECISIONS="The task's own decisions.",
    LINKS="The task's links.",
    EXECUTION_RECORD="What has been built.",
    CRITERIA="The acceptance criteria, with their ids.",
    EDGES="Direct edges with their notes.",
    DOWNSTREAM="Two hops of dependents, with what each expects.",
    REVIEW_LENSES="Questions to ask of the diff.",
    PARENTS="Its ancestors, nearest first, and its siblings.",
    RULES="The project's rules that apply to it.",
    EARLIER_WORK="Finished tasks that are like it and are not linked to it. Suggestions only.",
    NEARBY="Other work that is under way near it: who, on what, and in which files.",
    CHANGES="The files that its work changed, and how its check went.",
)
_expose(
    enums.EventType,
    "What kind of change an event records.",
    PROJECT_CREATED="The project was created; `after` is its title.",
    PROJECT_UPDATED="A field of the project changed.",
    PROJECT_IMPORTED="The project was made from a Beads or Task Master file.",
    TASK_CREATED="A task was created; `after` is its title.",
    TASK_UPDATED="A field of a task changed.",
    TASK_DELETED="A task was deleted; `before` is its title.",
    EDGE_CREATED="An edge was created; `after` is its note.",
    EDGE_UPDATED="An edge's type or note changed.",
    EDGE_REMOVED="An edge was removed, alone or with a task; `before` is its note.",
    CLAIM_ACQUIRED="A task was claimed; `after` is the worker.",
    CLAIM_ENDED="A claim ended; `before` is the worker that had it.",
    PROJECT_REDACTED="A secret was taken out of all that the project stores.",
)
_expose(
    enums.ErrorCode,
    "Why a mutation was refused.",
    NOT_FOUND="Something named in the input does not exist.",
    INVALID_INPUT="A value makes no sense; the message says why.",
    LIMIT_EXCEEDED="A value is past a limit, which the message names.",
    IDENTIFIER_TAKEN="Another project has that identifier.",
    EXTERNAL_ID_TAKEN="Another task of the project has that external id.",
    PROJECT_ARCHIVED="The project is archived.",
    SELF_EDGE="The edge would join a task to itself.",
    DUPLICATE_EDGE="The edge is already there. The payload carries it.",
    CYCLE="It would close a ring of dependencies and parents.",
    CROSS_PROJECT_EDGE="The tasks are in different projects.",
    PLACEHOLDER_NOTE="The note does not say what the source gets from the target.",
    VERSION_CONFLICT="The task is no longer at expectedVersion. Read it again.",
    IDEMPOTENCY_KEY_REUSED="The key was spent on other input.",
    TASK_NOT_READY="The task's present state does not allow this; the message says why.",
    TASK_CLAIMED="Another worker holds the task.",
    CLAIM_LOST="The token is not the task's current claim. Stop working on it.",
    FORBIDDEN="The access token does not allow this.",
    REVIEW_REQUIRED="In this project, work becomes DONE only by an approval.",
    STALE_CONTEXT="What the work builds on has changed; the message says what. The claim stays.",
)
_expose(
    enums.HintCode,
    "What a hint is about.",
    NO_EXECUTION_RECORD="Finished or cancelled with nothing recorded.",
    UNCHECKED_CRITERIA="Finished with criteria unchecked.",
    UNFINISHED_PREREQUISITES="Finished before a prerequisite.",
    DEPENDENTS_AFFECTED="Other tasks lose a prerequisite.",
    STALE_CONTEXT="What the task builds on has changed.",
    FILES_BUSY="Files overlap those of work under way or in review.",
    ALL_FINISHED="No work is left: stop.",
    NOTHING_READY="Work is left but none can be taken; the message says whether to wait.",
    PROJECT_NOT_ACTIVE="The project hands out no work until it is ACTIVE.",
    OPEN_CHILDREN="Its open children stay open if it is DONE, or were cancelled with it.",
    NOTHING_CHANGED="The update changed nothing; the message says why, part by part.",
    RECORD_ERASED="The execution record was emptied; the message says where the old text is.",
    NEEDS_PERSON="No worker can go on until a person acts. The project's `attention` says how.",
    CODE_STAYS="Cancelled after its work landed. Only taskRevert takes the code out.",
    BUILT_ON="DONE tasks built on the work that is being reverted.",
)
_expose(
    enums.Role,
    "What an access token may do.",
    READ="Queries, events and export.",
    WRITE="Everything but deleting or redacting a project, and managing tokens.",
    ADMIN="Everything.",
)
