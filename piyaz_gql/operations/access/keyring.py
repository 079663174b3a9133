"""Tells who a bearer token belongs to, from a copy of the token table that is kept fresh."""

import asyncio
from time import monotonic

from piyaz_gql.database.connection import Database, Runner
from piyaz_gql.database.rows import Columns
from piyaz_gql.database.torn import read_whole
from piyaz_gql.model.access import ANYONE_LOCAL, STANDING_ADMIN, Caller, Token, in_force
from piyaz_gql.model.errors import Unauthenticated
from piyaz_gql.proof import digest_of

_TOKEN = Columns(Token)
_FRESH_SECONDS = 2  # so long may an expiry, or another process's revocation, go unnoticed
_WHERE = "On the server's machine, `piyaz-gql token show` prints the owner's."
_NEEDS_TOKEN = f"This server needs a token, sent as `Authorization: Bearer TOKEN`. {_WHERE}"
_BAD_TOKEN = f"The token is not known here, has run out or has been revoked. {_WHERE}"


def bearer_secret(authorization: str | None) -> str | None:
    scheme, _, secret = (authorization or "").strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


async def stored_tokens(runner: Runner) -> list[Token]:
    """Short-lived ones come and go all night, so a read without the lock can meet half of one."""
    return await read_whole(runner, "list_tokens", lambda rows: list(map(_TOKEN.read_map, rows)))


class Keyring:
    def __init__(self, database: Database, admin_token: str | None, no_auth: bool) -> None:
        self._database = database
        self._standing = {digest_of(admin_token): STANDING_ADMIN} if admin_token else {}
        self._callers: dict[str, Caller] = {}
        self._read_at = float("-inf")
        self._reading = asyncio.Lock()
        self.has_standing_admin = bool(admin_token)
        self.is_open = no_auth and not admin_token

    async def identify(self, secret: str | None) -> Caller:
        await self.refresh(_FRESH_SECONDS)
        if secret is None:
            if not self.is_open:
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

    def in_force(self, tokens: list[Token], now: int) -> list[Token]:
        unstored = [*self._standing.values(), *([ANYONE_LOCAL] if self.is_open else [])]
        return in_force(tokens, now, {caller.token_id for caller in unstored})

    async def refresh(self, unless_within_seconds: float = 0) -> None:
        wanted = monotonic() - unless_within_seconds
        if self._read_at >= wanted:
            return
        async with self._reading:
            if self._read_at >= wanted:
                return
            started = monotonic()
            tokens = await stored_tokens(self._database)
            self.is_open &= not any(token.ends_no_auth for token in tokens)
            self._callers = self._standing | {
                token.digest: token.caller
                for token in self.in_force(tokens, self._database.now())
                if token.purpose != "SIGN_IN_CODE"
            }
            self._read_at = started
