from functools import cached_property
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models

from shopfloor.core import clock
from shopfloor.core.roles import SIGNING, SIGNING_ROLES, Role, grants


def valid_roles(roles: Any) -> None:
    if not isinstance(roles, list) or any(role not in Role.values for role in roles):
        raise ValidationError(f"Roles are a list of: {', '.join(Role.values)}.")


class User(AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    name = models.CharField(max_length=200, blank=True, help_text="Printed on signatures.")
    email = models.EmailField(blank=True)
    roles = models.JSONField(default=list, blank=True, validators=[valid_roles])
    is_active = models.BooleanField("active", default=True)

    objects = BaseUserManager["User"]()
    USERNAME_FIELD = "username"

    class Meta:
        verbose_name = "account"
        ordering = ["username"]

    @property
    def is_staff(self) -> bool:
        return bool(self.roles)

    @property
    def printed_name(self) -> str:
        return self.name or self.username

    def get_full_name(self) -> str:
        return self.printed_name

    def has_perm(self, permission: str, obj: object = None) -> bool:
        if any(grants(role, permission) for role in self.roles):
            return self.is_active
        lent = self._lent_when_read if permission in SIGNING else ()
        return self.is_active and any(grants(role, permission) for role in lent)

    def lent_roles(self) -> dict[str, "Delegation"]:
        """The roles that they may sign for by delegation. One ends as soon as its giver no longer has the role."""
        at = clock.now()
        dated = Delegation.objects.filter(receiver=self, starts_at__lte=at, ends_at__gt=at, revoked_at=None)
        return {given.role: given for given in dated.select_related("giver") if given.is_backed}

    def signs_for(self) -> set[str]:
        return {*self.roles, *self._lent_when_read}

    @cached_property
    def _lent_when_read(self) -> list[str]:
        """A page asks for each button that it shows. A service that takes a signature reads them afresh."""
        return list(self.lent_roles())

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_active and self.is_staff


class Token(models.Model):
    user = models.ForeignKey(User, models.PROTECT)
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=clock.now)
    revoked_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name


class Delegation(models.Model):
    """One person lends another their authority to sign, for a stated time. It cannot be passed on."""

    giver = models.ForeignKey(User, models.PROTECT, to_field="username", related_name="+")
    receiver = models.ForeignKey(User, models.PROTECT, to_field="username", related_name="+")
    role = models.CharField(max_length=32, choices=SIGNING_ROLES)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField()
    reason = models.TextField(blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.receiver_id} signs for {self.giver_id}"

    @property
    def is_backed(self) -> bool:
        return self.giver.is_active and self.role in self.giver.roles
