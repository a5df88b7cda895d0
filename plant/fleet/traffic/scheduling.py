"""Gives every vehicle a route that ends where it may stay, keeping as many of the present routes as it can."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from plant.fleet.traffic.model import PICK, Closure, Step, Stop, Vehicle, closed_from, fenced
from plant.floor.graph import TICKS_PER_SECOND, Array, Edge, Floor, Mover, Node, Nodes, Terrain, searches

GAP = 1
"""Ticks between one vehicle leaving a node and the next setting out for it. With none, late vehicles can deadlock."""
GRACE = 8 * TICKS_PER_SECOND
"""How long a vehicle that is still waiting for its route keeps its place from those routed before it."""

Reservation = tuple[int, int, int]


def schedule(floor: Floor, fleet: Sequence[Vehicle], closures: Sequence[Closure], dwell: float) -> list[Vehicle]:
    """No base changes. A vehicle whose stops are out of reach parks, and one that cannot even park stays put."""
    return _Scheduler(floor, closures, round(dwell * TICKS_PER_SECOND)).run(fleet) if fleet else []


def warm_up() -> None:
    """Have numba compile or load the searches now, on a floor of two nodes, and not while an incident waits."""
    nodes = [Node("a", 0, 0, Terrain.LANE), Node("b", 1, 0, Terrain.PARKING)]
    floor = Floor(nodes, [Edge(0, 1, drivable=True)], {})
    schedule(floor, [Vehicle("", Mover(1, 1), (Step(0, 0),), stops=(Stop(PICK, "a"),))], (), 1)


class _Scheduler:
    def __init__(self, floor: Floor, closures: Sequence[Closure], dwell: int) -> None:
        self.floor, self.closures, self.dwell = floor, closures, dwell
        self.fenced = fenced(floor, closures)
        self.never: int = searches().NEVER

    def run(self, fleet: Sequence[Vehicle]) -> list[Vehicle]:
        """Escalates step by step: route the few that need it; let the one that failed go first; re-route all; give up
        on that one. Each step is taken at most once for each vehicle, so it ends."""
        by_urgency = sorted(fleet, key=lambda vehicle: -vehicle.urgency)
        stuck = {vehicle.code for vehicle in fleet if vehicle.immobile}
        promoted: list[str] = []
        everyone = False
        while True:
            blocked = frozenset(step.node for v in fleet if v.code in stuck for step in v.base)
            free = [vehicle for vehicle in by_urgency if vehicle.code not in stuck]
            pending = [v for v in free if (everyone and v.horizon) or not self._is_served(v, blocked)]
            pending.sort(key=lambda v: -promoted.index(v.code) if v.code in promoted else 1)
            cut = stuck | {vehicle.code for vehicle in pending}
            kept = [vehicle.cut_to_base() if vehicle.code in cut else vehicle for vehicle in fleet]
            if not pending:
                return kept
            routed = self._route_in_turn(kept, [vehicle.code for vehicle in pending], blocked)
            if not isinstance(routed, str):
                return routed
            if routed not in promoted and routed != pending[0].code:
                promoted.append(routed)
            elif not everyone:
                everyone = True
            else:
                stuck.add(routed)
                everyone = False

    def _errand(self, vehicle: Vehicle, blocked: Nodes) -> tuple[tuple[Stop, ...], Nodes, Nodes]:
        """The stops that it can reach, the places where it can then rest, and what is closed to it."""
        floor, here = self.floor, vehicle.base[-1].node
        closed = closed_from(floor, self.closures, here) | blocked
        stops = () if here in self.fenced else vehicle.stops
        legs = [floor.nodes_of(stop.place) - closed for stop in stops]
        if legs and floor.way(vehicle.mover, frozenset([here]), legs, closed) is None:
            stops = ()
        return stops, floor.parking - self.fenced - blocked, closed

    def _is_served(self, vehicle: Vehicle, blocked: Nodes) -> bool:
        stops, resting, closed = self._errand(vehicle, blocked)
        handled = [step for step in vehicle.path if step.handling]
        if len(handled) != len(stops) or any(step.node in closed for step in vehicle.horizon):
            return False
        if any(
            step.handling != stop.handling or step.node not in self.floor.nodes_of(stop.place)
            for step, stop in zip(handled, stops, strict=True)
        ):
            return False
        end = vehicle.path[-1].node
        wanted = (vehicle.needs_charge and resting & self.floor.chargers) or resting
        if end in wanted or (vehicle.horizon and (end in resting or handled)):
            return True
        return bool(self.floor.table(vehicle.mover, wanted, closed)[end] >= self.never)

    def _route_in_turn(self, fleet: list[Vehicle], pending: list[str], blocked: Nodes) -> list[Vehicle] | str:
        """The whole fleet, or the code of the first vehicle for which there was no route."""
        # One that is parked keeps its place until it has a route, so it can always wait for the others to pass.
        in_the_way = {v.code for v in fleet if v.code in pending and not self._is_parked(v)}
        vehicles = {vehicle.code: vehicle for vehicle in self._retimed(fleet, in_the_way)}
        reserved = {code: list(self._reservations(v, waiting=code in in_the_way)) for code, v in vehicles.items()}
        for code in sorted(pending, key=lambda code: code not in in_the_way):
            reserved[code].pop()
            busy = np.array(sorted(row for rows in reserved.values() for row in rows), np.int64).reshape(-1, 3)
            routed = self._route(vehicles[code], busy, blocked)
            if routed is None:
                return code
            vehicles[code], reserved[code] = routed, list(self._reservations(routed, waiting=False))
        return list(vehicles.values())

    def _is_parked(self, vehicle: Vehicle) -> bool:
        return vehicle.path[-1].node in self.floor.parking

    def _route(self, vehicle: Vehicle, busy: Array, blocked: Nodes) -> Vehicle | None:
        """Through its stops to a place to rest; failing that, straight to one, to try again from there."""
        floor, here = self.floor, vehicle.base[-1].node
        stops, resting, closed = self._errand(vehicle, blocked)
        vacant = resting.difference(busy[busy[:, 2] == self.never, 0].tolist())
        for errand in dict.fromkeys([stops, ()]):
            legs = [floor.nodes_of(stop.place) - closed for stop in errand]
            last = legs[-1] if legs else frozenset([here])
            endings = [vacant & floor.chargers, vacant] if vehicle.needs_charge else [vacant]
            if floor.way(vehicle.mover, last, [vacant], closed) is None:
                endings = [last]
            for ending in filter(None, endings):
                if routed := self._search(vehicle, errand, [*legs, ending], closed, busy):
                    return routed
        return None

    def _search(
        self, vehicle: Vehicle, stops: Sequence[Stop], legs: list[Nodes], closed: Nodes, busy: Array
    ) -> Vehicle | None:
        floor, mover, path = self.floor, vehicle.mover, list(vehicle.path)
        tables = np.stack([floor.table(mover, goals, closed) for goals in legs])
        graph = (floor.offsets, floor.targets, floor.ticks(mover), floor.mask(closed))
        ready = self._arrival(vehicle, len(path) - 1)
        found = searches().safe_interval_path(*graph, busy, GAP, tables, self.dwell, path[-1].node, ready)
        reached = 0
        for node, tick, stage in found[1:].tolist():
            if stage > reached:
                path[-1], reached = path[-1]._replace(handling=stops[reached].handling), stage
            else:
                path.append(Step(node, tick))
        return replace(vehicle, path=tuple(path)) if len(found) else None

    def _retimed(self, fleet: list[Vehicle], waiting: set[str]) -> list[Vehicle]:
        """The same routes in the same passing order, timed from now and from where the vehicles really are."""
        order = sorted((step.tick if i else -1, n, i) for n, v in enumerate(fleet) for i, step in enumerate(v.path))
        free_at: dict[int, int] = {}
        ready = [0] * len(fleet)
        paths: list[list[Step]] = [[] for _ in fleet]
        for _, number, index in order:
            vehicle = fleet[number]
            step, tick = vehicle.path[index], 0
            if index:
                left = vehicle.path[index - 1].node
                tick = max(ready[number], free_at.get(step.node, -GAP) + GAP)
                ready[number] = free_at[left] = tick + self._edge_ticks(vehicle, left, step.node)
            ready[number] += self.dwell if step.handling else 0
            if vehicle.code in waiting and index == len(vehicle.path) - 1:
                free_at[step.node] = ready[number] + GRACE
            paths[number].append(step._replace(tick=tick))
        return [replace(vehicle, path=tuple(path)) for vehicle, path in zip(fleet, paths, strict=True)]

    def _reservations(self, vehicle: Vehicle, *, waiting: bool) -> Iterable[Reservation]:
        last = len(vehicle.path) - 1
        leaves_end = self._arrival(vehicle, last) + GRACE if waiting else self.never
        for index, step in enumerate(vehicle.path):
            # A base is the vehicle's already, however long it will take to get there.
            since = step.tick if index >= vehicle.released else 0
            yield step.node, since, self._arrival(vehicle, index + 1) if index < last else leaves_end

    def _arrival(self, vehicle: Vehicle, index: int) -> int:
        step = vehicle.path[index]
        return step.tick + self._edge_ticks(vehicle, vehicle.path[index - 1].node, step.node) if index else 0

    def _edge_ticks(self, vehicle: Vehicle, source: int, target: int) -> int:
        return round(self.floor.seconds(vehicle.mover, source, target) * TICKS_PER_SECOND)
