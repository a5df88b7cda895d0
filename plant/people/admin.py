from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from plant.people import rota, tables
from plant.people.models import Certificate, OnCall, Task
from plant.people.operations import CERTIFICATE_OPERATIONS, TASK_OPERATIONS
from shopfloor.core.console.pages import ServiceAdmin
from shopfloor.core.console.tables import TableAdmin, register_tables

register_tables(tables.SHIFTS, tables.WORKERS, tables.ABSENCES, tables.QUALIFICATIONS)


@admin.register(Task)
class TaskAdmin(ServiceAdmin):
    list_display = ["id", "owner", "worker", "instruction", "state", "outcome", "assigned_at"]
    list_filter = ["state"]
    search_fields = ["owner", "worker__code"]
    exclude = ["route"]
    operations = TASK_OPERATIONS

    def describe(self, task: Task) -> str:
        return task.instruction


@admin.register(Certificate)
class CertificateAdmin(TableAdmin):
    exchange = tables.CERTIFICATES
    live_columns = ("suspended_at", "suspended_because", "scan_link")
    operations = CERTIFICATE_OPERATIONS

    @admin.display(description="scan")
    def scan_link(self, certificate: Certificate) -> str:
        return (
            format_html('<a href="{}">Open</a>', reverse("upload", args=[certificate.scan_id]))
            if certificate.scan_id
            else "-"
        )


@admin.register(OnCall)
class OnCallAdmin(TableAdmin):
    exchange = tables.ON_CALL

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"warnings": rota.warnings()})
