from dataclasses import dataclass

from shopfloor.core.errors import Forbidden
from shopfloor.core.models import User


@dataclass(frozen=True)
class System:
    """A part of the product, or someone at the server's shell. It may do anything but sign."""

    part: str

    @property
    def username(self) -> str:
        # No account can have a colon in its name.
        return f"system:{self.part}"

    def has_perm(self, permission: str) -> bool:
        return True


Actor = User | System

SHELL = System("shell")


def require(actor: Actor, permission: str) -> None:
    if not actor.has_perm(permission):
        raise Forbidden("Your role does not allow this.")
