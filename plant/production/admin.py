from django.contrib import admin

from plant.production.models import UnitHold
from plant.production.operations import UNIT_HOLD_OPERATIONS
from plant.production.services import unit_count
from shopfloor.core.console.pages import ServiceAdmin


@admin.register(UnitHold)
class UnitHoldAdmin(ServiceAdmin):
    list_display = ["id", "owner", "station", "since", "until", "state", "decided_by"]
    list_filter = ["state"]
    operations = UNIT_HOLD_OPERATIONS

    def describe(self, hold: UnitHold) -> str:
        return f"{hold}: about {unit_count(hold)} of them."
