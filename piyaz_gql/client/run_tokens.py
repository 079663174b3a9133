"""A token for an agent, which can only read, and ends with its run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from piyaz_gql.client.failures import Failure
from piyaz_gql.client.requests import Client

_LIFE_SECONDS = 300  # so long it outlives a killed maker, or lasts while the server is away
_RENEW_EVERY_SECONDS = 30


@contextmanager
def read_only_token(client: Client, project_id: str) -> Iterator[str | None]:
    """Gives its secret, or None if the client gets in without a token."""
    if client.token is None:
        yield None
        return
    client.query("{ __typename }")  # waits for the server, as creating a token does not
    name, ended = f"run-{os.urandom(6).hex()}", Event()
    life = {"name": name, "expiresInSeconds": _LIFE_SECONDS}
    made = client.mutate("tokenCreate", "secret", role="READ", projectIds=[project_id], **life)

    def keep_renewing() -> None:
        while not ended.wait(_RENEW_EVERY_SECONDS):
            with suppress(Failure):
                client.mutate("tokenRenew", **life)

    Thread(target=keep_renewing, daemon=True).start()
    try:
        yield made["secret"]
    finally:
        ended.set()
        with suppress(Failure):  # then it runs out
            client.mutate("tokenRevoke", name=name)
