import json

import pytest
from django.db import IntegrityError

from incidents.models import Plan
from shopfloor.core import clock
from tests.support.plants import PASSWORD, SIGNED, actions, pending


@pytest.fixture
def spill(plant):
    return plant.report("spill", "F20")


def decide(plant, incident, user="officer", verb="approve", **body):
    return plant.api[user].post(f"approvals/{pending(incident)}/{verb}/", json=SIGNED | body)


def test_an_approval_is_a_signature_on_one_plan(plant, spill):
    approval = decide(plant, spill).json()
    assert (approval["state"], approval["signed_name"]) == ("approved", "Demo safety officer")
    (entry,) = plant.api["auditor"].read("journal/", action="approval.approved")
    assert json.loads(entry["body"])["data"]["digest"] == spill["plan"]["digest"]
    assert SIGNED["comment"] not in entry["body"]
    assert decide(plant, spill, "officer2").status_code == 409
    assert len(plant.tasks(spill)) == 1


@pytest.mark.parametrize("user", ["admin", "manager", "supervisor", "planner", "technician", "auditor"])
@pytest.mark.parametrize("verb", ["approve", "reject"])
def test_only_an_officer_decides_a_hazard(plant, spill, user, verb):
    assert decide(plant, spill, user, verb).status_code == 403
    assert plant.incident(spill)["state"] == "awaiting_approval"


def test_a_wrong_password_signs_nothing_and_is_throttled(plant, spill):
    path = f"approvals/{pending(spill)}/approve/"
    guesses = [
        plant.api["officer"]
        .post(path, json={"password": f"guess {n}"}, headers={"Idempotency-Key": str(n)})
        .status_code
        for n in range(10)
    ]
    assert guesses == [403] * 9 + [429]
    assert decide(plant, spill).status_code == 429
    assert decide(plant, spill, "officer2").status_code == 200


def test_nobody_approves_a_plan_that_sends_them(plant, spill):
    plant.api["admin"].edit(f"workers/{actions(spill, 'send_person')[0]['worker']}/", account="officer")
    assert "sends you" in decide(plant, spill).json()["detail"]
    assert decide(plant, spill, "officer2").status_code == 200


def test_a_rejection_needs_a_reason_and_leaves_the_fence(plant, spill):
    assert list(decide(plant, spill, verb="reject", comment=" ").json()["errors"]) == ["comment"]
    decide(plant, spill, verb="reject", comment="Wait for the fitter.")
    incident = plant.play(spill)
    assert (incident["state"], incident["decision"], incident["fences"][0]["active"]) == ("held", "SAFE_HOLD", True)
    assert plant.tasks(incident) == []
    plant.api["officer"].do(f"incidents/{spill['id']}/replan/")
    assert plant.settle(spill)["state"] == "awaiting_approval"


def test_silence_never_approves(plant, spill):
    plant.wait(3601)
    incident = plant.incident(spill)
    assert [approval["state"] for approval in incident["approvals"]] == ["expired", "pending"]
    assert (plant.tasks(incident), incident["fences"][0]["active"]) == ([], True)
    assert decide(plant, spill).status_code == 409


def test_an_expired_approval_cannot_be_signed_even_before_the_sweep_finds_it(plant, spill):
    plant.clock.advance(3601)
    assert "expired" in decide(plant, spill).json()["detail"]


def test_a_plan_whose_responder_has_gone_home_is_superseded(plant, spill):
    gone = actions(spill, "send_person")[0]["worker"]
    plant.api["supervisor"].do("absences/", worker=gone, starts_at=str(clock.now()), ends_at=str(clock.after(9999)))
    response = decide(plant, spill)
    assert (response.status_code, f"{gone} is absent" in response.json()["detail"]) == (409, True)
    incident = plant.settle(spill)
    assert [approval["state"] for approval in incident["approvals"]] == ["superseded", "pending"]
    assert actions(incident, "send_person")[0]["worker"] != gone
    assert plant.tasks(incident) == []


def test_a_plan_that_now_needs_more_authority_is_superseded(plant, spill):
    plant.api["officer"].edit("zones/FINAL/", autonomy="advisory")
    assert decide(plant, spill).status_code == 409


def test_a_change_that_breaks_no_rule_leaves_the_approval_good(plant, spill):
    plant.report("part_shortage", "T10")
    plant.api["admin"].edit("stations/F20/", name="Fluids")
    plant.wait(40 * 60)
    assert decide(plant, spill).status_code == 200


def test_only_a_sign_off_lifts_a_fence(plant, spill):
    overlapping = plant.report("near_miss", "F20")
    plant.sign_off(overlapping)
    plant.api["officer"].do(f"incidents/{overlapping['id']}/close/", finding="Reported twice.")
    plant.approve(spill)
    fence = f"fences/{spill['fences'][0]['id']}/sign-off/"
    assert "has not finished" in plant.api["officer"].post(fence, json=SIGNED).json()["detail"]
    assert plant.play(spill)["fences"][0]["active"]
    assert plant.api["supervisor"].post(fence, json=SIGNED).status_code == 403
    assert plant.api["officer"].post(fence, json={"password": PASSWORD + "!"}).status_code == 403
    assert plant.api["officer"].post(f"incidents/{spill['id']}/close/", json={}).status_code == 409
    assert plant.api["officer"].do(fence, **SIGNED)["active"] is False
    assert plant.api["officer"].post(fence, json=SIGNED).status_code == 409


@pytest.mark.on("sqlite", "postgres")
def test_the_database_lets_no_plan_change(spill):
    with pytest.raises(IntegrityError, match="append-only"):
        Plan.objects.update(actions=[])


def test_work_never_goes_ahead_behind_a_fence_that_was_signed_off_early(plant, spill):
    plant.sign_off(spill)
    assert decide(plant, spill).status_code == 409
    plant.api["officer"].do(f"incidents/{spill['id']}/replan/")
    assert [fence["active"] for fence in plant.settle(spill)["fences"]] == [False, True]
