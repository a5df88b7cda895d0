"""Something that a person does to a row, declared once. The admin makes a form of it and REST an endpoint."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django import forms

from shopfloor.core import accounts, notices
from shopfloor.core.actors import require
from shopfloor.core.fields import NOTE_LENGTH
from shopfloor.core.models import User


def text_input(label: str, *, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": 2})
    return forms.CharField(label=label, required=required, max_length=NOTE_LENGTH, widget=widget)


@dataclass(frozen=True)
class Operation:
    name: str
    label: str
    permission: str
    service: Callable[..., object]
    """Takes the actor (or their signature), the row and the inputs."""
    inputs: Mapping[str, forms.Field] = field(default_factory=dict)
    meaning: str = ""
    """What a signature on it means. An operation that has one asks for the password."""
    offered: Callable[[Any], bool] = lambda row: True
    """Whether the admin shows a button for it. The service decides whether it is allowed."""

    @property
    def fields(self) -> dict[str, forms.Field]:
        if not self.meaning:
            return dict(self.inputs)
        widget = forms.PasswordInput({"autocomplete": "current-password"})
        password = forms.CharField(label="Your password", strip=False, max_length=1000, widget=widget)
        return {**self.inputs, "password": password}

    def run(self, user: User, row: Any, values: Mapping[str, Any]) -> None:
        require(user, self.permission)
        actor = accounts.sign(user, values["password"]) if self.meaning else user
        self.service(actor, row, **{name: values[name] for name in self.inputs if name in values})


REVOKE_TOKEN = Operation(
    "revoke", "Revoke", "core.change_token", accounts.revoke_token, offered=lambda token: not token.revoked_at
)
CONFIRM_NOTICE = Operation(
    "confirm", "Confirm", "core.confirm_notice", notices.confirm, offered=lambda notice: not notice.confirmed_at
)
