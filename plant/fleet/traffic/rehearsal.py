"""Plays routes forward in memory, through the same executor as the live floor."""

import heapq
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from plant.fleet.traffic.model import DROP, Closure, Vehicle
from plant.fleet.traffic.passing import PassingOrder
from plant.floor.graph import Floor


@dataclass
class Rehearsal:
    delivered: dict[str, float] = field(default_factory=dict)
    """Seconds until each vehicle has set its load down."""
    collision: tuple[str, str] | None = None


def rehearse(
    floor: Floor, fleet: Sequence[Vehicle], closures: Sequence[Closure], dwell: float, until: Collection[str]
) -> Rehearsal:
    """Play until the vehicles named have delivered, two collide, or nothing moves any more."""
    order, result = PassingOrder(floor, fleet, closures), Rehearsal()
    # Kept apart from the executor's queues, so that it can catch them out.
    occupant = {vehicle.path[0].node: vehicle.code for vehicle in fleet}
    idle = {vehicle.code: vehicle for vehicle in fleet if not vehicle.immobile}
    events: list[tuple[float, str, Vehicle]] = []
    now = 0.0
    while not all(code in result.delivered for code in until):
        order.release()
        for code, vehicle in list(idle.items()):
            here, ahead = order.position(code), order.next_step(code)
            if here.handling:
                heapq.heappush(events, (now + dwell, code, idle.pop(code)))
            elif ahead:
                if occupant.setdefault(ahead.node, code) != code:
                    result.collision = (code, occupant[ahead.node])
                    return result
                heapq.heappush(
                    events, (now + floor.seconds(vehicle.mover, here.node, ahead.node), code, idle.pop(code))
                )
        if not events:
            break
        now, code, idle_again = heapq.heappop(events)
        idle[code], here = idle_again, order.position(code)
        if here.handling:
            order.handled(code)
            if here.handling == DROP:
                result.delivered[code] = now
        else:
            order.arrived(code)
            del occupant[here.node]
    return result
