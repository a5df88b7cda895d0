from django.db import models

from plant.register.models import Station
from shopfloor.core.fields import code_of_owner


class UnitHold(models.Model):
    """Everything that passed a station in a range of time."""

    class State(models.TextChoices):
        HELD = "held"
        RELEASED = "released"
        SCRAPPED = "scrapped"

    owner = code_of_owner()
    station = models.ForeignKey(Station, models.PROTECT)
    since = models.DateTimeField()
    until = models.DateTimeField(null=True, blank=True, help_text="Blank while the fault lasts.")
    state = models.CharField(max_length=16, choices=State, default=State.HELD, db_index=True)
    decided_by = models.CharField(max_length=200, blank=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    comment = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Units held at {self.station_id} for {self.owner}"
