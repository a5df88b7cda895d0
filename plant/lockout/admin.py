from django.contrib import admin

from plant.lockout.models import Permit
from plant.lockout.operations import PERMIT_OPERATIONS
from shopfloor.core.console.pages import ServiceAdmin


@admin.register(Permit)
class PermitAdmin(ServiceAdmin):
    list_display = ["id", "owner", "machine", "worker", "state", "opened_at", "verified_at", "released_at"]
    list_filter = ["state"]
    operations = PERMIT_OPERATIONS
