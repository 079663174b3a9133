"""What is done to the database before the first request: migrating, checking and warming up."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError
from tenacity import (
    retry,
    retry_if_exception_type,
    stop_after_attempt,
    stop_after_delay,
    wait_fixed,
)

from piyaz_gql.api.schema import schema
from piyaz_gql.database.backfill import upgrade_projects, upgrade_tasks
from piyaz_gql.database.connection import Database, DatabaseAway
from piyaz_gql.database.migrations import Backfills, migrate, plan_ahead
from piyaz_gql.database.statements import statement_names
from piyaz_gql.model.access import ANYONE_LOCAL, STANDING_ADMIN
from piyaz_gql.model.errors import ExpectedError, StartupError, Unavailable, quoted
from piyaz_gql.operations.access.keyring import Keyring
from piyaz_gql.operations.access.owner import owner_secret
from piyaz_gql.operations.access.sign_in import create_code
from piyaz_gql.operations.projects.example import load_example
from piyaz_gql.operations.services import Call, Services
from piyaz_gql.operations.transfer.first_imports import upgrade_every_project
from piyaz_gql.settings import Settings

Result = TypeVar("Result")

OLDEST_NEO4J = (5, 26)

_BACKFILLS: Backfills = {2: [upgrade_tasks], 3: [upgrade_projects, upgrade_every_project]}
_IF_UNAVAILABLE = retry_if_exception_type(Unavailable)
_NO_SUCH_DATABASE = "Neo.ClientError.Database.DatabaseNotFound"
_NEEDED_FIRST = ("read_neighbourhood",)
_NEEDED_SOON = (
    *("find_projects", "search_tasks", "lock_for_copy", "read_finished_tasks", "find_tasks"),
    *("list_queue", "lock_project", "save_changes", "lock_for_work", "lock_for_edge"),
)
# Without earlier work, for which a large project's finished tasks would have to be read first.
_CONTEXT = """query($id: ID!) {
  task(id: $id) { context(depth: AGENT, earlierWork: 0) { markdown } } }"""
_REHEARSALS = 3
_HEAD_START_SECONDS = 0.5  # for callers that were waiting: planning takes a core


@dataclass
class Entry:
    """How whoever started the server gets in."""

    is_open: bool
    owner_token: str | None
    sign_in_codes: list[str]  # one for each of the two pages, or none


def open_services(settings: Settings) -> Services:
    password = settings.neo4j_password.get_secret_value()
    try:
        database = Database(
            settings.neo4j_uri or "", settings.neo4j_username, password, settings.neo4j_database
        )
    except (ConfigurationError, ValueError):
        raise StartupError("NEO4J_URI must look like bolt://host:7687 or neo4j://host.") from None
    admin_token = settings.admin_token and settings.admin_token.get_secret_value()
    return Services(database, Keyring(database, admin_token or None, settings.no_auth))


async def prepare(settings: Settings, token_folder: Path, with_example: bool) -> Entry:
    """Once for a server, however many workers it has."""
    services = open_services(settings)
    try:
        await _wait_until_usable(services.database, settings.neo4j_database)
        await _patiently(partial(migrate, services.database, _BACKFILLS))
        if with_example:
            await _patiently(partial(load_example, Call(services, ANYONE_LOCAL)))
        await plan_ahead(services.database, _NEEDED_FIRST)
        return await _patiently(partial(_let_owner_in, services, token_folder))
    except AuthError:
        raise StartupError("Neo4j refused NEO4J_USERNAME and NEO4J_PASSWORD.") from None
    except Neo4jError as error:
        raise StartupError(f"Neo4j refused to be set up: {error.message}") from None
    except (DatabaseAway, DriverError):
        raise StartupError("Neo4j does not answer at NEO4J_URI; is it running there?") from None
    except Unavailable:
        raise StartupError("Neo4j is too busy to be set up; start again to go on.") from None
    finally:
        await services.database.close()


async def _let_owner_in(services: Services, token_folder: Path) -> Entry:
    keyring = services.keyring
    token = await owner_secret(services, token_folder)
    if keyring.is_open or not (token or keyring.has_standing_admin):
        return Entry(keyring.is_open, token, [])
    maker = await keyring.identify(token) if token else STANDING_ADMIN
    return Entry(False, token, [await create_code(services, maker) for _ in range(2)])


# A database that is started beside us may be a little later than we are.
@retry(retry=_IF_UNAVAILABLE, stop=stop_after_delay(30), wait=wait_fixed(1), reraise=True)
async def _wait_until_usable(database: Database, name: str) -> None:
    try:
        _check_version(await database.server_agent())
        await database.run("read_clock")
    except Unavailable as error:
        if getattr(error.__cause__, "code", None) == _NO_SUCH_DATABASE:
            message = f"Neo4j has no database named {quoted(name)}; check NEO4J_DATABASE."
            raise StartupError(message) from None
        raise


@retry(retry=_IF_UNAVAILABLE, stop=stop_after_attempt(4), reraise=True)
async def _patiently(step: Callable[[], Awaitable[Result]]) -> Result:
    """For a step that is safe to repeat. On a busy machine, planning alone can use up its time."""
    return await step()


def _check_version(agent: str) -> None:
    found = re.search(r"(\d+)\.(\d+)", agent)
    if found and (int(found[1]), int(found[2])) < OLDEST_NEO4J:
        oldest = ".".join(map(str, OLDEST_NEO4J))
        raise StartupError(f"Neo4j {oldest} or later is needed, and NEO4J_URI leads to {found[0]}.")


@asynccontextmanager
async def warming_up(services: Services) -> AsyncIterator[None]:
    """Plans the remaining statements in the background, so that readiness need not wait."""

    async def plan_all() -> None:
        await asyncio.sleep(_HEAD_START_SECONDS)
        with suppress(Neo4jError, DriverError, OSError):
            await plan_ahead(services.database, dict.fromkeys([*_NEEDED_SOON, *statement_names()]))

    with suppress(ExpectedError):
        await _rehearse_contexts(services)
        await services.keyring.refresh()
    planning = asyncio.create_task(plan_all())
    try:
        yield
    finally:
        planning.cancel()
        await asyncio.gather(planning, return_exceptions=True)


async def _rehearse_contexts(services: Services) -> None:
    """Planning is not enough: a plan's first run loads hundreds of Java classes."""
    (ids,) = await services.database.run("find_some_tasks", limit=_REHEARSALS)
    for task_id in ids:
        await schema.execute(_CONTEXT, {"id": task_id}, Call(services, ANYONE_LOCAL))
