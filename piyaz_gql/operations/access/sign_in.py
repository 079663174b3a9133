"""Signs a browser in: a link holds a code, which is traded once for the browser's own token."""

from dataclasses import replace

from piyaz_gql.model.access import Caller
from piyaz_gql.model.errors import Unauthenticated
from piyaz_gql.operations.access.token_table import TokenTable, change_tokens
from piyaz_gql.operations.services import Services
from piyaz_gql.proof import digest_of

_CODE_SECONDS = 15 * 60
_BROWSER_SECONDS = 7 * 86_400
_SPENT = "This link has been used or has run out. `piyaz-gql open` makes a new one."


async def create_code(services: Services, maker: Caller) -> str:
    async def create(table: TokenTable) -> str:
        _, code = await table.add(
            maker.name or "browser",
            maker.role,
            project_ids=None if maker.project_ids is None else sorted(maker.project_ids),
            expires_at=table.after(_CODE_SECONDS),
            maker_id=maker.token_id,
            purpose="SIGN_IN_CODE",
        )
        return code

    return await change_tokens(services, create)


async def trade_code(services: Services, code: str) -> str:
    """The token has its maker's name and rights."""
    digest = digest_of(code)

    async def trade(table: TokenTable) -> str:
        codes = {it.digest: it for it in table.in_force if it.purpose == "SIGN_IN_CODE"}
        if (found := codes.get(digest)) is None:
            raise Unauthenticated(_SPENT)
        await table.save(replace(found, revoked_at=table.now))
        _, secret = await table.add(
            found.name,
            found.role,
            project_ids=found.project_ids,
            expires_at=table.after(_BROWSER_SECONDS),
            maker_id=found.maker_id,
            purpose="BROWSER",
        )
        return secret

    return await change_tokens(services, trade)
