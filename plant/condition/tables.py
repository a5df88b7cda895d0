from plant.condition.models import Sensor
from shopfloor.core.tabular.table import Table

SENSORS = Table(
    "sensors",
    Sensor,
    ("code", "station", "machine", "quantity", "unit", "low", "high", "near"),
    filters=("station", "machine", "quantity"),
    vital=("low", "high"),
)
