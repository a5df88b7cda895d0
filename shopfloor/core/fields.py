"""Building blocks for the tables that a plant fills in."""

import math
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator, RegexValidator
from django.db import models
from django.db.models.functions import Lower

NOTE_LENGTH = 4000

valid_code = RegexValidator(
    r"\A\w[\w .()&+:-]*\Z",
    "A code starts with a letter or digit, and has only letters, digits, spaces and . - _ ( ) & + :",
)


def finite(value: float) -> None:
    if not math.isfinite(value):
        raise ValidationError("Enter a finite number.")


def amount(minimum: float = 0, **options: Any) -> "models.FloatField[Any, Any]":
    return models.FloatField(validators=[finite, MinValueValidator(minimum)], **options)


def code_of_owner() -> "models.CharField[str, str]":
    """The incident or job that a row belongs to. A code and not a key, since `plant` knows nothing of `incidents`."""
    return models.CharField(max_length=64, db_index=True)


class Coded(models.Model):
    """Something that the plant knows by a code. The code is the primary key, so it never changes."""

    code = models.CharField(primary_key=True, max_length=64, validators=[valid_code])

    class Meta:
        abstract = True
        ordering = ["code"]
        constraints = [
            models.UniqueConstraint(
                Lower("code"),
                name="%(app_label)s_%(class)s_code_any_case",
                violation_error_message="That code is already in use.",
            )
        ]

    def __str__(self) -> str:
        return self.code


class Named(Coded):
    name = models.CharField(max_length=200, blank=True)

    class Meta(Coded.Meta):
        abstract = True
