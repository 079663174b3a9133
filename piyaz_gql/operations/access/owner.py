"""The owner's token: made by a start that finds no admin, and kept in a private file."""

from pathlib import Path

from piyaz_gql.folders import write_private
from piyaz_gql.model.enums import Role
from piyaz_gql.model.errors import StartupError
from piyaz_gql.operations.access.token_table import TokenTable, change_tokens
from piyaz_gql.operations.services import Services


async def owner_secret(services: Services, folder: Path) -> str | None:
    """None if this user has none. Files are named for their tokens, so databases share a folder."""
    keyring = services.keyring

    async def find_or_make(table: TokenTable) -> str | None:
        admins = [token for token in table.in_force if token.is_lasting_admin]
        for token in admins:
            if (folder / token.id).is_file():
                return (folder / token.id).read_text().strip()
        if admins or keyring.has_standing_admin or keyring.is_open:
            return None
        name = f"owner-{table.now}" if table.named("owner") else "owner"
        token, secret = await table.add(name, Role.ADMIN, purpose="OWNER")
        try:
            write_private(folder / token.id, f"{secret}\n")  # before the commit, so never lost
        except OSError as error:
            raise StartupError(f"Cannot write to {folder}: {error.strerror}.") from None
        return secret

    await keyring.refresh()
    return await change_tokens(services, find_or_make)
