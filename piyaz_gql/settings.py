"""Every setting: a name, a default and a sentence. docs/settings.md lists the same."""

from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from piyaz_gql.folders import data_folder, state_folder
from piyaz_gql.model.errors import StartupError

PREFIX = "PIYAZ_GQL_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    host: str = Field(default="127.0.0.1", description="The address to listen on.")
    port: int = Field(default=8000, ge=1, le=65535, description="The port to listen on.")
    workers: int = Field(default=1, ge=1, le=64, description="How many processes answer requests.")
    no_auth: bool = Field(
        default=False, description="Ask for no token: on loopback, and until one is created."
    )
    admin_token: SecretStr | None = Field(
        default=None, min_length=24, description="A bearer token that always has the admin role."
    )
    max_import_bytes: int = Field(
        default=512 * 2**20, ge=1, description="The largest file to import."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        default="info", description="At info, there is one line for each request."
    )
    data_dir: Path = Field(
        default_factory=data_folder, description="Where the embedded Neo4j keeps its data."
    )
    state_dir: Path = Field(
        default_factory=state_folder,
        description="Where a server leaves its address and token for its owner's commands.",
    )
    cache_dir: Path = Field(
        default=user_cache_path("piyaz-gql"), description="Where downloaded libraries are kept."
    )
    maven_mirror: str | None = Field(
        default=None, description="A Maven repository to download from."
    )
    heap_mb: int = Field(default=1024, ge=256, description="The embedded Neo4j's Java heap.")
    page_cache_mb: int = Field(default=512, ge=32, description="The embedded Neo4j's page cache.")
    neo4j_uri: str | None = Field(
        default=None, alias="NEO4J_URI", description="A Neo4j to use instead of the embedded one."
    )
    neo4j_username: str = Field(default="neo4j", alias="NEO4J_USERNAME", description="Its user.")
    neo4j_password: SecretStr = Field(
        default=SecretStr(""), alias="NEO4J_PASSWORD", description="Its password."
    )
    neo4j_database: str = Field(
        default="neo4j", alias="NEO4J_DATABASE", description="Its database."
    )


def variable_of(name: str) -> str:
    return Settings.model_fields[name].alias or PREFIX + name.upper()


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        # Not pydantic's own text, which quotes the value: that may be a secret.
        first = error.errors()[0]
        name = str(first["loc"][0])
        variable = variable_of(name) if name in Settings.model_fields else name
        raise StartupError(f"{variable} is not valid: {first['msg']}.") from None
