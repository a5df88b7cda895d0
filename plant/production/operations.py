from functools import partial

from plant.production import services
from plant.production.models import UnitHold
from shopfloor.core.operations import Operation, text_input

UNIT_HOLD_OPERATIONS = tuple(
    Operation(
        name,
        f"{name.title()} the units",
        "production.release",
        partial(services.decide, state=state),
        {"comment": text_input("Why", required=True)},
        meaning=meaning,
        offered=lambda hold: hold.state == UnitHold.State.HELD and hold.until is not None,
    )
    for name, state, meaning in [
        ("release", UnitHold.State.RELEASED, "These units have been checked and are fit to go on."),
        ("scrap", UnitHold.State.SCRAPPED, "These units are to be scrapped."),
    ]
)
