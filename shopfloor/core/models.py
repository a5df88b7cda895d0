from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.db import models

from shopfloor.core import clock
from shopfloor.core.roles import Role, grants


def valid_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(f"{name!r} is not a time zone. Use a name such as Europe/Warsaw or America/Detroit.")


def valid_roles(roles: Any) -> None:
    if not isinstance(roles, list) or any(role not in Role.values for role in roles):
        raise ValidationError(f"Roles are a list of: {', '.join(Role.values)}.")


class Site(models.Model):
    """The one plant that this installation runs. Its name is blank until it is set up."""

    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC", validators=[valid_time_zone])
    currency = models.CharField(max_length=8, default="USD")
    simulated = models.BooleanField(default=False)
    revision = models.CharField(max_length=32, help_text="Changes with every edit of a table; caches key on it.")

    class Meta:
        verbose_name = verbose_name_plural = "plant"
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_site")]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)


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
        return self.is_active and any(grants(role, permission) for role in self.roles)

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


class Entry(models.Model):
    """A journal entry. `body` is the exact text that was hashed; the other columns repeat it for searching."""

    seq = models.BigIntegerField(primary_key=True)
    at = models.DateTimeField(db_index=True)
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=64)
    subject = models.CharField(max_length=200, db_index=True)
    body = models.TextField()
    salt = models.CharField(max_length=32, blank=True)
    hash = models.CharField(max_length=64)

    class Meta:
        verbose_name = "journal entry"
        verbose_name_plural = "journal"

    def __str__(self) -> str:
        return f"{self.seq} {self.action}"


class Job(models.Model):
    """Work still to be done. The row goes when the work is."""

    name = models.CharField(max_length=64)
    arguments = models.JSONField(default=dict)
    priority = models.SmallIntegerField(default=0)
    due_at = models.DateTimeField(db_index=True, help_text="A worker claims a job by moving this into the future.")
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    recurring = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name"], condition=models.Q(recurring=True), name="one_recurring_job")
        ]

    def __str__(self) -> str:
        return self.name


class Notice(models.Model):
    """A message to everyone in a role, or to one worker."""

    class Kind(models.TextChoices):
        LEAVE = "leave", "Leave the area"
        HELP = "help", "Help needed"
        DECIDE = "decide", "Decision needed"
        CHECK = "check", "Look into this"

    kind = models.CharField(max_length=16, choices=Kind)
    subject = models.CharField(max_length=64, db_index=True)
    role = models.CharField(max_length=32, choices=Role, blank=True)
    worker = models.CharField(max_length=64, blank=True)
    text = models.CharField(max_length=500)
    created_at = models.DateTimeField(default=clock.now)
    confirmed_at = models.DateTimeField(null=True, blank=True, db_index=True)

    def __str__(self) -> str:
        return self.text


class StoredAnswer(models.Model):
    """The answer to a POST that came with an Idempotency-Key."""

    user = models.ForeignKey(User, models.CASCADE)
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField(default=0)
    data = models.JSONField(null=True)
    created_at = models.DateTimeField(default=clock.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_answer_per_key")]

    def __str__(self) -> str:
        return self.key
