from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from plant.lockout import operations
from plant.lockout.models import IsolationPoint, Lock, Permit
from plant.lockout.tables import ISOLATION_POINTS
from shopfloor.core.console.pages import ServiceAdmin, demand, page
from shopfloor.core.console.tables import register_tables

register_tables(ISOLATION_POINTS)


@admin.register(Permit)
class PermitAdmin(ServiceAdmin):
    list_display = ["id", "machine", "owner", "state", "opened_at", "ended_at"]
    list_filter = ["state"]
    search_fields = ["machine__code", "owner"]
    creation = operations.OPEN_PERMIT
    operations = operations.PERMIT_OPERATIONS

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        demand(request, "lockout.view_permit")
        permit = self.row_or_404(request, object_id)
        points = IsolationPoint.objects.filter(machine=permit.machine_id)
        return page(request, "console/permit.html", str(permit), permit=permit, points=points)


@admin.register(Lock)
class LockAdmin(ServiceAdmin):
    list_display = ["__str__", "owner", "hung_at", "verified_at", "removed_at", "removal", "removed_by"]
    list_select_related = ["permit"]
    ordering = ["-pk"]
    operations = [operations.REMOVE_LOCK]
