from functools import lru_cache

from plant.floor.graph import Floor
from plant.floor.grid import compile_grid
from plant.floor.models import Fence, Layout
from plant.register.models import Station
from plant.register.selectors import current_register, parameters
from shopfloor.core.site import per_revision

# Most edits leave the floor as it was, and its distance tables are worth keeping.
_compiled = lru_cache(maxsize=2)(compile_grid)


@per_revision
def current_layout() -> Layout | None:
    return Layout.objects.order_by("pk").last()


@per_revision
def current_floor() -> Floor:
    layout = current_layout()
    cells = tuple(map(tuple, layout.cells)) if layout else ()
    crossings = frozenset(current_register().stations_of_kind(Station.Kind.CROSSING))
    return _compiled(cells, parameters()["cell_size_m"], crossings)


def active_fences() -> list[Fence]:
    return list(Fence.objects.filter(active=True).order_by("pk"))


def covers(floor: Floor, fence: Fence, place: str) -> bool:
    """Whether someone at `place` is inside. Where the map does not show the fence, only its own place is."""
    mapped = floor.nodes_of(fence.place)
    return place == fence.place or bool(mapped and floor.nodes_of(place) & floor.within(fence.place, fence.radius_m))
