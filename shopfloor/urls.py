from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from incidents.api import views as incidents
from incidents.console.home import home
from plant.fleet.api import AgvResource, TransportJobResource
from plant.floor.api import LayoutEndpoint
from plant.lockout.api import PermitResource
from plant.people.api import TaskResource, WorkerResource
from plant.production.api import UnitHoldResource
from shopfloor.core.api import views as core
from shopfloor.core.api.resource import Endpoint
from shopfloor.core.api.tables import table_resource
from shopfloor.core.tabular.exchange import EXCHANGES
from shopfloor.core.tabular.table import Table

RESOURCES: dict[str, type[Endpoint]] = {
    **{name: table_resource(table) for name, table in EXCHANGES.items() if isinstance(table, Table)},
    "workers": WorkerResource,
    "agvs": AgvResource,
    "layout": LayoutEndpoint,
    "incidents": incidents.IncidentResource,
    "approvals": incidents.ApprovalResource,
    "fences": incidents.FenceResource,
    "agv-holds": incidents.HoldResource,
    "unit-holds": UnitHoldResource,
    "tasks": TaskResource,
    "permits": PermitResource,
    "transport-jobs": TransportJobResource,
    "notices": core.NoticeResource,
    "journal": core.JournalResource,
    "accounts": core.AccountResource,
    "tokens": core.TokenResource,
}
router = SimpleRouter()
for prefix, resource in RESOURCES.items():
    router.register(prefix, resource, basename=prefix)

api = [
    path("health/", core.health),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="schema"), name="api-docs"),
    path("plant/", core.PlantResource.as_view({"get": "retrieve", "patch": "partial_update"})),
    path("layout/", LayoutEndpoint.as_view({"get": "current"})),
    *router.urls,
]

urlpatterns = [
    path("api/v1/", include(api)),
    path("admin/", admin.site.admin_view(home)),
    path("admin/", admin.site.urls),
    path("health/", core.health),
    path("", RedirectView.as_view(pattern_name="admin:index")),
]

handler404 = "shopfloor.core.api.problems.not_found"
handler500 = "shopfloor.core.api.problems.server_error"
