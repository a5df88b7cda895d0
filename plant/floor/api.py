from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from plant.floor.models import Layout
from plant.floor.selectors import current_layout
from plant.floor.tables import LAYOUT
from shopfloor.core.api.tables import ExchangeEndpoint

_GRID = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))


class LayoutEndpoint(ExchangeEndpoint):
    exchange = LAYOUT
    queryset = Layout.objects.none()
    permissions = {"current": LAYOUT.permission("view")}

    @extend_schema(responses=inline_serializer("Layout", {"cells": _GRID}))
    def current(self, request: Request) -> Response:
        """The layout in force, row by row. It is empty when the plant has no map."""
        layout = current_layout()
        return Response({"cells": layout.cells if layout else []})
