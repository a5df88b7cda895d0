from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import models

from plant.people import shifts
from plant.people.skills import Skill
from plant.register.models import Station
from shopfloor.core import clock
from shopfloor.core.fields import Coded, Named, code_of_owner
from shopfloor.core.models import Upload, User
from shopfloor.core.roles import SIGNING_ROLES


def valid_days(text: str) -> None:
    try:
        shifts.weekdays(text)
    except ValueError as error:
        raise ValidationError(str(error)) from None


class Hours(models.Model):
    """The same hours on some days of each week."""

    starts = models.TimeField()
    ends = models.TimeField(help_text="If not after the start, it is on the next day.")
    days = models.CharField(
        max_length=100, default="Mon-Sun", validators=[valid_days], help_text="On which it starts, such as Mon-Fri."
    )

    class Meta:
        abstract = True

    def is_running(self, local: datetime) -> bool:
        return shifts.is_running(self.starts, self.ends, self.days, local)


class Shift(Named, Hours):  # noqa: DJ008
    pass


class OnCall(Coded, Hours):  # noqa: DJ008
    """Who is called for a role, and when. To sign, they must hold the role or a delegation of it."""

    role = models.CharField(max_length=32, choices=SIGNING_ROLES)
    account = models.ForeignKey(User, models.PROTECT, to_field="username", related_name="+")
    deputy = models.ForeignKey(User, models.PROTECT, to_field="username", related_name="+", null=True, blank=True)

    class Meta(Coded.Meta):
        verbose_name = "on-call turn"
        verbose_name_plural = "on-call rota"


class Worker(Named):
    shift = models.ForeignKey(Shift, models.PROTECT, null=True, blank=True, help_text="With none, never on duty.")
    station = models.ForeignKey(Station, models.PROTECT, null=True, blank=True, help_text="Their usual post.")
    account = models.OneToOneField(User, models.PROTECT, to_field="username", null=True, blank=True)
    active = models.BooleanField(default=True)
    place = models.CharField("away at", max_length=64, blank=True, editable=False, db_index=True)
    placed_at = models.DateTimeField(null=True, editable=False)


class Absence(models.Model):
    worker = models.ForeignKey(Worker, models.PROTECT)
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(help_text="When they are back. A date alone means the start of that day.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["worker", "starts_at"], name="one_absence_per_start")]

    def __str__(self) -> str:
        return f"Absence of {self.worker_id}"

    def clean(self) -> None:
        if self.starts_at and self.ends_at and self.ends_at <= self.starts_at:
            raise ValidationError({"ends_at": "It must be after the start. For one whole day, give the next day."})


class Qualification(Named):
    counts_as = models.CharField(
        max_length=32,
        blank=True,
        choices=[(skill.value, skill.replace("_", " ")) for skill in Skill],
        help_text="The skill that playbooks take it for.",
    )


class Certificate(models.Model):
    worker = models.ForeignKey(Worker, models.PROTECT)
    qualification = models.ForeignKey(Qualification, models.PROTECT)
    issued_on = models.DateField(null=True, blank=True, help_text="For a driver, the day of the last evaluation.")
    expires_on = models.DateField(null=True, blank=True, help_text="Its last valid day. Blank if it does not expire.")
    suspended_at = models.DateTimeField(null=True, editable=False)
    suspended_because = models.TextField(blank=True, editable=False)
    scan = models.ForeignKey(Upload, models.PROTECT, null=True, editable=False, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["worker", "qualification"], name="one_certificate_each")]

    def __str__(self) -> str:
        return f"{self.qualification_id} of {self.worker_id}"

    def clean(self) -> None:
        if self.issued_on and self.expires_on and self.expires_on < self.issued_on:
            raise ValidationError({"expires_on": "It is before the day of issue."})


class Task(models.Model):
    class Kind(models.TextChoices):
        WORK = "work"
        INSPECT = "inspect"
        ISOLATE = "isolate"

    class State(models.TextChoices):
        ASSIGNED = "assigned"
        ACCEPTED = "accepted"
        ARRIVED = "arrived"
        FINISHED = "finished"
        CANCELLED = "cancelled"

    class Outcome(models.TextChoices):
        DONE = "done"
        NOT_DONE = "not_done", "Could not do it"
        REAL = "real", "Inspected: the fault is real"
        NOISE = "noise", "Inspected: nothing is wrong"

    LIVE = (State.ASSIGNED, State.ACCEPTED, State.ARRIVED)

    owner = code_of_owner()
    worker = models.ForeignKey(Worker, models.PROTECT)
    kind = models.CharField(max_length=16, choices=Kind)
    instruction = models.TextField()
    place = models.CharField(max_length=64)
    machine = models.CharField(max_length=64, blank=True, help_text="The one to lock out.")
    route = models.JSONField(default=list, help_text="The checked way there, as the floor's nodes.")
    minutes = models.FloatField(help_text="How long the work should take, once there.")
    state = models.CharField(max_length=16, choices=State, default=State.ASSIGNED, db_index=True)
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)
    note = models.TextField(blank=True)
    assigned_at = models.DateTimeField(default=clock.now)
    accepted_at = models.DateTimeField(null=True, blank=True)
    arrived_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Task {self.pk} of {self.worker_id}"

    @property
    def results(self) -> list[Outcome]:
        """The ways in which it can end well."""
        return [self.Outcome.REAL, self.Outcome.NOISE] if self.kind == self.Kind.INSPECT else [self.Outcome.DONE]
