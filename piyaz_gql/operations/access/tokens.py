"""Creating, listing and revoking access tokens."""

import secrets

from piyaz_gql.database.connection import Runner, Transaction
from piyaz_gql.database.rows import properties_of
from piyaz_gql.model.access import Token
from piyaz_gql.model.checks import check
from piyaz_gql.model.enums import ErrorCode, Role
from piyaz_gql.model.errors import not_found, quoted, refusal
from piyaz_gql.model.inputs import TokenCreate, TokenRevoke
from piyaz_gql.model.names import new_id
from piyaz_gql.model.results import TokenResult
from piyaz_gql.operations.access.keyring import digest_of
from piyaz_gql.operations.projects.projects import find_projects
from piyaz_gql.operations.services import Call


async def list_tokens(call: Call) -> list[Token]:
    call.caller.require_everywhere(Role.ADMIN)
    return await _live_tokens(call.database)


async def create_token(call: Call, request: TokenCreate) -> TokenResult:
    call.caller.require_everywhere(Role.ADMIN)
    check(TokenCreate, request)
    name, role, project_ids = request["name"], request["role"], request.get("project_ids")
    secret = "pgq_" + secrets.token_urlsafe(32)
    token = Token(new_id(), digest_of(secret), name, role, 0)
    if project_ids is not None:
        token.project_ids, token.projects = [], []
        for key, project in zip(project_ids, await find_projects(call, project_ids), strict=True):
            if project is None:
                raise not_found("project", key, ["project_ids"])
            token.project_ids.append(project.id)
            token.projects.append(project.identifier)

    async def work(tx: Transaction) -> None:
        *_, token.created_at = await tx.run("lock_store")
        if any(other.name == name for other in await _live_tokens(tx)):
            message = f"A token named {quoted(name)} exists; revoke it, or choose another name."
            raise refusal(ErrorCode.INVALID_INPUT, message, ["name"])
        await tx.run("save_token", token=properties_of(token))

    await call.database.transact(work)
    await call.services.keyring.refresh()
    return TokenResult(token=token, secret=secret)


async def revoke_token(call: Call, request: TokenRevoke) -> TokenResult:
    call.caller.require_everywhere(Role.ADMIN)
    name = request["name"]

    async def work(tx: Transaction) -> Token:
        *_, now = await tx.run("lock_store")
        token = next((token for token in await _live_tokens(tx) if token.name == name), None)
        if token is None:
            raise not_found("token named", name, ["name"])
        token.revoked_at = now
        await tx.run("save_token", token=properties_of(token))
        return token

    token = await call.database.transact(work)
    await call.services.keyring.refresh()
    return TokenResult(token=token)


async def _live_tokens(runner: Runner) -> list[Token]:
    (rows,) = await runner.run("list_tokens")
    return [Token(**row) for row in rows if "revoked_at" not in row]
