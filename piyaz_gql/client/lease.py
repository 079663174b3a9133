"""Keeps a claim alive while its worker is busy."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Self

from piyaz_gql.client.failures import Failure, Refused
from piyaz_gql.client.requests import Client

_ENDS_A_CLAIM = {"CLAIM_LOST", "NOT_FOUND", "PROJECT_ARCHIVED", "UNAUTHENTICATED", "FORBIDDEN"}


class Lease:
    """Renews a claim every few seconds, from a thread, for the length of a `with` block.

    Leave the block before the write that ends the claim, or that would count as losing it.
    `on_lost` is called once at most, from whichever thread found out.
    """

    def __init__(
        self,
        client: Client,
        task: str,
        claim_token: str,
        every: float,
        on_lost: Callable[[], object] = lambda: None,
    ) -> None:
        self.held = {"taskId": task, "claimToken": claim_token}  # the input of a write under it
        self.lost: Refused | None = None
        self.stale = False  # as of the last renewal
        self._client, self._every, self._on_lost = client, every, on_lost
        self._ended = Event()

    def __enter__(self) -> Self:
        Thread(target=self._keep_renewing, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended.set()

    def renew(self) -> None:
        """Brings `lost` and `stale` up to date now."""
        try:
            renewal = self._client.mutate("claimRenew", "task { stale }", **self.held)
        except Refused as refusal:
            if refusal.code not in _ENDS_A_CLAIM:
                raise
            was_held, self.lost = self.lost is None, refusal
            if was_held and not self._ended.is_set():
                self._on_lost()
        else:
            self.stale = renewal["task"]["stale"]

    def _keep_renewing(self) -> None:
        while not self.lost and not self._ended.wait(self._every):
            # A lease that ran out meanwhile is still ours unless another worker took the task.
            with suppress(Failure):
                self.renew()
