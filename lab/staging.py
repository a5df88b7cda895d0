"""Sets the simulated plant up as a report's `simulate` describes, and then makes the report."""

from typing import Any

from rest_framework import serializers

from incidents.models import Incident
from incidents.services.reporting import NewReport, report
from lab.models import Script
from plant.fleet import services as fleet_services
from plant.fleet.models import Agv, TransportJob
from plant.fleet.selectors import fleet
from plant.leases.services import ROUTINE
from plant.register.models import Station
from plant.register.selectors import parameters
from shopfloor.core.actors import Actor, System
from shopfloor.core.api.strict import StrictSerializer, validated
from shopfloor.core.writes import write

STAGE = System("simulation")


class GivenJob(StrictSerializer):
    agv = serializers.PrimaryKeyRelatedField(queryset=Agv.objects.all())
    pickup = serializers.PrimaryKeyRelatedField(queryset=Station.objects.all())
    destination = serializers.PrimaryKeyRelatedField(queryset=Station.objects.all())
    loaded = serializers.BooleanField(default=False)

    def validate(self, job: dict[str, Any]) -> dict[str, Any]:
        if job["pickup"] == job["destination"]:
            raise serializers.ValidationError({"destination": "It is the same as the pickup."})
        return job


class Given(StrictSerializer):
    jobs = serializers.ListField(child=GivenJob(), max_length=50, default=list)


class Simulate(StrictSerializer):
    given = Given(required=False)
    stall_agv_after_s = serializers.FloatField(min_value=0, required=False)
    finding = serializers.ChoiceField([Incident.Outcome.REAL, Incident.Outcome.NOISE], required=False)


class Body(StrictSerializer):
    simulate = Simulate()


def report_staged(actor: Actor, said: NewReport, simulate: dict[str, Any]) -> tuple[Incident, bool]:
    script = validated(Body, {"simulate": simulate})["simulate"]
    with write():
        for job in script.pop("given", {}).get("jobs", ()):
            _give(**job)
        incident, new = report(actor, said)
        if script:
            Script.objects.update_or_create(incident=incident.code, defaults=script)
    return incident, new


def _give(agv: Agv, pickup: Station, destination: Station, loaded: bool) -> None:
    """A vehicle that is already busy or held is left as it is."""
    unit = fleet()[agv.code]
    if unit.job or unit.must_halt:
        return
    load_kg = min(agv.capacity_kg, parameters()["kit_kg"])
    job = fleet_services.start_job(
        STAGE, agv=agv, pickup=pickup, destination=destination, load_kg=load_kg, urgency=ROUTINE
    )
    if loaded:
        fleet_services.move_job(STAGE, job, TransportJob.State.LOADED)
