from plant.lockout.models import IsolationPoint
from shopfloor.core.tabular.table import Table

ISOLATION_POINTS = Table(
    "isolation-points",
    IsolationPoint,
    ("machine", "label", "energy", "how", "stored"),
    key=("machine", "label"),
    filters=("machine", "energy"),
)
