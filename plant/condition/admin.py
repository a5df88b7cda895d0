from plant.condition.tables import SENSORS
from shopfloor.core.console.tables import register_tables

register_tables(SENSORS)
