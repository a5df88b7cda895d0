from plant.register.tables import TABLES
from shopfloor.core.console.tables import register_tables

register_tables(*TABLES)
