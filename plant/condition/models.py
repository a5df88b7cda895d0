from django.core.exceptions import ValidationError
from django.db import models

from plant.register.models import Machine, Station
from shopfloor.core.fields import Coded, amount, finite


class Sensor(Coded):
    station = models.ForeignKey(Station, models.PROTECT)
    machine = models.ForeignKey(Machine, models.PROTECT, null=True, blank=True)
    quantity = models.CharField(max_length=64, help_text="The name that a report's readings use for it.")
    unit = models.CharField(max_length=16, blank=True)
    low = models.FloatField(null=True, blank=True, validators=[finite], help_text="A reading below this is an alarm.")
    high = models.FloatField(null=True, blank=True, validators=[finite], help_text="A reading above this is an alarm.")
    near = amount(
        null=True,
        blank=True,
        help_text="How far past a limit still counts as close to it. Blank: a tenth of the limit.",
    )

    def clean(self) -> None:
        if self.low is None and self.high is None:
            raise ValidationError({"high": "Give a low limit, a high limit or both."})
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValidationError({"high": "It must be above the low limit."})
