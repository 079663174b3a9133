"""The closed vocabularies. A member's value is its name, which is how it is stored."""

from enum import StrEnum, auto


class _Named(StrEnum):
    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name


class ProjectStatus(_Named):
    BRAINSTORMING = auto()
    DECOMPOSING = auto()
    ACTIVE = auto()
    ARCHIVED = auto()


class TaskStatus(_Named):
    DRAFT = auto()
    PLANNED = auto()
    IN_PROGRESS = auto()
    IN_REVIEW = auto()
    DONE = auto()
    CANCELLED = auto()


class TaskState(_Named):
    DRAFT = auto()
    PLANNABLE = auto()
    BLOCKED = auto()
    READY = auto()
    WAITING = auto()
    IN_PROGRESS = auto()
    IN_REVIEW = auto()
    DONE = auto()
    CANCELLED = auto()


class TaskKind(_Named):
    WORK = auto()
    QUESTION = auto()


class ClaimKind(_Named):
    IMPLEMENT = auto()
    REVIEW = auto()


class Verdict(_Named):
    APPROVE = auto()
    REQUEST_CHANGES = auto()


class AttemptOutcome(_Named):
    SUBMITTED = auto()
    SENT_BACK = auto()
    RELEASED = auto()
    ASKED = auto()
    LEASE_EXPIRED = auto()
    OVERRIDDEN = auto()


class AttentionReason(_Named):
    QUESTION = auto()
    REVIEW = auto()
    OUT_OF_ATTEMPTS = auto()
    LEASE_EXPIRED = auto()
    UNCLAIMED = auto()
    STALE = auto()
    QUESTION_CANCELLED = auto()
    BUILT_ON_REVERTED = auto()
    OUTDATED = auto()
    SUGGESTED = auto()


class NoteKind(_Named):
    REJECTION = auto()
    RETRY = auto()
    REDO = auto()
    REVERT = auto()
    MESSAGE = auto()


class Priority(_Named):
    URGENT = auto()
    CORE = auto()
    NORMAL = auto()
    BACKLOG = auto()


class TaskOrder(_Named):
    NUMBER = auto()
    PRIORITY = auto()
    UPDATED = auto()
    FINISHED = auto()


class PathMeasure(_Named):
    TASKS = auto()
    PRIORITY = auto()
    ESTIMATE = auto()


class LinkKind(_Named):
    PULL_REQUEST = auto()
    ISSUE = auto()
    COMMIT = auto()
    OTHER = auto()


class EdgeType(_Named):
    DEPENDS_ON = auto()
    RELATES_TO = auto()


class EdgeDirection(_Named):
    OUTGOING = auto()
    INCOMING = auto()


class ContextDepth(_Named):
    SUMMARY = auto()
    WORKING = auto()
    AGENT = auto()
    PLANNING = auto()
    REVIEW = auto()


class SectionKind(_Named):
    HEADER = auto()
    HANDOVER = auto()
    PROJECT = auto()
    DESCRIPTION = auto()
    COUNTS = auto()
    PLAN = auto()
    BLOCKED = auto()
    PREREQUISITES = auto()
    ABANDONED = auto()
    DECISIONS = auto()
    LINKS = auto()
    EXECUTION_RECORD = auto()
    CRITERIA = auto()
    EDGES = auto()
    DOWNSTREAM = auto()
    REVIEW_LENSES = auto()
    PARENTS = auto()
    RULES = auto()
    EARLIER_WORK = auto()
    NEARBY = auto()
    CHANGES = auto()


class EventType(_Named):
    PROJECT_CREATED = auto()
    PROJECT_UPDATED = auto()
    PROJECT_IMPORTED = auto()
    TASK_CREATED = auto()
    TASK_UPDATED = auto()
    TASK_DELETED = auto()
    EDGE_CREATED = auto()
    EDGE_UPDATED = auto()
    EDGE_REMOVED = auto()
    CLAIM_ACQUIRED = auto()
    CLAIM_ENDED = auto()
    PROJECT_REDACTED = auto()


class ErrorCode(_Named):
    NOT_FOUND = auto()
    INVALID_INPUT = auto()
    LIMIT_EXCEEDED = auto()
    IDENTIFIER_TAKEN = auto()
    EXTERNAL_ID_TAKEN = auto()
    PROJECT_ARCHIVED = auto()
    SELF_EDGE = auto()
    DUPLICATE_EDGE = auto()
    CYCLE = auto()
    CROSS_PROJECT_EDGE = auto()
    PLACEHOLDER_NOTE = auto()
    VERSION_CONFLICT = auto()
    IDEMPOTENCY_KEY_REUSED = auto()
    TASK_NOT_READY = auto()
    TASK_CLAIMED = auto()
    CLAIM_LOST = auto()
    FORBIDDEN = auto()
    REVIEW_REQUIRED = auto()
    STALE_CONTEXT = auto()


class HintCode(_Named):
    NO_EXECUTION_RECORD = auto()
    UNCHECKED_CRITERIA = auto()
    UNFINISHED_PREREQUISITES = auto()
    DEPENDENTS_AFFECTED = auto()
    STALE_CONTEXT = auto()
    FILES_BUSY = auto()
    ALL_FINISHED = auto()
    NOTHING_READY = auto()
    PROJECT_NOT_ACTIVE = auto()
    OPEN_CHILDREN = auto()
    NOTHING_CHANGED = auto()
    RECORD_ERASED = auto()
    NEEDS_PERSON = auto()
    CODE_STAYS = auto()
    BUILT_ON = auto()


class Role(_Named):
    READ = auto()
    WRITE = auto()
    ADMIN = auto()


UNSTARTED = frozenset({TaskStatus.DRAFT, TaskStatus.PLANNED})
STARTED = frozenset({TaskStatus.IN_PROGRESS, TaskStatus.IN_REVIEW, TaskStatus.DONE})
UNDER_WAY = frozenset({TaskStatus.IN_PROGRESS, TaskStatus.IN_REVIEW})
HANDED_IN = frozenset({TaskStatus.IN_REVIEW, TaskStatus.DONE})
PARKING = frozenset({TaskStatus.DRAFT, TaskStatus.CANCELLED})  # of an ancestor
FINISHED = frozenset({TaskStatus.DONE, TaskStatus.CANCELLED})
