"""Format 1 stored a task's claim otherwise, in the database and in exports alike."""

from typing import Any

from piyaz_gql.model.enums import ClaimKind


def upgrade_task(old: dict[str, Any]) -> dict[str, Any]:
    """What to set among the stored properties of such a task. None removes one."""
    worker, expiry = old.get("claim_worker"), old.get("claim_expires_at")
    changes = {"worker": worker, "status_since": old.get("updated_at")}
    if expiry is not None and old.get("claim_token") is not None:
        return changes | {"claim_kind": ClaimKind.IMPLEMENT}
    # An expired claim with no token stood for work that needs a worker.
    if expiry is not None:
        known = None if worker == "unknown" else worker
        changes = {"worker": known, "status_since": expiry, "needs_worker": True}
    return changes | dict.fromkeys(("claim_worker", "claim_token", "claim_expires_at"))
