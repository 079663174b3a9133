"""Idempotency keys: a keyed write leaves a receipt, from which a repeat is answered."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, TypeVar

import orjson

from piyaz_gql.database.connection import Runner
from piyaz_gql.database.rows import PROJECT, WHOLE_TASK, Columns, field_names, read_edge
from piyaz_gql.model import limits
from piyaz_gql.model.access import Caller
from piyaz_gql.model.enums import ErrorCode, HintCode
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.records import Edge, Hint
from piyaz_gql.model.results import Result

Answer = TypeVar("Answer", bound=Result)

# A result's records are kept by id, and read again for a repeat.
_BY_ID: dict[str, tuple[str, Columns[Any]]] = {
    "project": ("find_projects", PROJECT),
    "task": ("find_tasks", WHOLE_TASK),
    "question": ("find_tasks", WHOLE_TASK),
}
_NOT_KEPT = ("user_errors", "now_ready", "now_ready_in_brief")


@dataclass(frozen=True)
class Receipt:
    key: str
    fingerprint: str

    @classmethod
    def of(cls, caller: Caller, mutation: str, request: Mapping[str, Any]) -> "Receipt | None":
        if (key := request.get("idempotency_key")) is None:
            return None
        return cls(_digest([caller.token_id, mutation, key]), _digest(request))

    def stored(self, scope: str, result: Result, now: int, revision: int) -> dict[str, Any]:
        """It holds only while the project has that revision, of that time: a restore may not."""
        answer = {}
        for name, value in vars(result).items():
            if name in _BY_ID:
                answer[f"{name}_id"] = value and value.id
            elif name not in _NOT_KEPT:
                answer[name] = value
        return {
            "key": self.key,
            "scope": scope,
            "fingerprint": self.fingerprint,
            "answer": orjson.dumps(answer).decode(),
            "revision": revision,
            "at": now,
            "expires_at": now + limits.IDEMPOTENCY_SECONDS * 1000,
        }

    async def replay(self, tx: Runner, kind: type[Answer], stored: Mapping[str, Any]) -> Answer:
        """The same ids and claim token, with what they name as it is now."""
        if stored["fingerprint"] != self.fingerprint:
            message = "This idempotencyKey was already used with other input; make a new one."
            raise refusal(ErrorCode.IDEMPOTENCY_KEY_REUSED, message, ["idempotency_key"])
        answer = {"now_ready": stored.get("now_ready", [])} | orjson.loads(stored["answer"])
        answer["hints"] = [Hint(**h | {"code": HintCode(h["code"])}) for h in answer["hints"]]
        for name, (statement, wanted) in _BY_ID.items():
            if name in field_names(kind) and (key := answer.get(f"{name}_id")):
                (rows,) = await tx.run(statement, keys=[key], fields=wanted.stored)
                answer[name] = wanted.read(rows[0][1]) if rows else None
        if answer.get("edge"):
            edge = [answer["edge"].get(name) for name in field_names(Edge)]
            # A removal answers with the edge as it was.
            row = (edge,) if answer["deleted"] else await tx.run("find_edge", id=edge[0])
            answer["edge"] = read_edge(row[0]) if row else None
        return kind(**{name: answer[name] for name in field_names(kind) if name in answer})


def _digest(value: object) -> str:
    return sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()
