"""How often the demo plant goes wrong, and where. Its history and its live timer both draw from here."""

from random import Random
from typing import NamedTuple


class Fault(NamedTuple):
    kind: str
    station: str
    agv: str
    severity: str


KIND_SHARES = {
    "part_shortage": 30,
    "torque_fault": 15,
    "quality_defect": 15,
    "agv_fault": 14,
    "overheat": 10,
    "robot_cell_fault": 7,
    "spill": 6,
    "near_miss": 3,
}
STATION_SHARES = {
    "part_shortage": {"F10": 8, "F30": 4, "T10": 3, "T20": 3, "M10": 2, "F20": 1, "B10": 1},
    "torque_fault": {"F10": 4, "M10": 1},
    "quality_defect": {"E10": 4, "P10": 2, "T20": 1},
    "overheat": {"F10": 2, "B20": 3},
    "robot_cell_fault": {"B10": 3, "P10": 2},
    "spill": {"F20": 4, "B20": 2, "P10": 1, "MC10": 1},
    "near_miss": {"F30": 2, "T10": 1, "M10": 1},
}
AGV_SHARES = {f"AGV-{number}": 3 if number == 3 else 1 for number in range(1, 9)}
SEVERITY_SHARES = {"low": 30, "medium": 52, "high": 15, "critical": 3}
FALSE_ALARM_SHARES = {"overheat": 0.25, "torque_fault": 0.15}


def draw(random: Random) -> Fault:
    def one_of(shares: dict[str, int]) -> str:
        return random.choices(list(shares), list(shares.values()))[0]

    kind = one_of(KIND_SHARES)
    station = one_of(STATION_SHARES[kind]) if kind in STATION_SHARES else ""
    agv = one_of(AGV_SHARES) if kind in ("agv_fault", "near_miss") else ""
    return Fault(kind, station, agv, one_of(SEVERITY_SHARES))
