"""Takes in what vehicles say. Track is freed only here, on a reported position."""

from collections.abc import Sequence
from datetime import timedelta

from plant.fleet import services
from plant.fleet.driver import Report
from plant.fleet.models import Agv, TransportJob
from plant.fleet.selectors import Unit, fleet
from plant.fleet.traffic.model import PICK
from plant.floor.selectors import current_floor
from shopfloor.core import clock
from shopfloor.core.actors import System
from shopfloor.core.writes import write

HEARTBEAT = timedelta(seconds=3)
"""A report that says nothing new is stored no more often than this."""

_VEHICLE = System("vehicle")
_COLUMNS = ("node", "battery_percent", "fault", "seen_at", "route", "released", "due_at")


def take_reports(reports: Sequence[Report]) -> None:
    with write():
        units = fleet()
        changed = {r.agv: units[r.agv].agv for r in reports if r.agv in units and _take(units[r.agv], r)}
        for code, agv in changed.items():
            Agv.objects.filter(code=code).update(**{column: getattr(agv, column) for column in _COLUMNS})


def _take(unit: Unit, report: Report) -> bool:
    """Apply a report to the row in memory; true if it is worth storing."""
    agv, now = unit.agv, clock.now()
    before = (agv.node, agv.route, agv.released, agv.fault)
    base = [step[0] for step in agv.route[: agv.released]]
    if report.node not in base:
        agv.route, agv.released = [[report.node, 0, ""]], 1
    elif passed := base.index(report.node):
        agv.route, agv.released = agv.route[passed:], agv.released - passed
    if report.halted:
        agv.route, agv.released = [[report.node, 0, ""]], 1
    node, tick, handling = agv.route[0]
    if handling and report.handled == handling:
        agv.route = [[node, tick, ""], *agv.route[1:]]
        if unit.job and _is_stop_of(unit.job, handling, node):
            state = TransportJob.State.LOADED if handling == PICK else TransportJob.State.DELIVERED
            services.move_job(_VEHICLE, unit.job, state)
    agv.node, agv.fault, agv.battery_percent = report.node, report.fault[:200], report.battery_percent

    progressed = before != (agv.node, agv.route, agv.released, agv.fault)
    unheard = now - agv.seen_at if agv.seen_at else timedelta.max
    # After a gap in its reports there is no telling how long it has had to drive, so its time starts again.
    if progressed or unheard > 3 * HEARTBEAT:
        agv.due_at = None
    if progressed or unheard >= HEARTBEAT:
        agv.seen_at = now
        return True
    return False


def _is_stop_of(job: TransportJob, handling: str, node: str) -> bool:
    """A route can outlive the job that it was made for by one tick."""
    floor, picking = current_floor(), handling == PICK
    at_the_place = floor.index.get(node) in floor.nodes_of(job.pickup_id if picking else job.destination_id)
    return at_the_place and picking == (job.state == TransportJob.State.ASSIGNED)
