"""The types that are plain values: they need nothing more from the database."""

import strawberry

from piyaz_gql.api.common import DateTime, about, long, short
from piyaz_gql.model.enums import (
    AttemptOutcome,
    ClaimKind,
    ContextDepth,
    EdgeType,
    ErrorCode,
    EventType,
    HintCode,
    LinkKind,
    NoteKind,
    Role,
    SectionKind,
)


@strawberry.type(description="Something that must be true for a task to be done.")
class Criterion:
    id: strawberry.ID = about("A short id, such as c1, that is never reused in its task.")
    text: str = short("What must be true.")
    checked: bool = about("Whether the implementer says that it is.")
    unmet_reason: str | None = short("Why it is not met. Checking or rewording it clears this.")


@strawberry.type(description="A choice made in a task. Its dependents get it as a constraint.")
class Decision:
    id: strawberry.ID = about("A short id, such as d1, that is never reused in its task.")
    text: str = short("What was decided, and why.")
    created_at: DateTime = about("When it was recorded.")
    replaces: str | None = short("The text of the decision that it superseded.")
    reason: str | None = short("Why that one no longer holds.")
    provisional: bool = about("Whether a worker made it, on work that is not DONE yet.")


@strawberry.type(description="What a person or a reviewer said to whoever works on a task.")
class Note:
    kind: NoteKind = about("Why it was left.")
    text: str = short("What was said.")
    at: DateTime = about("When.")


@strawberry.type(description="What agents must follow: in every task, or in those that it picks.")
class Rule:
    id: strawberry.ID = about("A short id, such as r1, that is never reused in its project.")
    text: str = short("The rule.")
    paths: list[str] = short("It applies to tasks whose files overlap these, or that name none.")
    tags: list[str] = short("It applies to tasks with one of these, and to all below them.")
    created_at: DateTime = about("When it was added.")


@strawberry.type(description="A try at a task that has ended.")
class Attempt:
    worker: str | None = short("Whose it was, if that is known.")
    outcome: AttemptOutcome = about("How it ended.")
    note: str | None = short("The handover note or the reviewer's note that ended it.")
    ended_at: DateTime = about("When it ended.")


@strawberry.type(description="A web page that belongs with a task.")
class Link:
    kind: LinkKind = about("What it points at.")
    url: str = short("An http or https URL.")


@strawberry.type(description="A worker's hold on a task.")
class Claim:
    kind: ClaimKind = about("Whether it is to implement the task or to review it.")
    worker: str = short("Who holds it, or held it last.")
    expires_at: DateTime = about("When the lease runs out.")
    expired: bool = about("Whether it has, so that another worker may take the task over.")


@strawberry.type(description="One section of a context.")
class Section:
    kind: SectionKind = about("Which section it is.")
    markdown: str = about(
        "Its text. The sections, joined with nothing between, are the document.",
        cost=1,
        is_document=True,
    )


@strawberry.type(description="Something that was cut or dropped to keep within the budget.")
class Omission:
    section: SectionKind = about("Where it would have stood.")
    task_ref: str | None = short("The task to read for the rest; null for the project's own text.")
    what: str = short("Which text or list it was.")
    count: int = about("How many entries were dropped; 1 for a cut text.")


@strawberry.type(description="A briefing on a task for a reader who knows nothing else.")
class Context:
    depth: ContextDepth = about("Whom it is written for.")
    markdown: str = about(
        "The document. The same graph always gives the same bytes.", cost=1, is_document=True
    )
    sections: list[Section] = short("The same document in parts, in order.")
    omissions: list[Omission] = short("What the budget left out; empty if the document is whole.")
    revision: int = about("The project revision that this document reflects at least.")


@strawberry.type(description="One change to a project.")
class Event:
    revision: int = about("Its place in the project's history: 1, 2, 3, without gaps.")
    at: DateTime = about("When it happened.")
    actor: str | None = short("The name of the access token that made it.")
    worker: str | None = short("The claim's worker, if the write made a claim or had its token.")
    type: EventType = about("What kind of change it was.")
    task_ref: str | None = short("The task that changed. For an edge, its source.")
    target_task_ref: str | None = short("For an edge, its target.")
    edge_id: strawberry.ID | None = about("For an edge, its id.")
    edge_type: EdgeType | None = about("For an edge, its type after the change.")
    summary: str = short("The change in a few words.")
    field: str | None = short("The input's name for what changed, such as status or addTags.")
    before: str | None = long("The old value; for a removal, the item.", cost=5)
    after: str | None = long("The new value; for an addition or an append, what was added.", cost=5)


@strawberry.type(
    description="How many tasks of a project, or children of a task, are in which state."
)
class Progress:
    total: int = about("All tasks, cancelled ones included.")
    done: int = about("Tasks that are DONE.")
    cancelled: int = about("Tasks that are CANCELLED.")
    in_progress: int = about("Tasks that are IN_PROGRESS.")
    in_review: int = about("Tasks that are IN_REVIEW.")
    ready: int = about("Tasks that are READY.")
    blocked: int = about("Tasks that are BLOCKED.")
    waiting: int = about("Questions that are WAITING.")
    percent: int = about("Done, out of all that are not cancelled, rounded down.")


@strawberry.type(description="Why a mutation wrote nothing.")
class UserError:
    code: ErrorCode = about("The cause, for programs.")
    message: str = short("The cause and what to do about it, for people and agents.")
    field: list[str] | None = short("Where in the input, as in [tasks, 3, task, title].")
    cycle: list[str] | None = short(
        "For CYCLE: the ring, from the refused edge's source back to it, by ref "
        "(by key for tasks of a refused plan)."
    )


@strawberry.type(description="Advice that comes with a result. A hint never refuses.")
class Hint:
    code: HintCode = about("What it is about.")
    message: str = short("The advice.")
    task_refs: list[str] = short("The tasks that it is about, at most 250.")


@strawberry.type(description="The caller of a request.")
class Viewer:
    name: str | None = short("Its access token's name; null for a caller without one.")
    role: Role = about("What it may do.")
