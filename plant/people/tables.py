from pathlib import Path

from plant.people.models import Absence, Certificate, OnCall, Qualification, Shift, Worker
from shopfloor.core.tabular.table import Table

SHIFTS = Table("shifts", Shift, ("code", "name", "starts", "ends", "days"))
WORKERS = Table(
    "workers",
    Worker,
    ("code", "name", "shift", "station", "account", "active"),
    filters=("shift", "station", "active"),
)
ABSENCES = Table(
    "absences", Absence, ("worker", "starts_at", "ends_at"), key=("worker", "starts_at"), filters=("worker",)
)
QUALIFICATIONS = Table(
    "qualifications",
    Qualification,
    ("code", "name", "counts_as"),
    filters=("counts_as",),
    starter=Path(__file__).with_name("qualifications.csv"),
)
CERTIFICATES = Table(
    "certificates",
    Certificate,
    ("worker", "qualification", "issued_on", "expires_on"),
    key=("worker", "qualification"),
    filters=("worker", "qualification"),
    vital=("expires_on",),
)


ON_CALL = Table("on-call", OnCall, ("code", "role", "account", "deputy", "starts", "ends", "days"), filters=("role",))
