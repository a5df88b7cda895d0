from plant.lockout import services
from plant.lockout.models import Permit
from shopfloor.core.operations import Operation

PERMIT_OPERATIONS = (
    Operation(
        "verify", "Isolation verified", "people.work", services.verify, offered=lambda p: p.state == Permit.State.OPEN
    ),
    Operation("release", "Lock removed", "people.work", services.release, offered=lambda p: p.state in Permit.LIVE),
)
