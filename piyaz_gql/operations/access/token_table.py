"""The one way that tokens are changed: under the store's lock, with all of them in hand."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from piyaz_gql.database.connection import Transaction
from piyaz_gql.database.rows import properties_of
from piyaz_gql.model.access import Token
from piyaz_gql.model.enums import Role
from piyaz_gql.model.names import new_id
from piyaz_gql.operations.access.keyring import stored_tokens
from piyaz_gql.operations.services import Services
from piyaz_gql.proof import digest_of

Result = TypeVar("Result")


@dataclass
class TokenTable:
    tx: Transaction
    now: int
    in_force: list[Token]

    def named(self, name: str) -> Token | None:
        return next((it for it in self.in_force if it.is_listed and it.name == name), None)

    def after(self, seconds: int) -> int:
        return self.now + 1000 * seconds

    async def save(self, token: Token) -> None:
        await self.tx.run("save_token", token=properties_of(token))

    async def add(self, name: str, role: Role, **fields: Any) -> tuple[Token, str]:
        """The new token and its secret."""
        secret = "pgq_" + secrets.token_urlsafe(32)
        token = Token(new_id(), digest_of(secret), name, role, self.now, **fields)
        await self.save(token)
        return token, secret


async def change_tokens(
    services: Services, change: Callable[[TokenTable], Awaitable[Result]]
) -> Result:
    async def work(tx: Transaction) -> Result:
        *_, now = await tx.run("lock_store")
        await tx.run("delete_ended_tokens", now=now)
        return await change(
            TokenTable(tx, now, services.keyring.in_force(await stored_tokens(tx), now))
        )

    result = await services.database.transact(work)
    await services.keyring.refresh()
    return result
