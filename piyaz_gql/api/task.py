"""Tasks, and the edges between them."""

from collections.abc import Awaitable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated

import strawberry
from strawberry import UNSET, Parent, argument

from piyaz_gql.api.allowance import RESPONSE_BYTES
from piyaz_gql.api.common import (
    After,
    DateTime,
    First,
    MaxBytes,
    Page,
    about,
    given,
    long,
    number,
    page,
    resolves,
    short,
)
from piyaz_gql.api.long_texts import with_texts
from piyaz_gql.api.read_ahead import ContextAsked
from piyaz_gql.api.runs import TaskRunFields
from piyaz_gql.api.scope import Info
from piyaz_gql.api.selections import HANDLE
from piyaz_gql.api.values import (
    Attempt,
    Claim,
    Context,
    Criterion,
    Decision,
    Event,
    Link,
    Note,
    Progress,
)
from piyaz_gql.model import records
from piyaz_gql.model.checks import check_range
from piyaz_gql.model.enums import (
    ContextDepth,
    EdgeDirection,
    EdgeType,
    ErrorCode,
    Priority,
    TaskKind,
    TaskState,
    TaskStatus,
)
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.limits import (
    DEFAULT_BUDGET_BYTES,
    DEFAULT_EARLIER_WORK,
    DEFAULT_PAGE,
    EARLIER_WORK,
    LARGEST_INT,
)
from piyaz_gql.model.pages import Window
from piyaz_gql.operations.analysis import walks
from piyaz_gql.operations.analysis.steps import Side
from piyaz_gql.operations.briefings import contexts
from piyaz_gql.operations.edges import edges
from piyaz_gql.operations.projects import history, projects
from piyaz_gql.operations.services import Call
from piyaz_gql.operations.tasks import families, relatives, task_lists

if TYPE_CHECKING:
    from piyaz_gql.api.project import Project

Row = Parent[records.Task]
OfType = Annotated[EdgeType | None, argument(description="Only edges of this type.")]
MaxHops = Annotated[
    int | None,
    number(
        "How far to go; by default, all the way.",
        lambda hops: check_range("max_hops", hops, 1, LARGEST_INT),
    ),
]
SinceRevision = Annotated[
    int | None,
    number(
        "By default, when work on it began or was last acknowledged.",
        lambda revision: check_range("since_revision", revision, 0, LARGEST_INT),
    ),
]
_LazyTask = Annotated["Task", strawberry.lazy(__name__)]

_DOCUMENT_BYTES_AT_ONCE = RESPONSE_BYTES // 8
_NO_CHILDREN = families.Progress._make(0 for _ in families.Progress._fields)


async def still_there(loading: Awaitable[object]) -> object:
    if (found := await loading) is None:
        raise refusal(ErrorCode.NOT_FOUND, "It was deleted while this request ran.")
    return found


@strawberry.type(description="A typed link from one task to another, with the reason for it.")
class Edge:
    id: strawberry.ID = about("Its UUID.")
    edge_type: EdgeType = about("Whether the source depends on the target or only relates to it.")
    note: str = short("A brief to whoever starts the source: what does it get from the target?")
    statement: str = short(
        "The edge in words, so that a reversed one is noticed: API-2 depends on API-1."
    )
    created_at: DateTime = about("When it was created.")

    @resolves(_LazyTask, "Where it starts: for DEPENDS_ON, the dependent.", cost=1)
    @staticmethod
    async def source_task(edge: Parent[records.Edge], info: Info) -> object:
        return await still_there(load_task(info, edge.source_id))

    @resolves(_LazyTask, "Where it ends: for DEPENDS_ON, the prerequisite.", cost=1)
    @staticmethod
    async def target_task(edge: Parent[records.Edge], info: Info) -> object:
        return await still_there(load_task(info, edge.target_id))


def load_task(info: Info, key: str) -> Awaitable[records.Task | None]:
    return with_texts(info, partial(info.context.load, task_lists.find_tasks, key))


@strawberry.type(description="A task that can be reached from another, and how far away it is.")
class Reach:
    hops: int = about("The fewest steps to it. Cancelled tasks on the way do not count.")
    task: _LazyTask = about("The task.")


