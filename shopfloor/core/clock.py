"""The one source of time, real or simulated."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta


@dataclass
class SimulatedClock:
    time: datetime

    def advance(self, seconds: float) -> None:
        self.time += timedelta(seconds=seconds)


_simulated: list[SimulatedClock] = []


def now() -> datetime:
    return _simulated[-1].time if _simulated else datetime.now(UTC)


def after(seconds: float) -> datetime:
    return now() + timedelta(seconds=seconds)


@contextmanager
def simulated(start: datetime | None = None) -> Iterator[SimulatedClock]:
    """Stop the clock for the whole process; it then moves only when advanced."""
    _simulated.append(SimulatedClock((start or now()).astimezone(UTC)))
    try:
        yield _simulated[-1]
    finally:
        _simulated.pop()
