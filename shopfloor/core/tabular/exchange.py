"""What can be imported and exported, and the steps that all such things share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import models

from shopfloor.core import site
from shopfloor.core.actors import Actor, require
from shopfloor.core.database import Lock
from shopfloor.core.errors import Refusal
from shopfloor.core.models import Site
from shopfloor.core.tabular import sheets
from shopfloor.core.tabular.sheets import Cell, Row, Sheet
from shopfloor.core.writes import record, write

MOST_PROBLEMS = 1000
SIMULATED = "simulated"


@dataclass(frozen=True)
class Problem:
    row: int
    column: str
    message: str

    def __str__(self) -> str:
        return f"Row {self.row}{f', {self.column}' if self.column else ''}: {self.message}"


class BadFile(Refusal):
    def __init__(self, problems: list[Problem]) -> None:
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        self.problems = problems[:MOST_PROBLEMS]
        super().__init__(f"Nothing was imported: the file has {count}.", rows=[vars(p) for p in self.problems])


@dataclass
class Changes:
    """What importing a file would do, and how to do it."""

    apply: Callable[[Actor], None]
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    ignored_columns: list[str] = field(default_factory=list)
    simulated: bool = False

    def summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("added", "changed", "unchanged", "ignored_columns")}

    def __str__(self) -> str:
        ignored = f" Ignored columns: {', '.join(self.ignored_columns)}." if self.ignored_columns else ""
        return f"{self.added} added, {self.changed} changed, {self.unchanged} unchanged.{ignored}"


class Exchange(ABC):
    name: str
    model: type[models.Model]

    def permission(self, verb: str) -> str:
        return f"{self.model._meta.app_label}.{verb}_{self.model._meta.model_name}"

    @abstractmethod
    def recognised(self, row: Row) -> int:
        """How many of a row's cells look like ours."""

    @abstractmethod
    def compare(self, sheet: Sheet) -> Changes:
        """Read a sheet against what is stored, changing nothing. Raises `BadFile` with all that is wrong."""

    @abstractmethod
    def rows(self, *, simulated: bool) -> Iterable[Sequence[Cell]]:
        """All that is stored, in the form that `compare` reads."""


EXCHANGES: dict[str, Exchange] = {}


def exchange_named(name: str) -> Exchange:
    if name not in EXCHANGES:
        raise Refusal(f"There is no table {name!r}. Choose from: {', '.join(sorted(EXCHANGES))}.")
    return EXCHANGES[name]


def import_file(actor: Actor, exchange: Exchange, data: bytes, *, dry_run: bool = False) -> Changes:
    """Import all of a file or none of it."""
    require(actor, exchange.permission("change"))
    sheet = sheets.read(data, exchange.recognised)
    compared_with = site.revision()
    changes = exchange.compare(sheet)
    plant = site.current_site()
    if changes.simulated and plant.name and not plant.simulated:
        raise Refusal(
            f"This file comes from a simulated plant. Once it describes yours, delete its {SIMULATED!r} column or line."
        )
    if dry_run or not (changes.added or changes.changed):
        return changes
    with write(Lock.REGISTER):
        if site.revision() != compared_with:
            changes = exchange.compare(sheet)
        changes.apply(actor)
        if changes.simulated:
            Site.objects.update(simulated=True)
        site.revise()
        record(actor, "table.imported", exchange.name, added=changes.added, changed=changes.changed)
    return changes


def export_file(actor: Actor, exchange: Exchange, file_format: str) -> bytes:
    require(actor, exchange.permission("view"))
    return sheets.write(exchange.rows(simulated=site.current_site().simulated), file_format)
