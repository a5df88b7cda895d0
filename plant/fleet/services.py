"""Holds and transport jobs. The traffic controller acts on them at its next tick."""

from collections.abc import Iterable
from typing import Any

from plant.fleet.models import Agv, Hold, TransportJob
from plant.fleet.selectors import fleet
from plant.floor.models import Fence
from plant.floor.selectors import current_floor
from plant.leases import services as leases
from plant.leases.models import Lease
from shopfloor.core import clock, queue
from shopfloor.core.actors import Actor, require
from shopfloor.core.errors import Conflict, Refusal
from shopfloor.core.writes import record, write


def hold(actor: Actor, agv: str, *, owner: str, cause: str, fence: Fence | None = None) -> Hold:
    with write():
        details = {"cause": cause, "fence": fence}
        placed, new = Hold.objects.get_or_create(agv_id=agv, owner=owner, active=True, defaults=details)
        if new:
            record(actor, "agv.held", owner, agv=agv, cause=cause)
    return placed


def hold_those_inside(actor: Actor, fence: Fence, margin_m: float) -> list[str]:
    """Inside means that the fence or its margin touches track which the vehicle already has."""
    floor = current_floor()
    area = floor.within(fence.place, fence.radius_m + margin_m)
    inside = [
        code
        for code, node, route, released in Agv.objects.values_list("code", "node", "route", "released")
        if any(floor.index.get(name) in area for name in (node, *(step[0] for step in route[:released])))
    ]
    for code in inside:
        hold(actor, code, owner=fence.owner, cause=Hold.Cause.FENCE, fence=fence)
    return inside


def end_holds(actor: Actor, holds: Iterable[Hold], *, by: str, comment: str = "") -> None:
    with write():
        for held in holds:
            Hold.objects.filter(pk=held.pk).update(
                active=False, released_at=clock.now(), released_by=by, comment=comment
            )
            record(
                actor, "agv.released", held.owner, agv=held.agv_id, cause=held.cause, by=by, text={"comment": comment}
            )


def start_job(actor: Actor, **details: Any) -> TransportJob:
    with write():
        job = TransportJob.objects.create(**details)
        leases.take(Lease.Kind.AGV, job.agv_id, owner=job.lessee, urgency=job.urgency)
        record(actor, "job.assigned", job.lessee, job=job.pk, agv=job.agv_id, to=job.destination_id)
    return job


def order_transport(actor: Actor, *, agv: str, pickup: str, destination: str, load_kg: float) -> TransportJob:
    """Routine work, which any incident may take the vehicle from until it is loaded."""
    require(actor, "fleet.add_transportjob")
    if pickup == destination:
        raise Refusal("It is the same as the pickup.", "destination")
    for field, station in (("pickup", pickup), ("destination", destination)):
        if not current_floor().nodes_of(station):
            raise Refusal(f"{station} is not on the floor layout.", field)
    with write():
        unit = fleet()[agv]
        if load_kg > unit.agv.capacity_kg:
            raise Refusal(f"{agv} carries at most {unit.agv.capacity_kg:g} kg.", "load_kg")
        if unit.state != "idle":
            raise Conflict(f"{agv} is {unit.state}.", "agv")
        return start_job(
            actor, agv_id=agv, pickup_id=pickup, destination_id=destination, load_kg=load_kg, urgency=leases.ROUTINE
        )


def cancel_transport(actor: Actor, job: TransportJob) -> None:
    require(actor, "fleet.add_transportjob")
    with write():
        job.refresh_from_db()
        if job.owner or job.state != TransportJob.State.ASSIGNED:
            raise Conflict(f"This job is {job.owner}'s; roll that back." if job.owner else f"The job is {job.state}.")
        move_job(actor, job, TransportJob.State.CANCELLED)


def move_job(actor: Actor, job: TransportJob, state: str) -> None:
    """To its next state, if it is still live."""
    ended = state not in TransportJob.LIVE
    with write():
        live = TransportJob.objects.filter(pk=job.pk, state__in=TransportJob.LIVE)
        if not live.update(state=state, ended_at=clock.now() if ended else None):
            return
        record(actor, f"job.{state}", job.lessee, job=job.pk, agv=job.agv_id)
        if ended:
            leases.give_back(Lease.Kind.AGV, job.agv_id, owner=job.lessee)
        if ended and job.owner:
            queue.enqueue("incidents.advance", incident=job.owner, priority=5)
