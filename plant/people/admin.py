from django.contrib import admin

from plant.people import tables
from plant.people.models import Task
from plant.people.operations import TASK_OPERATIONS
from shopfloor.core.console.pages import ServiceAdmin
from shopfloor.core.console.tables import register_tables

register_tables(tables.SHIFTS, tables.WORKERS, tables.ABSENCES, tables.QUALIFICATIONS, tables.CERTIFICATES)


@admin.register(Task)
class TaskAdmin(ServiceAdmin):
    list_display = ["id", "owner", "worker", "instruction", "state", "outcome", "assigned_at"]
    list_filter = ["state"]
    search_fields = ["owner", "worker__code"]
    exclude = ["route"]
    operations = TASK_OPERATIONS

    def describe(self, task: Task) -> str:
        return task.instruction
