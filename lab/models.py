from django.db import models


class Script(models.Model):
    """What a report's `simulate` asked for. Only the simulated vehicles and crew read it; the loop never does."""

    incident = models.CharField(max_length=64, unique=True)
    stall_agv_after_s = models.FloatField(null=True)
    finding = models.CharField(max_length=16, blank=True)

    def __str__(self) -> str:
        return self.incident