@strawberry.type(description="A piece of work, with all that has been said and built for it.")
class Task(TaskRunFields):
    id: strawberry.ID = about("Its UUID.")
    ref: str = short("Its short name, such as API-12. A number is never given out twice.")
    external_id: str | None = short("Its id in another system, unique in the project.")
    plan_key: str | None = short("Its `key` in the plan file that added it.")
    kind: TaskKind = about("Whether it is work for an agent or a question for a person.")
    title: str = short("What it is, in a line.")
    description: str = long("What to build, and why.")
    status: TaskStatus = about("What has been set on it.")
    state: TaskState = about("Its status, with what its prerequisites make of it.")
    priority: Priority = about("How soon it is handed out once it is ready.")
    estimate: float | None = about("In hours.")
    category: str | None = short("One of the project's categories.")
    tags: list[str] = short("Free labels.")
    files: list[str] = short("The files and folders that it touches. Claims keep these apart.")
    assignees: list[str] = short("The workers that it is handed out to; anyone, if empty.")
    decisions: list[Decision] = short("The choices made in it, oldest first.", items=3)
    links: list[Link] = short("Its links, oldest first.", items=3)
    pr_url: str | None = short("Its newest pull request link.", reads=("links",))
    implementation_plan: str | None = long("How it is to be built.")
    execution_record: str | None = long("What was built, or why it was dropped. This propagates.")
    handover_note: str | None = short("For whoever takes it next. DONE clears it.")
    branch: str | None = short("The git branch that holds its work.")
    commit: str | None = short("The last git commit of its work.")
    approved_commit: str | None = short("Its commit when it last went from IN_REVIEW to DONE.")
    approval_note: str | None = short("The note of its last approval.")
    rejected_commit: str | None = short(
        "Its commit when it was last sent back from review. An approval or a landing clears it."
    )
    landed_commits: list[str] = short("Each commit by which it reached the target, oldest first.")
    landed_at: DateTime | None = about("When its work last reached the target branch.")
    shipped_at: DateTime | None = about("When its landed work reached the team's branch.")
    not_before: DateTime | None = about("It is BLOCKED until then, and so is all below it.")
    started_at: DateTime | None = about("When it was first in progress or in review.")
    finished_at: DateTime | None = about("When it became DONE or CANCELLED; null while it is open.")
    notes: list[Note] = short("What people and reviewers said, until it is DONE.", items=3)
    suggested: bool = about("Whether it is a draft to accept or drop.", reads=("flag",))
    needs_worker: bool = about("Whether it was sent back, and waits for the next worker.")
    worker: str | None = short("Who last claimed it to implement it.")
    past_attempts: list[Attempt] = short("Its last ten attempts, oldest first.", items=3)
    version: int = about("Rises when its own fields change, not its edges or state.")
    created_at: DateTime = about("When it was created.")
    updated_at: DateTime = about("When its own fields last changed.")
    attempts: int = about("Its claims since its spec was last changed without a claim token.")
    out_of_attempts: bool = about(
        "Whether it is still to do, and has been claimed as often as its last claim allowed.",
        reads=("status", "attempts", "max_attempts"),
    )
    stale: bool = about(
        "Whether what it builds on has changed since work on it began.",
        reads=("status", "seen_revision", "disturbed_revision"),
    )

    @resolves(
        list[Criterion],
        "What must be true for it to be done.",
        cost=1,
        items=3,
        reads=("criteria",),
    )
    @staticmethod
    def acceptance_criteria(task: Row) -> object:
        return task.criteria

    @resolves(
        Claim | None,
        "Its claim, live or expired.",
        reads=("claim",),
    )
    @staticmethod
    def claim(task: Row, info: Info) -> object:
        if (claim := task.claim) is None:
            return None
        expired = not task.has_live_claim(info.context.call.database.now())
        return SimpleNamespace(
            kind=claim.kind, worker=claim.worker, expires_at=claim.expires_at, expired=expired
        )

    @resolves(
        _LazyTask | None,
        "The task that it is a part of.",
        cost=1,
        reads=("ref", "parent_number"),
    )
    @staticmethod
    def parent(task: Row, info: Info) -> object:
        return task.parent_ref and load_task(info, task.parent_ref)

    @resolves(
        _LazyTask | None, "The task whose work it undoes.", cost=1, reads=("ref", "reverts_number")
    )
    @staticmethod
    def reverts(task: Row, info: Info) -> object:
        return task.reverts_ref and load_task(info, task.reverts_ref)

    @resolves(
        Page[_LazyTask], "Its direct children, by number.", cost=5, reads=families.PARENT_FIELDS
    )
    @staticmethod
    async def children(
        task: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        fetch = partial(info.context.load, _children, task, page(first, after))
        return await with_texts(info, fetch, "nodes")

    @resolves(
        Progress, "How far along its direct children are.", cost=5, reads=families.PARENT_FIELDS
    )
    @staticmethod
    def child_progress(task: Row, info: Info) -> object:
        return info.context.load(_child_progress, task) if task.child_count else _NO_CHILDREN

    @resolves(
        int,
        "How many tasks would be cancelled with it: its open descendants and their questions.",
        cost=100,
        reads=families.PARENT_FIELDS,
    )
    @staticmethod
    def open_descendants(task: Row, info: Info) -> object:
        return info.context.load(_open_descendants, task.id) if task.child_count else 0

    @resolves(
        Page[_LazyTask],
        "The DONE tasks that depend on it, or on an epic that it is part of, by number.",
        cost=100,
    )
    @staticmethod
    async def built_on_by(
        task: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        fetch = partial(info.context.load_for, walks.built_on_by, task, page(first, after))
        return await with_texts(info, fetch, "nodes")

    @resolves(
        Annotated["Project", strawberry.lazy("piyaz_gql.api.project")],
        "The project that it is in.",
        cost=1,
    )
    @staticmethod
    async def project(task: Row, info: Info) -> object:
        return await still_there(info.context.load(projects.find_projects, task.project_id))

    @resolves(Context, "The briefing on it, within a budget.", cost=100)
    @staticmethod
    async def context(
        task: Row,
        info: Info,
        depth: Annotated[
            ContextDepth, argument(description="Whom to write it for.")
        ] = ContextDepth.WORKING,
        max_bytes: MaxBytes = DEFAULT_BUDGET_BYTES,
        earlier_work: Annotated[
            int,
            number(
                f"How many finished tasks like this one to suggest, from 0 to {EARLIER_WORK}.",
                contexts.check_earlier_work,
            ),
        ] = DEFAULT_EARLIER_WORK,
    ) -> object:
        scope, asked = info.context, ContextAsked(depth, max_bytes, earlier_work)
        if ahead := scope.ahead.take_context(task, asked):
            return ahead
        contexts.check_budget(max_bytes)
        at_most = _DOCUMENT_BYTES_AT_ONCE // max_bytes
        return await still_there(scope.load(_documents, task.id, asked, at_most=at_most))

    @resolves(Page[Edge], "Its direct edges, oldest first.", cost=5)
    @staticmethod
    async def edges(
        task: Row,
        info: Info,
        edge_type: OfType = UNSET,
        direction: Annotated[
            EdgeDirection | None, argument(description="Only edges in this direction.")
        ] = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        asked = (edge_type or None, direction or None, page(first, after))
        return await info.context.load(_edges, task, *asked)

    @resolves(
        Page[_LazyTask],
        "Its effective prerequisites at hop 1 that are not DONE, by number.",
        cost=5,
    )
    @staticmethod
    async def blockers(
        task: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        fetch = partial(info.context.load_for, walks.blockers, task, page(first, after))
        return await with_texts(info, fetch, "nodes")

    @resolves(Page[Reach], "All that it depends on, nearest first.", cost=100)
    @staticmethod
    async def upstream(
        task: Row,
        info: Info,
        max_hops: MaxHops = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        return await _reach(task, info, "upstream", max_hops, page(first, after))

    @resolves(Page[Reach], "All that depends on it, nearest first.", cost=100)
    @staticmethod
    async def downstream(
        task: Row,
        info: Info,
        max_hops: MaxHops = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        return await _reach(task, info, "downstream", max_hops, page(first, after))

    @resolves(Page[Event], "The events of it and its edges, newest first.", cost=5)
    @staticmethod
    async def history(
        task: Row, info: Info, first: First = DEFAULT_PAGE, after: After = UNSET
    ) -> object:
        fetch = partial(info.context.load, history.of_tasks, task, page(first, after))
        return await with_texts(info, fetch, "nodes")

    @resolves(
        Page[Event],
        "The events that alter its AGENT document upstream, in its spec, in its ancestors or in "
        "the rules, oldest first.",
        cost=100,
        reads=(*HANDLE, "seen_revision"),
    )
    @staticmethod
    async def context_changes(
        task: Row,
        info: Info,
        since_revision: SinceRevision = UNSET,
        first: First = DEFAULT_PAGE,
        after: After = UNSET,
    ) -> object:
        asked = (given(since_revision), page(first, after))
        fetch = partial(info.context.load, history.context_changes, task, *asked)
        return await with_texts(info, fetch, "nodes")


def _reach(
    task: records.Task, info: Info, side: Side, max_hops: int | None, asked: Window
) -> Awaitable[object]:
    fetch = partial(info.context.load_for, walks.reach, task, side, given(max_hops), asked)
    return with_texts(info, fetch, "nodes", "task")


async def _documents(call: Call, ids: Sequence[str], asked: ContextAsked) -> list[object]:
    return [found and found[1] for found in await contexts.read_contexts(call, ids, *asked)]


async def _edges(
    call: Call,
    tasks: Sequence[records.Task],
    edge_type: EdgeType | None,
    direction: EdgeDirection | None,
    asked: Window,
) -> Sequence[object]:
    return await edges.edges_of_tasks(call.database, tasks, edge_type, direction, asked)


async def _children(
    call: Call, tasks: Sequence[records.Task], asked: Window, fields: task_lists.Fields
) -> Sequence[object]:
    return await families.children(call.database, tasks, asked, fields)


async def _child_progress(call: Call, tasks: Sequence[records.Task]) -> Sequence[object]:
    return await families.progress(call.database, tasks)


async def _open_descendants(call: Call, ids: Sequence[str]) -> list[int]:
    found = await relatives.families_of(call.database, ids)
    return [len(family.going_with_it()) for family in found]
