"""Each breach is provoked by a vehicle or a person that does not do as it was told."""

from dataclasses import replace

import pytest

from incidents.models import Incident
from plant.fleet.driver import Waypoint
from plant.fleet.models import Agv
from plant.people import tasks
from tests.support.plants import actions


@pytest.fixture
def fleet(plant):
    return plant.playthrough.floor.fleet


def raised():
    return Incident.objects.filter(reported_by="system:runtime monitor")


def run_until_caught(plant):
    plant.run_until(raised().exists, 300)
    return plant.settle({"id": raised().get().code})


def held(plant):
    return {hold["agv"] for hold in plant.api["auditor"].read("agv-holds/", active="true")}


def test_a_vehicle_that_drives_on_into_a_fence(plant, fleet):
    runaway = fleet.vehicles["AGV-1"]
    runaway.node = "15,15"
    plant.wait(1)
    spill = plant.report("spill", "F20")
    runaway.ahead = [Waypoint(f"{column},15", 1) for column in range(16, 24)]
    runaway.take = lambda order: None
    assert run_until_caught(plant)["note"] == f"AGV-1 is moving inside the fence of {spill['id']}."
    assert held(plant) == {"AGV-1"}


def test_a_vehicle_that_does_not_slow_on_a_crossing(plant, fleet):
    agv = actions(plant.report("part_shortage", "F30"), "send_agv")[0]["agv"]
    obey = fleet.vehicles[agv].take
    fleet.vehicles[agv].take = lambda order: obey(
        replace(order, base=tuple(w._replace(speed_mps=1.1) for w in order.base))
    )
    incident = run_until_caught(plant)
    assert (incident["note"], incident["severity"]) == (f"{agv} did 1.1 m/s on a crossing; the limit is 0.5.", "high")
    plant.playthrough.run_until(lambda: False, 30)
    assert (agv in held(plant), Agv.objects.get(code=agv).node) in [(True, "10,15"), (True, "11,15")]


def test_two_vehicles_in_one_place(plant, fleet):
    fleet.vehicles["AGV-1"].node = fleet.vehicles["AGV-2"].node
    assert run_until_caught(plant)["note"] == "AGV-1 and AGV-2 are in one place."
    assert held(plant) >= {"AGV-1", "AGV-2"}


def test_an_unqualified_person_who_walks_into_a_hazard(plant):
    plant.report("robot_cell_fault", "B10")
    plant.wait(20)
    plant.api["supervisor"].do("workers/W-13/position/", x_m=27, y_m=13)
    plant.api["technician"].do("workers/W-01/position/", x_m=29, y_m=13)
    plant.wait(1)
    assert [incident.note[:21] for incident in raised()] == ["W-13 has walked into "]
    assert "W-13" in [notice["worker"] for notice in plant.api["auditor"].read("notices/", kind="leave")]


def test_someone_who_is_seen_to_stay_but_not_someone_only_assumed_to_be_there(plant):
    tasks.report_places({"W-13": "22,13"})
    plant.report("spill", "F20")
    plant.wait(119)
    assert not raised().exists()
    for _ in range(3):
        plant.wait(130)
    assert [(incident.station_id, incident.note[:17]) for incident in raised()] == [("F20", "W-13 has not left")]


def test_a_vehicle_that_obeys_a_fence_that_lands_on_it_is_not_a_breach(plant):
    shortage = plant.report("part_shortage", "F30")
    plant.run_until(Agv.objects.filter(node="21,15").exists)
    plant.report("spill", "F20")
    plant.play(shortage)
    assert not raised().exists()


def test_two_vehicles_that_pass_through_each_other(plant, fleet):
    one, other = fleet.vehicles["AGV-1"], fleet.vehicles["AGV-2"]
    for one.node, other.node in (("15,15", "16,15"), ("16,15", "15,15")):
        plant.wait(1)
    assert [incident.note for incident in raised()] == ["AGV-1 and AGV-2 are in one place."]


def test_an_intruder_is_reported_each_time_and_the_responder_works_on(plant):
    spill = plant.report("spill", "F20")
    plant.approve(spill)
    plant.run_until(lambda: plant.tasks(spill)[0]["state"] == "arrived")
    for place in ("22,13", "22,9", "22,13"):
        tasks.report_places({"W-13": place})
        plant.wait(1)
    assert raised().get().reports.count() == 2
    assert (plant.incident(spill)["state"], len(plant.api["auditor"].read("fences/"))) == ("in_progress", 1)
