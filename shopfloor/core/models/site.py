from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.db import models


def valid_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(f"{name!r} is not a time zone. Use a name such as Europe/Warsaw or America/Detroit.")


class Site(models.Model):
    """The one plant that this installation runs. Its name is blank until it is set up."""

    name = models.CharField(max_length=200)
    time_zone = models.CharField(max_length=64, default="UTC", validators=[valid_time_zone])
    currency = models.CharField(max_length=8, default="USD")
    simulated = models.BooleanField(default=False)
    paused = models.BooleanField(default=False, help_text="Nothing is dispatched without a person's word.")
    revision = models.CharField(max_length=32, help_text="Changes with every edit of a table; caches key on it.")

    class Meta:
        verbose_name = verbose_name_plural = "plant"
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_site")]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)
