"""Tells who a bearer token belongs to, from a copy of the token table that is kept fresh."""

import asyncio
from hashlib import sha256
from time import monotonic

from piyaz_gql.database.connection import Database
from piyaz_gql.model.access import ANYONE_LOCAL, Caller, Token
from piyaz_gql.model.enums import Role
from piyaz_gql.model.errors import Unauthenticated

_FRESH_SECONDS = 2  # so long may another process's revocation go unnoticed
_STANDING_ADMIN = Caller("standing-admin", "admin", Role.ADMIN)
_NEEDS_TOKEN = "This server needs a token: send it as `Authorization: Bearer TOKEN`."
_BAD_TOKEN = "The token is not known here, or has been revoked."


def bearer_secret(authorization: str | None) -> str | None:
    scheme, _, secret = (authorization or "").strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def digest_of(secret: str) -> str:
    """A plain hash is enough: the secrets are long and random."""
    return sha256(secret.encode()).hexdigest()


class Keyring:
    def __init__(self, database: Database, admin_token: str | None, may_be_open: bool) -> None:
        self._database = database
        self._standing = {digest_of(admin_token): _STANDING_ADMIN} if admin_token else {}
        self._may_be_open = may_be_open
        self._callers: dict[str, Caller] = {}
        self._read_at = float("-inf")
        self._reading = asyncio.Lock()
        self.has_tokens = bool(admin_token)

    async def identify(self, secret: str | None) -> Caller:
        await self.refresh(_FRESH_SECONDS)
        if secret is None:
            if self.has_tokens or not self._may_be_open:
                raise Unauthenticated(_NEEDS_TOKEN)
            return ANYONE_LOCAL
        digest = digest_of(secret)
        if digest not in self._callers:
            await self.refresh()  # another process may have just made it
        if digest not in self._callers:
            raise Unauthenticated(_BAD_TOKEN)
        return self._callers[digest]

    async def confirm(self, caller: Caller) -> None:
        """For what outlasts a request: a subscription, or a claim that waits."""
        await self.refresh(_FRESH_SECONDS)
        if caller is ANYONE_LOCAL:
            await self.identify(None)
        elif caller not in self._callers.values():
            raise Unauthenticated(_BAD_TOKEN)

    async def refresh(self, unless_within_seconds: float = 0) -> None:
        wanted = monotonic() - unless_within_seconds
        if self._read_at >= wanted:
            return
        async with self._reading:
            if self._read_at >= wanted:
                return
            started = monotonic()
            (rows,) = await self._database.run("list_tokens")
            tokens = [Token(**row) for row in rows]
            live = {token.digest: _caller(token) for token in tokens if not token.revoked_at}
            self._callers = live | self._standing
            self.has_tokens = bool(tokens or self._standing)
            self._read_at = started


def _caller(token: Token) -> Caller:
    projects = None if token.project_ids is None else frozenset(token.project_ids)
    return Caller(token.id, token.name, token.role, projects)
