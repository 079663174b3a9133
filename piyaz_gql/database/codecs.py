"""How a field that is no plain value is kept in Neo4j's properties, which hold only those."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from piyaz_gql.database.torn import TornRead, whole
from piyaz_gql.model.enums import ClaimKind, LinkKind
from piyaz_gql.model.records import Attempt, Claim, Criterion, Decision, Link, Note, Rule


class Codec(NamedTuple):
    stored: tuple[str, ...]
    read: Callable[..., Any]  # from the stored values, in that order
    write: Callable[[Any], Sequence[Any]]


def _side_by_side(*lists: list[Any]) -> Any:
    if len(set(map(len, whole(lists)))) > 1:
        raise TornRead
    return zip(*lists, strict=True)


def _parts(*names: str) -> Callable[[Any], Sequence[Any]]:
    return lambda items: [[getattr(item, name) for item in items] for name in names]


def _sparse(items: list[Any], name: str, blank: object = "") -> list[Any] | None:
    """For a part that most items lack. A stored list cannot hold null."""
    values = [getattr(item, name) or blank for item in items]
    return values if any(values) else None


def _read_criteria(ids: Any, texts: Any, checks: Any, reasons: Any) -> Any:
    rows = _side_by_side(ids, texts, checks, reasons or [""] * len(ids or ()))
    return [Criterion(name, text, checked, why or None) for name, text, checked, why in rows]


def _write_criteria(criteria: list[Criterion]) -> Sequence[Any]:
    return [*_parts("id", "text", "checked")(criteria), _sparse(criteria, "unmet_reason")]


def _read_decisions(ids: Any, texts: Any, times: Any, *sparse: Any) -> Any:
    blanks = [""] * len(ids or ())
    rows = _side_by_side(ids, texts, times, *(values or blanks for values in sparse))
    return [
        Decision(name, text, at, old or None, why or None, bool(provisional))
        for name, text, at, old, why, provisional in rows
    ]


def _write_decisions(decisions: list[Decision]) -> Sequence[Any]:
    return [
        *_parts("id", "text", "created_at")(decisions),
        _sparse(decisions, "replaces"),
        _sparse(decisions, "reason"),
        _sparse(decisions, "provisional", False),
    ]


def _read_claim(kind: Any, worker: Any, token: Any, expiry: Any, lease: Any, note: Any) -> Any:
    if expiry is None:
        return None
    whole((kind, worker, token, lease))
    return Claim(ClaimKind(kind), worker, token, expiry, lease, note)


def _write_claim(claim: Claim | None) -> Sequence[Any]:
    return [claim and getattr(claim, name) for name in Claim.__slots__]


def _as_json(name: str, records: Any) -> Codec:
    """For a list that no statement looks into."""
    adapter = TypeAdapter(records)
    return Codec(
        (name,),
        lambda text: adapter.validate_json(text) if text else [],
        lambda items: [adapter.dump_json(items).decode() if items else None],
    )


CODECS = {
    "criteria": Codec(
        ("criterion_ids", "criterion_texts", "criterion_checks", "criterion_unmet_reasons"),
        _read_criteria,
        _write_criteria,
    ),
    "decisions": Codec(
        (
            *("decision_ids", "decision_texts", "decision_times"),
            *("decision_replaces", "decision_reasons", "decision_provisional"),
        ),
        _read_decisions,
        _write_decisions,
    ),
    "links": Codec(
        ("link_kinds", "link_urls"),
        lambda *lists: [Link(LinkKind(kind), url) for kind, url in _side_by_side(*lists)],
        _parts("kind", "url"),
    ),
    "claim": Codec(
        (
            *("claim_kind", "claim_worker", "claim_token", "claim_expires_at"),
            *("lease_seconds", "claim_note"),
        ),
        _read_claim,
        _write_claim,
    ),
    "past_attempts": _as_json("past_attempts", list[Attempt]),
    "notes": _as_json("notes", list[Note]),
    "rules": _as_json("rules", list[Rule]),
}
