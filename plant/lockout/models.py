from django.db import models

from plant.people.models import Worker
from plant.register.models import Machine
from shopfloor.core import clock
from shopfloor.core.fields import code_of_owner


class Permit(models.Model):
    """One worker's lockout of one machine."""

    class State(models.TextChoices):
        OPEN = "open"
        VERIFIED = "verified"
        RELEASED = "released"

    LIVE = (State.OPEN, State.VERIFIED)

    owner = code_of_owner()
    machine = models.ForeignKey(Machine, models.PROTECT)
    worker = models.ForeignKey(Worker, models.PROTECT)
    state = models.CharField(max_length=16, choices=State, default=State.OPEN, db_index=True)
    opened_at = models.DateTimeField(default=clock.now)
    verified_at = models.DateTimeField(null=True, blank=True)
    released_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "lockout permit"

    def __str__(self) -> str:
        return f"Lockout of {self.machine_id} by {self.worker_id}"
