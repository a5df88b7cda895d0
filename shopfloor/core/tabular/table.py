"""A table that the plant fills in. Declared once, it gets import, export, an admin page and a REST resource."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from django.db import models
from django.db.models import ProtectedError

from shopfloor.core import site
from shopfloor.core.actors import Actor, require
from shopfloor.core.database import Lock
from shopfloor.core.errors import Conflict, Refusal
from shopfloor.core.tabular import cells
from shopfloor.core.tabular.exchange import EXCHANGES, SIMULATED, Changes, Exchange
from shopfloor.core.tabular.rows import RowReader
from shopfloor.core.tabular.sheets import Cell, Row, Sheet
from shopfloor.core.writes import record, write

Values = dict[str, Any]


@dataclass(eq=False)
class Table(Exchange):
    name: str
    model: type[models.Model]
    columns: tuple[str, ...]
    key: tuple[str, ...] = ("code",)
    """The columns by which an import finds the row to update."""
    filters: tuple[str, ...] = ()
    vital: tuple[str, ...] = ()
    """Columns that are unsafe to miss. A file without one may have no unknown column, which could be it renamed."""
    starter: Path | None = None
    """Rows that every installation begins with."""
    fixed_rows: bool = False
    """Whether the product alone says which rows there are. The plant edits them, but adds and deletes none."""
    versioned: bool = False

    def __post_init__(self) -> None:
        EXCHANGES[self.name] = self

    @cached_property
    def fields(self) -> dict[str, Any]:
        return {column: self.model._meta.get_field(column) for column in self.columns}

    @cached_property
    def headings(self) -> dict[str, str]:
        spellings = ((field.verbose_name, column, field.attname) for column, field in self.fields.items())
        return {cells.plain(spelling): names[1] for names in spellings for spelling in names}

    @property
    def written_columns(self) -> list[str]:
        editable = [column for column, field in self.fields.items() if not field.primary_key]
        return [*editable, "version"] if self.versioned else editable

    def values(self, row: models.Model) -> Values:
        return {column: getattr(row, field.attname) for column, field in self.fields.items()}

    def recognised(self, row: Row) -> int:
        return sum(cells.plain(cell) in self.headings for cell in row)

    def compare(self, sheet: Sheet) -> Changes:
        reader = RowReader(self, sheet)
        read = reader.read()
        touched = [(row, before) for row, before in read if before != self.values(row)]
        added = sum(before is None for _, before in touched)
        return Changes(
            lambda actor: self.store_all(actor, touched),
            added=added,
            changed=len(touched) - added,
            unchanged=len(read) - len(touched),
            ignored_columns=reader.ignored,
            simulated=reader.simulated,
        )

    def rows(self, *, simulated: bool) -> Iterator[Sequence[Cell]]:
        yield [*self.columns, SIMULATED] if simulated else self.columns
        zone = site.current_site().zone
        for values in self.model._default_manager.order_by(*self.key).values_list(*self.columns).iterator():
            yield [
                value.astimezone(zone).isoformat(" ")
                if isinstance(value, datetime)
                else ("no", "yes")[value]
                if isinstance(value, bool)
                else value
                for value in ((*values, True) if simulated else values)
            ]

    def store_all(self, actor: Actor, rows: list[tuple[Any, Values | None]]) -> None:
        """Write checked rows, each with what it was before. Columns that the floor keeps up to date are left alone."""
        for row, before in rows:
            row_after = self.values(row)
            if self.versioned:
                row.version += before is not None
                row_after["version"] = row.version
            self._journal(actor, row, "changed" if before else "added", before, row_after)
        objects = self.model._default_manager
        objects.bulk_create([row for row, before in rows if before is None], batch_size=1000)
        if changed := [row for row, before in rows if before is not None]:
            objects.bulk_create(
                changed, 1000, update_conflicts=True, update_fields=self.written_columns, unique_fields=["pk"]
            )

    def save(self, actor: Actor, row: Any) -> None:
        adding = row._state.adding
        require(actor, self.permission("add" if adding else "change"))
        if adding and self.fixed_rows:
            raise Refusal(f"The {self.name} can be edited, but not added to.")
        with write(Lock.REGISTER):
            site.validate(row)
            before = None
            if not adding:
                stored: Any = self.model._default_manager.get(pk=row.pk)
                before = self.values(stored)
                if self.versioned:
                    row.version = stored.version
            if before != self.values(row):
                self.store_all(actor, [(row, before)])
                site.revise()

    def delete(self, actor: Actor, row: models.Model) -> None:
        require(actor, self.permission("delete"))
        if self.fixed_rows:
            raise Refusal(f"The {self.name} can be edited, but not deleted.")
        with write(Lock.REGISTER):
            self._journal(actor, row, "deleted", self.values(row), None)
            try:
                row.delete()
            except ProtectedError as error:
                users = sorted({str(other._meta.verbose_name_plural) for other in error.protected_objects})
                raise Conflict(f"{row} is still used by {', '.join(users)}.") from None
            site.revise()

    def _journal(self, actor: Actor, row: models.Model, verb: str, before: Values | None, after: Values | None) -> None:
        values = self.values(row)
        subject = " ".join(str(values[column]) for column in self.key)
        record(actor, f"{self.model._meta.model_name}.{verb}", subject, before=before, after=after)
