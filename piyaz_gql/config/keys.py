"""The keys that `piyaz.toml` may hold, and the values that each takes."""

import re
from datetime import time
from pathlib import PurePath
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    model_validator,
)

from piyaz_gql.config.profiles import PROGRAMS
from piyaz_gql.model.durations import seconds_in


def _seconds(value: object) -> int:
    if (seconds := seconds_in(str(value))) is None:
        raise ValueError('it must look like "90s", "30m" or "12h"')
    return seconds


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _time_as_text(value: object) -> object:
    """TOML has times of its own, without quotes."""
    return value.isoformat("minutes") if isinstance(value, time) else value


def _without_null(text: str) -> str:
    if "\0" in text:
        raise ValueError("it cannot hold a null character")
    return text


def _remote_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w./-]*", name):
        raise ValueError("it must be the name of a remote, such as origin, and not an address")
    return name


def _in_checkout(glob: str) -> str:
    if glob.startswith(("/", "~")) or ".." in PurePath(glob).parts:
        raise ValueError("it must stay inside the checkout")
    return glob


def _pattern(text: str) -> str:
    try:
        matches_anything = re.search(text, "")
    except re.error as error:
        raise ValueError(f"it is not a regular expression: {error}") from None
    if matches_anything:
        raise ValueError("it would match any output")
    return text


def _program(name: str) -> str:
    if name not in PROGRAMS:
        raise ValueError(f"it must be one of {', '.join(PROGRAMS)}; give another as `command`")
    return name


Text = Annotated[str, AfterValidator(_without_null)]
Name = Annotated[Text, Field(min_length=1)]
Names = Annotated[list[Name], BeforeValidator(_as_list)]
Seconds = Annotated[int, BeforeValidator(_seconds)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class PriceKeys(Table):
    input: Dollars
    output: Dollars
    cached: Dollars | None = None


class ProfileKeys(Table):
    program: Annotated[str, AfterValidator(_program)] | None = None
    command: list[Text] = []
    args: list[Text] = []
    model: Name | None = None
    tags: Names = []
    from_attempt: PositiveInt = 1
    fallback: Name | None = None
    price: PriceKeys | None = None
    limit_pattern: Annotated[str, AfterValidator(_pattern)] | None = None

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if not self.program and not self.command:
            raise ValueError("it needs a `program` or a `command`")
        return self


class CheckoutKeys(Table):
    """What a repository may choose, though it was cloned from a stranger."""

    project: Name | None = None
    agent: dict[str, ProfileKeys] = {}  # a name in its place is taken out beforehand
    agents: PositiveInt | None = None
    reviewer: Name | None = None
    into: Name | None = None
    base: Name | None = None
    remote: Annotated[str, AfterValidator(_remote_name)] | None = None
    setup: Text | None = None
    check: Text | None = None
    teardown: Text | None = None
    copy_: Annotated[
        list[Annotated[Name, AfterValidator(_in_checkout)]], BeforeValidator(_as_list)
    ] = Field([], alias="copy")  # BaseModel has a method of that name
    protect: Names = []
    batch: PositiveInt | None = None
    check_retries: Annotated[int, Field(ge=0)] | None = None
    allow_unchecked: bool = False
    delete_branches: bool = False
    approve_plans: bool = False
    timeout: Seconds | None = None
    idle_timeout: Seconds | None = None
    max_tasks: PositiveInt | None = None
    tags: Names = []
    watch: bool = False
    dry_run: bool = False
    name: Name | None = None
    budget: Dollars | None = None
    until: Annotated[Name, BeforeValidator(_time_as_text)] | None = None
    wait: Seconds | None = None
    pr: bool = False
    forge: Name | None = None


class UserKeys(CheckoutKeys):
    """Also where requests and tokens go, and whatever reaches outside the sandbox."""

    url: Name | None = None
    token: Name | None = None
    insecure: bool = False
    forge_url: Name | None = None
    notify: Text | None = None
    work_dir: Name | None = None  # commands write there, and the runner trusts what it finds there
    writable: Names = []
    readable: Names = []
    pass_env: Names = []
    no_sandbox: bool = False


def keys_of(table: type[Table]) -> list[str]:
    return [field.alias or name for name, field in table.model_fields.items()]
