"""Who may do what on a server."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from decisis.records.errors import Forbidden

Role = Literal["reader", "writer", "reviewer"]
ROLES: tuple[Role, ...] = ("reader", "writer", "reviewer")
"""Each may do all that those before it may."""


@dataclass(frozen=True)
class ServerToken:
    name: str
    role: Role
    created_at: datetime | None = None

    def may(self, needed: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(needed)

    def require(self, needed: Role) -> None:
        if not self.may(needed):
            raise Forbidden(f"This needs the role {needed}, and {self.name} has the role {self.role}.")
