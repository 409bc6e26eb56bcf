"""Holds the roles that say who may do what on a server."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from decisis.records.errors import Forbidden

Role = Literal["reader", "writer", "reviewer"]
ROLES: tuple[Role, ...] = ("reader", "writer", "reviewer")
"""The roles, from least to most powerful. Each may do all that those before it may."""


@dataclass(frozen=True)
class ServerToken:
    """The name and role of a token that grants access to the server. It does not hold the secret."""

    name: str
    role: Role
    created_at: datetime | None = None

    def may(self, needed: Role) -> bool:
        """Return whether the token has the role `needed`, or a higher one."""
        return ROLES.index(self.role) >= ROLES.index(needed)

    def require(self, needed: Role) -> None:
        """Raise Forbidden unless the token has the role `needed`, or a higher one."""
        if not self.may(needed):
            raise Forbidden(f"This needs the role {needed}, and {self.name} has the role {self.role}.")
