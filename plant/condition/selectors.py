from plant.condition.models import Sensor


def sensors_for(names: list[str], station: str | None, machine: str | None) -> dict[str, Sensor]:
    """The sensor at this place that each name means, by its code or its quantity. An ambiguous name means none."""
    here = [s for s in Sensor.objects.filter(station=station) if not machine or s.machine_id in (None, machine)]
    matches = {
        name: [s for s in here if name.casefold() in (s.code.casefold(), s.quantity.casefold())] for name in names
    }
    return {name: found[0] for name, found in matches.items() if len(found) == 1}
