from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from incidents import operations, tables
from incidents.console import decision
from incidents.models import Approval, Incident, Rule
from incidents.models.incident import number_of
from incidents.services.reporting import NewReport, report
from plant.fleet.models import Agv, Hold
from plant.floor.models import Fence
from plant.register.selectors import current_register
from shopfloor.core.console.links import admin_url
from shopfloor.core.console.pages import ServiceAdmin, attempt, demand, form_of, page, user_of
from shopfloor.core.console.tables import TableAdmin, register_tables
from shopfloor.core.operations import text_input

register_tables(tables.CLAUSES, tables.PLAYBOOKS)


@admin.register(Rule)
class RuleAdmin(TableAdmin):
    exchange = tables.RULES
    live_columns = ("unit", "version")


def report_fields() -> dict[str, forms.Field]:
    register = current_register()

    def one_of(label: str, rows: Any) -> forms.ChoiceField:
        choices = [("", "None"), *((row.code, f"{row.code} {row.name}") for row in rows)]
        return forms.ChoiceField(label=label, choices=choices, required=False)

    kinds, severities = (Incident._meta.get_field(name).choices or () for name in ("kind", "severity"))  # type: ignore[union-attr]
    return {
        "kind": forms.ChoiceField(label="What happened", choices=[("", "Choose"), *kinds]),
        "station": one_of("Where", register.stations.values()),
        "severity": forms.ChoiceField(choices=severities, initial="medium"),
        "machine": one_of("Machine, if the station has several", register.machines.values()),
        "agv": one_of("AGV involved", Agv.objects.only("name")),
        "substance": forms.CharField(label="Substance, for a spill", required=False, max_length=200),
        "note": text_input("Note"),
    }


@admin.register(Incident)
class IncidentAdmin(ServiceAdmin):
    list_display = ["number", "kind", "place", "severity", "state", "decision", "occurred_at", "origin"]
    list_filter = ["state", "kind", "severity", "decision", "origin"]
    search_fields = ["station__code"]
    search_help_text = "An incident's number, or the code of a station or an AGV."
    ordering = ["-pk"]
    operations = operations.INCIDENT_OPERATIONS

    @admin.display(ordering="pk")
    def number(self, incident: Incident) -> str:
        return incident.code

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Incident], term: str) -> tuple[Any, bool]:
        if not (term := term.strip()):
            return queryset, False
        number = number_of(term) or number_of(f"INC-{term}")
        return queryset.filter(Q(pk=number) | Q(station=term) | Q(agv=term)), False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("incidents.report")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        demand(request, "incidents.report")
        form, made = form_of(report_fields(), request, initial=request.GET.dict()), []
        if attempt(form, lambda: made.append(report(user_of(request), NewReport(**form.cleaned_data)))):
            incident, new = made[0]
            messages.success(request, f"Reported as {incident.code}." if new else f"Added to {incident.code}.")
            return redirect(admin_url(incident))
        return page(request, "console/form.html", "Report an incident", form=form, back="..")

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        demand(request, "incidents.view_incident")
        incident = self.row_or_404(request, str(number_of(object_id) or object_id))
        return page(request, "console/incident.html", str(incident), **decision.context(user_of(request), incident))


@admin.register(Approval)
class ApprovalAdmin(ServiceAdmin):
    list_display = ["id", "incident", "role", "state", "requested_at", "signed_name", "decided_at"]
    list_filter = ["state", "role"]
    ordering = ["-pk"]
    operations = [operations.APPROVE, operations.REJECT]

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """An approval is decided beside its evidence."""
        demand(request, "incidents.view_approval")
        return redirect(admin_url(self.row_or_404(request, object_id).incident))

    def describe(self, approval: Approval) -> str:
        steps = " ".join(action.describe() for action in approval.plan.steps)
        return f"{approval.incident}, version {approval.plan.version}. {steps}"


@admin.register(Fence)
class FenceAdmin(ServiceAdmin):
    list_display = ["id", "owner", "place", "hazard", "active", "raised_at", "lifted_by"]
    list_filter = ["active", "hazard"]
    operations = [operations.SIGN_OFF]


@admin.register(Hold)
class HoldAdmin(ServiceAdmin):
    list_display = ["id", "agv", "owner", "cause", "active", "placed_at", "released_by"]
    list_filter = ["active", "cause"]
    operations = [operations.RELEASE_AGV]
