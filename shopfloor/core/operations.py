"""Something that a person does to a row, declared once. The admin makes a form of it and REST an endpoint."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminFileFieldWidget

from shopfloor.core import accounts
from shopfloor.core.actors import require
from shopfloor.core.fields import NOTE_LENGTH
from shopfloor.core.models import User
from shopfloor.core.results import Result

Choices = Mapping[str, Sequence[tuple[str, str]]]


def text_input(label: str, *, required: bool = False) -> forms.CharField:
    widget = forms.Textarea({"rows": 2})
    return forms.CharField(label=label, required=required, max_length=NOTE_LENGTH, widget=widget)


def code_input(label: str, *, required: bool = True) -> forms.CharField:
    """A code, which the admin offers as a list if the operation has `choices` for it."""
    return forms.CharField(label=label, required=required, max_length=150)


def day_input(label: str, *, required: bool = True) -> forms.DateField:
    return forms.DateField(label=label, required=required, widget=forms.DateInput({"type": "date"}))


def file_input(label: str, accept: str = "", *, required: bool = True) -> forms.FileField:
    return forms.FileField(label=label, required=required, widget=UnfoldAdminFileFieldWidget({"accept": accept}))


def moment_input(label: str) -> forms.DateTimeField:
    return forms.DateTimeField(label=label, widget=forms.DateTimeInput({"type": "datetime-local"}))


@dataclass(frozen=True)
class Operation:
    name: str
    label: str
    permission: str
    service: Callable[..., Result | None]
    """Takes the actor (or their signature), the row (unless it makes one) and the inputs."""
    inputs: Mapping[str, forms.Field] = field(default_factory=dict)
    meaning: str = ""
    """What a signature on it means. An operation that has one asks for the password."""
    offered: Callable[[Any], bool] = lambda row: True
    """Whether the admin shows a button for it. The service decides whether it is allowed."""
    offered_to: Callable[[User, Any], bool] = lambda user, row: True
    choices: Callable[[User, Any], Choices] = lambda user, row: {}
    """What the admin offers for some of the inputs. One with nothing to offer is left off the form."""

    @property
    def fields(self) -> dict[str, forms.Field]:
        if not self.meaning:
            return dict(self.inputs)
        widget = forms.PasswordInput({"autocomplete": "current-password"})
        password = forms.CharField(label="Your password", strip=False, max_length=1000, widget=widget)
        return {**self.inputs, "password": password}

    def fields_for(self, user: User, row: Any) -> dict[str, forms.Field]:
        fields = self.fields
        for name, choices in self.choices(user, row).items():
            like: dict[str, Any] = {"label": fields[name].label, "required": fields[name].required, "choices": choices}
            if not choices and not like["required"]:
                del fields[name]
            elif isinstance(fields[name], forms.MultipleChoiceField):
                fields[name] = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, **like)
            else:
                fields[name] = forms.ChoiceField(**like)
        return fields

    def run(self, user: User, row: Any, values: Mapping[str, Any]) -> Result:
        require(user, self.permission)
        actor = accounts.sign(user, values["password"]) if self.meaning else user
        given = {name: values[name] for name in self.inputs if name in values}
        return self.service(actor, *([] if row is None else [row]), **given) or Result()
