"""Who is calling, and what they may do."""

from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Annotated, Literal, Required

from typing_extensions import TypedDict

from piyaz_gql.model.checks import LABEL, between, each
from piyaz_gql.model.enums import ErrorCode, Role
from piyaz_gql.model.errors import refusal
from piyaz_gql.model.fields import About, Id

SHORT_LIFE_SECONDS = 3_600
LONGEST_LIFE_SECONDS = 10 * 365 * 86_400

_ROLES = list(Role)


class TokenRevoke(TypedDict):
    """The access token to revoke."""

    name: Annotated[str, About("Its name, which events show as their actor.", LABEL)]


class TokenRenew(TokenRevoke):
    """The short-lived token to renew."""

    expires_in_seconds: Annotated[
        int, About("How long it lasts from now.", between(1, SHORT_LIFE_SECONDS))
    ]


class TokenCreate(TokenRevoke, total=False):
    """A new access token."""

    role: Required[Annotated[Role, About("What it may do.")]]
    project_ids: Annotated[
        list[Id] | None, About("The only projects that it sees; by default, all.", each())
    ]
    expires_in_seconds: Annotated[
        int | None,
        About(
            "How long it lasts; by default, until it is revoked. A READ token for an hour or less "
            "is short-lived: the write role may make one for its own projects, and it ends with "
            "its maker's token.",
            between(1, LONGEST_LIFE_SECONDS),
        ),
    ]


@dataclass(slots=True)
class Token:
    id: str
    digest: str
    name: str
    role: Role
    created_at: int
    project_ids: list[str] | None = None
    projects: list[str] | None = None  # their identifiers, for showing
    revoked_at: int | None = None
    expires_at: int | None = None
    maker_id: str | None = None  # the token that a short-lived one, or a browser's, ends with
    purpose: Literal["OWNER", "SIGN_IN_CODE", "BROWSER"] | None = None  # None if it was asked for

    @property
    def caller(self) -> "Caller":
        projects = None if self.project_ids is None else frozenset(self.project_ids)
        return Caller(self.id, self.name, self.role, projects)

    @property
    def is_listed(self) -> bool:
        return self.purpose in (None, "OWNER")

    @property
    def is_lasting_admin(self) -> bool:
        return self.role == Role.ADMIN and self.project_ids is None and self.expires_at is None

    @property
    def ends_no_auth(self) -> bool:
        """Only a token that somebody chose to create says that they want the server closed."""
        return self.purpose is None and self.maker_id is None


def in_force(tokens: Iterable[Token], now: int, unstored_ids: Set[str]) -> list[Token]:
    """`unstored_ids` are those of the callers who are let in without a stored token."""
    found, makers = [], {None, *unstored_ids}
    for token in sorted(tokens, key=lambda token: (token.maker_id is not None, token.created_at)):
        has_run_out = token.expires_at is not None and token.expires_at <= now
        if not (token.revoked_at or has_run_out) and token.maker_id in makers:
            found.append(token)
            makers.add(token.id)
    return found


@dataclass(frozen=True)
class Caller:
    token_id: str
    name: str | None
    role: Role
    project_ids: frozenset[str] | None = None  # None means every project

    def sees(self, project_id: str) -> bool:
        return self.project_ids is None or project_id in self.project_ids

    def may(self, role: Role) -> bool:
        return _ROLES.index(self.role) >= _ROLES.index(role)

    def require(self, role: Role) -> None:
        if not self.may(role):
            message = f"This needs the {role.lower()} role; the token has {self.role.lower()}."
            raise refusal(ErrorCode.FORBIDDEN, message)

    def require_everywhere(self, role: Role) -> None:
        self.require(role)
        if self.project_ids is not None:
            raise refusal(ErrorCode.FORBIDDEN, "A token limited to some projects cannot do this.")


ANYONE_LOCAL = Caller("", None, Role.ADMIN)
STANDING_ADMIN = Caller("standing-admin", "admin", Role.ADMIN)
