"""Execution by passing order, never by the clock. The live floor and the dry run both release track here."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

from plant.fleet.traffic.model import Closure, Step, Vehicle, closed_from
from plant.floor.graph import Floor

STEPS_AHEAD = 2
"""Enough to drive without a pause. A base cannot be recalled, so it is no longer than that."""


class PassingOrder:
    """Each node has a queue of the vehicles that will pass it. A vehicle gets the nodes whose queue it heads."""

    def __init__(self, floor: Floor, fleet: Sequence[Vehicle], closures: Sequence[Closure]) -> None:
        self.floor, self.closures = floor, closures
        self._vehicles = {vehicle.code: vehicle for vehicle in fleet}
        self._paths = {vehicle.code: deque(vehicle.path) for vehicle in fleet}
        self._released = {vehicle.code: vehicle.released for vehicle in fleet}
        self._queues: dict[int, deque[str]] = defaultdict(deque)
        visits = ((i >= v.released, step.tick, v.code, step.node) for v in fleet for i, step in enumerate(v.path))
        for *_, code, node in sorted(visits):
            self._queues[node].append(code)

    def vehicle(self, code: str) -> Vehicle:
        return replace(self._vehicles[code], path=tuple(self._paths[code]), released=self._released[code])

    def position(self, code: str) -> Step:
        return self._paths[code][0]

    def next_step(self, code: str) -> Step | None:
        """Where the vehicle may drive now."""
        return self._paths[code][1] if self._released[code] > 1 else None

    def release(self) -> None:
        for code in self._paths:
            self._extend(code, may_stop_on_crossing=False)
        moving = (code for code, vehicle in self._vehicles.items() if not vehicle.immobile)
        # Routes are timed node by node, so now and then the only way on for everyone is for one to wait on a crossing.
        if not any(self.next_step(code) or self.position(code).handling for code in moving):
            for code in self._paths:
                self._extend(code, may_stop_on_crossing=True)

    def arrived(self, code: str) -> None:
        """The vehicle has reported its next node, which frees the one behind it."""
        self._queues[self._paths[code].popleft().node].popleft()
        self._released[code] -= 1

    def handled(self, code: str) -> None:
        self._paths[code][0] = self._paths[code][0]._replace(handling="")

    def _extend(self, code: str, *, may_stop_on_crossing: bool) -> None:
        path, count = self._paths[code], self._released[code]
        if self._vehicles[code].immobile or count > STEPS_AHEAD or count == len(path):
            return
        closed = closed_from(self.floor, self.closures, path[count - 1].node)
        while count < len(path) and self._released[code] <= STEPS_AHEAD and not path[count - 1].handling:
            node = path[count].node
            # A node that it comes back to is already in its base, and the head of that queue is the earlier visit.
            revisit = any(path[earlier].node == node for earlier in range(count))
            if revisit or node in closed or self._queues[node][0] != code:
                return
            count += 1
            if may_stop_on_crossing or node not in self.floor.crossings:
                self._released[code] = count
