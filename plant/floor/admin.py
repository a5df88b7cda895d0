from django.contrib import admin

from plant.floor.models import Layout
from plant.floor.tables import LAYOUT
from shopfloor.core.console.tables import ExchangeAdmin


@admin.register(Layout)
class LayoutAdmin(ExchangeAdmin):
    exchange = LAYOUT
    fields = list_display = ["__str__", "created_at", "size"]
    list_after_template = "console/floor.html"

    def size(self, layout: Layout) -> str:
        return f"{len(layout.cells[0])} by {len(layout.cells)} squares"
