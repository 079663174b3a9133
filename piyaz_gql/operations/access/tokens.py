"""Creating, listing, renewing and revoking access tokens."""

from piyaz_gql.model.access import (
    SHORT_LIFE_SECONDS,
    Caller,
    Token,
    TokenCreate,
    TokenRenew,
    TokenRevoke,
)
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import ErrorCode, Role
from piyaz_gql.model.errors import not_found, quoted, refusal
from piyaz_gql.model.results import TokenResult
from piyaz_gql.operations.access.keyring import stored_tokens
from piyaz_gql.operations.access.token_table import TokenTable, change_tokens
from piyaz_gql.operations.projects.projects import find_projects
from piyaz_gql.operations.services import Call


async def list_tokens(call: Call) -> list[Token]:
    call.caller.require_everywhere(Role.ADMIN)
    tokens = call.services.keyring.in_force(await stored_tokens(call.database), call.database.now())
    return sorted((token for token in tokens if token.is_listed), key=lambda token: token.name)


async def create_token(call: Call, request: TokenCreate) -> TokenResult:
    name, role, seconds = request["name"], request["role"], request.get("expires_in_seconds")
    keys = request.get("project_ids")
    is_short_lived = role == Role.READ and seconds is not None and seconds <= SHORT_LIFE_SECONDS
    needed = Role.WRITE if is_short_lived else Role.ADMIN
    if is_short_lived and keys is not None:
        call.caller.require(needed)
    else:
        call.caller.require_everywhere(needed)
    check(TokenCreate, request)
    seen = {}
    for key, project in zip(keys or (), await find_projects(call, keys or []), strict=True):
        if project is None:
            raise not_found("project", key, ["project_ids"])
        seen[project.id] = project.identifier

    async def create(table: TokenTable) -> TokenResult:
        if table.named(name):
            message = f"A token named {quoted(name)} exists; revoke it, or choose another name."
            raise refusal(ErrorCode.INVALID_INPUT, message, ["name"])
        token, secret = await table.add(
            name,
            role,
            project_ids=None if keys is None else list(seen),
            projects=None if keys is None else list(seen.values()),
            expires_at=seconds and table.after(seconds),
            maker_id=call.caller.token_id if is_short_lived else None,
        )
        return TokenResult(token=token, secret=secret)

    return await change_tokens(call.services, create)


async def renew_token(call: Call, request: TokenRenew) -> TokenResult:
    call.caller.require(Role.WRITE)
    check(TokenRenew, request)

    async def renew(table: TokenTable) -> TokenResult:
        token = _managed_by(call.caller, table, request["name"])
        if token.maker_id is None:
            message = f"{quoted(token.name)} is not a short-lived token, so it cannot be renewed."
            raise refusal(ErrorCode.INVALID_INPUT, message, ["name"])
        token.expires_at = table.after(request["expires_in_seconds"])
        await table.save(token)
        return TokenResult(token=token)

    return await change_tokens(call.services, renew)


async def revoke_token(call: Call, request: TokenRevoke) -> TokenResult:
    call.caller.require(Role.WRITE)

    async def revoke(table: TokenTable) -> TokenResult:
        token = _managed_by(call.caller, table, request["name"])
        admins = [other for other in table.in_force if other.is_lasting_admin]
        if admins == [token] and not call.services.keyring.has_standing_admin:
            message = f"{quoted(token.name)} is the last admin token; create another one first."
            raise refusal(ErrorCode.INVALID_INPUT, message, ["name"])
        token.revoked_at = table.now
        await table.save(token)
        return TokenResult(token=token)

    return await change_tokens(call.services, revoke)


def _managed_by(caller: Caller, table: TokenTable, name: str) -> Token:
    token = table.named(name)
    if token is None or token.maker_id != caller.token_id:
        caller.require_everywhere(Role.ADMIN)
    if token is None:
        raise not_found("token named", name, ["name"])
    return token
