"""Random floors, errands, fences and stalls, watched by a validator that knows nothing of how routes are made."""

from dataclasses import replace
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plant.fleet.traffic.model import DROP, PICK, Closure, Step, Stop, Vehicle
from plant.fleet.traffic.passing import PassingOrder
from plant.fleet.traffic.rehearsal import rehearse
from plant.fleet.traffic.scheduling import schedule
from plant.floor.graph import Mover
from plant.floor.grid import compile_grid

_SHORT = {"=": "lane", "p": "park", "x": "cross", "w": "walk"}
CORRIDOR = ["p#A#p", "=====", "p#B#p"]
RING = ["#p#p#A#p#", "#>>>x>>v#", "B^#####vC", "#^<<x<<<#", "#p#p#D#p#"]
HALL = ["p#p#p#p#p", "====x====", "====x====", "=#A#w#B#=", "====x====", "#C#p#p#D#"]


def floor_of(drawing):
    return compile_grid([[_SHORT.get(mark, mark) for mark in row] for row in drawing], 2)


def vehicle(floor, code, node, *places):
    stops = tuple(Stop(handling, place) for handling, place in zip((PICK, DROP), places, strict=False))
    return Vehicle(code, Mover(1, 0.5), (Step(floor.index[node], 0),), stops=stops)


def mark_at(drawing, floor, node):
    column, row = map(int, floor.nodes[node].name.split(","))
    return drawing[row][column], column, row


def assert_legal_move(drawing, floor, source, target):
    (from_mark, x0, y0), (to_mark, x1, y1) = mark_at(drawing, floor, source), mark_at(drawing, floor, target)
    against = {(1, 0): "<", (-1, 0): ">", (0, 1): "^", (0, -1): "v"}[x1 - x0, y1 - y0]
    assert to_mark not in "#w."
    assert against not in (from_mark, to_mark) or from_mark in "pABCD" or to_mark in "pABCD"


def work_a_shift(drawing, random, errands):
    """Vehicles move one at a time, in any order, so each is arbitrarily late. Gives how many loads were delivered."""
    floor = floor_of(drawing)
    bays = sorted(floor.parking)
    fleet = [
        replace(vehicle(floor, str(node), floor.nodes[node].name), mover=Mover(random.uniform(0.5, 1.5), 0.5))
        for node in random.sample(bays, random.randint(2, len(bays)))
    ]
    closures, delivered, handed_out = [], 0, 0
    for turn in range(errands * 400):
        idle = [number for number, each in enumerate(fleet) if not each.stops]
        if idle and handed_out < errands and random.random() < 0.3:
            number, (pickup, destination) = random.choice(idle), random.sample(sorted(floor.stations), 2)
            fleet[number] = replace(fleet[number], stops=(Stop(PICK, pickup), Stop(DROP, destination)))
            handed_out += 1
        if turn % 25 == 0:
            place = random.choice(floor.nodes).name
            clear = not any(step.node in floor.within(place, 2) for each in fleet for step in each.base)
            closures = [Closure(place, 2)] if clear and handed_out < errands and random.random() < 0.4 else []

        bases = [[step.node for step in each.base] for each in fleet]
        routed = schedule(floor, fleet, closures, dwell=2)
        assert [[step.node for step in each.base] for each in routed] == bases
        order = PassingOrder(floor, routed, closures)
        order.release()
        given_track = [step.node for each in routed for step in order.vehicle(each.code).base]
        assert len(given_track) == len(set(given_track))

        able = [each for each in routed if order.position(each.code).handling or order.next_step(each.code)]
        mover = random.choice(able) if able else None
        if mover is None:
            assert closures or not any(each.stops for each in routed), "Deadlock."
        elif (here := order.position(mover.code)).handling:
            assert (here.handling, mark_at(drawing, floor, here.node)[0]) == mover.stops[0]
            order.handled(mover.code)
            delivered += here.handling == DROP
        else:
            ahead = order.next_step(mover.code).node
            assert_legal_move(drawing, floor, here.node, ahead)
            assert not any(ahead in floor.within(*closure) for closure in closures)
            order.arrived(mover.code)
        fleet = [order.vehicle(each.code) for each in routed]
        if mover and here.handling:
            fleet = [replace(each, stops=each.stops[1:]) if each.code == mover.code else each for each in fleet]
        if delivered == errands:
            break
    return delivered


@settings(max_examples=60)
@given(st.sampled_from([CORRIDOR, RING, HALL]), st.integers(0, 10**6))
def test_late_vehicles_never_collide_or_deadlock(drawing, seed):
    assert work_a_shift(drawing, Random(seed), 12) == 12


@pytest.mark.long
@pytest.mark.parametrize("drawing", [CORRIDOR, RING, HALL])
def test_the_same_for_many_more_shifts(drawing):
    assert [seed for seed in range(300) if work_a_shift(drawing, Random(seed), 30) != 30] == []


def test_a_lone_vehicle_takes_the_shortest_way_and_slows_on_the_crossing():
    floor = floor_of(["A==x==B", "p######"[::-1], "#######"])
    routed = schedule(floor, [vehicle(floor, "v", "0,0", "A", "B")], (), dwell=3)
    assert rehearse(floor, routed, (), 3, until=["v"]).delivered == {"v": 3 + 4 * 2 + 2 * 4 + 3}


def test_a_broken_vehicle_is_driven_round_or_else_waited_for():
    floor = floor_of(HALL)
    broken = replace(vehicle(floor, "broken", "3,2"), immobile=True)
    routed = schedule(floor, [broken, vehicle(floor, "v", "0,0", "A", "B")], (), dwell=1)
    assert "v" in rehearse(floor, routed, (), 1, until=["v"]).delivered
    floor = floor_of(CORRIDOR)
    broken = replace(vehicle(floor, "broken", "2,1"), immobile=True)
    routed = schedule(floor, [broken, vehicle(floor, "v", "0,0", "A", "B")], (), dwell=1)
    assert [len(each.path) for each in routed] == [1, 1]


def test_the_rehearsal_catches_track_that_was_given_twice():
    floor = floor_of(CORRIDOR)
    towards_each_other = [
        Vehicle(code, Mover(1, 1), (Step(floor.index[start], 0), Step(floor.index["1,1"], 1, DROP)), released=2)
        for code, start in (("east", "0,1"), ("west", "2,1"))
    ]
    assert rehearse(floor, towards_each_other, (), 1, until=["east"]).collision == ("west", "east")
