"""An incident's row, read into the plain data that the rules use."""

from django.db.models import Count

from incidents.models import Incident
from incidents.safety.facts import Case, Delivery, Series
from plant.condition.selectors import sensors_for
from plant.people.skills import SPILL_SKILLS
from plant.register.models import Zone
from plant.register.selectors import Register, parameters


def case_of(incident: Incident, register: Register) -> Case:
    station = register.stations.get(incident.station_id or "")
    machine = register.machines.get(incident.machine_id or "")
    machines = [machine] if machine else register.machines_at.get(incident.station_id or "", [])
    real, noise = (0, 0) if incident.witnessed else past_alarms(incident)
    return Case(
        incident.code,
        incident.kind,
        incident.severity,
        incident.occurred_at,
        incident.place,
        station=incident.station_id or "",
        machines=tuple(machine.code for machine in machines),
        robot_cell=any(machine.robot_cell for machine in machines),
        agv=incident.agv_id or "",
        substance=incident.substance,
        spill_skill=spill_skill(incident, register),
        delivery=Delivery(**incident.delivery) if incident.delivery else None,
        autonomy=station.zone.autonomy if station else _strictest_autonomy(register),
        witnessed=incident.witnessed,
        readings=_readings(incident),
        real_before=real,
        noise_before=noise,
        buffer_minutes=station.buffer_minutes if station else 0,
    )


def spill_skill(incident: Incident, register: Register) -> str:
    substance = register.substances.get(incident.substance.casefold())
    return str(SPILL_SKILLS[substance.level]) if substance else ""


def past_alarms(incident: Incident) -> tuple[int, int]:
    """How many of this kind at this spot were found real, and how many false."""
    past = Incident.objects.filter(kind=incident.kind, spot=incident.spot)
    counts = dict(past.values_list("outcome").annotate(count=Count("*")))
    return counts.get(Incident.Outcome.REAL, 0), counts.get(Incident.Outcome.NOISE, 0)


def _strictest_autonomy(register: Register) -> str:
    """With no station to go by, it could be in any zone."""
    levels = {station.zone.autonomy for station in register.stations.values()}
    return min(levels, key=Zone.Autonomy.values.index, default=Zone.Autonomy.SUPERVISED.value)


def _readings(incident: Incident) -> tuple[Series, ...]:
    if not incident.readings:
        return ()
    stale_after = parameters()["reading_stale_minutes"] * 60
    sensors = sensors_for(list(incident.readings), incident.station_id, incident.machine_id)
    series = []
    for name, readings in sorted(incident.readings.items()):
        fresh = tuple(value for age, value in readings if age <= stale_after)
        sensor = sensors.get(name)
        series.append(
            Series(name, fresh, sensor.unit, sensor.low, sensor.high, sensor.near) if sensor else Series(name, fresh)
        )
    return tuple(series)
