"""Who is calling, and what they may do."""

from dataclasses import dataclass

from piyaz_gql.model.enums import ErrorCode, Role
from piyaz_gql.model.errors import refusal

_ROLES = list(Role)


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
