"""Idempotency keys: a keyed write leaves a receipt, from which a repeat is answered."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from hashlib import sha256
from typing import Any

import orjson

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import PROJECT_FIELDS, WHOLE_TASK
from piyaz_gql.model import limits
from piyaz_gql.model.access import Caller
from piyaz_gql.model.enums import ErrorCode
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.outcomes import Outcome
from piyaz_gql.model.records import Edge, Hint, Project

_KEPT_AS_THEY_WERE = ("claim_token", "created", "now_ready", "deleted", "task_count", "edge_count")


@dataclass(frozen=True)
class Receipt:
    key: str
    fingerprint: str

    @classmethod
    def of(cls, caller: Caller, mutation: str, request: Mapping[str, Any]) -> "Receipt | None":
        if (key := request.get("idempotency_key")) is None:
            return None
        return cls(_digest([caller.token_id, mutation, key]), _digest(request))

    async def spend(self, tx: Runner, scope: str, outcome: Outcome, now: int) -> None:
        answer = {name: getattr(outcome, name) for name in _KEPT_AS_THEY_WERE} | {
            "project_id": outcome.project and outcome.project.id,
            "task_id": outcome.task and outcome.task.id,
            "edge": outcome.edge and astuple(outcome.edge),
            "hints": [astuple(hint) for hint in outcome.hints],
        }
        receipt = {
            "key": self.key,
            "scope": scope,
            "fingerprint": self.fingerprint,
            "answer": orjson.dumps(answer).decode(),
            "expires_at": now + limits.IDEMPOTENCY_SECONDS * 1000,
        }
        await tx.run("create_receipt", receipt=receipt)

    async def replay(self, tx: Runner, fingerprint: str, stored: str) -> Outcome:
        """The same ids and claim token, with what they name as it is now."""
        if fingerprint != self.fingerprint:
            message = "This idempotencyKey was already used with other input; make a new one."
            raise refusal(ErrorCode.IDEMPOTENCY_KEY_REUSED, message, ["idempotency_key"])
        answer = orjson.loads(stored)
        outcome = Outcome(**{name: answer[name] for name in _KEPT_AS_THEY_WERE})
        outcome.hints = [Hint(*hint) for hint in answer["hints"]]
        if project_id := answer["project_id"]:
            (rows,) = await tx.run("find_projects", keys=[project_id], fields=PROJECT_FIELDS)
            outcome.project = Project(*rows[0][1]) if rows else None
        if task_id := answer["task_id"]:
            (rows,) = await tx.run("find_tasks", keys=[task_id], fields=WHOLE_TASK.stored)
            outcome.task = WHOLE_TASK.read(rows[0][1]) if rows else None
        if edge := answer["edge"]:
            # A removal answers with the edge as it was.
            row = (edge,) if outcome.deleted else await tx.run("find_edge", id=edge[0])
            outcome.edge = Edge(*row[0]) if row else None
        return outcome


def _digest(value: object) -> str:
    return sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()
