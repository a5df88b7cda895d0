from django.db import models

from shopfloor.core import clock
from shopfloor.core.fields import code_of_owner


class Lease(models.Model):
    """A person or a vehicle that someone has the use of. The row goes when the lease ends."""

    class Kind(models.TextChoices):
        WORKER = "worker"
        AGV = "agv", "AGV"

    kind = models.CharField(max_length=8, choices=Kind)
    resource = models.CharField(max_length=64)
    owner = code_of_owner()
    urgency = models.SmallIntegerField()
    taken_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "resource"], name="one_lease_per_resource")]

    def __str__(self) -> str:
        return f"{self.resource} for {self.owner}"
