"""The home page: what is waiting, and what is under way."""

from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse

from incidents.models import Approval, Incident
from plant.fleet.models import Hold
from plant.floor.selectors import active_fences
from plant.lockout.models import Permit
from plant.production.models import UnitHold
from shopfloor.core.console.pages import demand, page

MOST_ROWS = 30


def home(request: HttpRequest) -> HttpResponse:
    demand(request, "incidents.view_incident")
    return page(request, "console/home.html", "Now", **_waiting())


def _waiting() -> dict[str, Any]:
    pending = Approval.objects.filter(state=Approval.State.PENDING).select_related("incident")
    under_way = Incident.objects.filter(Q(resolved_at=None) | Q(state=Incident.State.RESOLVED))
    return {
        "approvals": sorted(pending, key=lambda approval: (-approval.incident.urgency, approval.requested_at)),
        "incidents": under_way.order_by("-pk")[:MOST_ROWS],
        "fences": active_fences(),
        "permits": Permit.objects.filter(state__in=Permit.LIVE),
        "holds": Hold.objects.filter(active=True),
        "unit_holds": UnitHold.objects.filter(state=UnitHold.State.HELD).order_by("-pk")[:MOST_ROWS],
    }
