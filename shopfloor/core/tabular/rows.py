"""Reads a sheet into a table's rows, collecting every problem by row and column."""

from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models

from shopfloor.core.site import current_site
from shopfloor.core.tabular import cells
from shopfloor.core.tabular.exchange import SIMULATED, BadFile, Problem
from shopfloor.core.tabular.sheets import HEAD_ROWS, Row, Sheet

if TYPE_CHECKING:
    from shopfloor.core.tabular.table import Table, Values


TOTALS = {"total", "totals", "grandtotal", "subtotal", "sum"}


class RowReader:
    def __init__(self, table: "Table", sheet: Sheet, *, may_add: bool = False) -> None:
        self.table = table
        self.may_add = may_add or not table.fixed_rows
        self.problems: list[Problem] = []
        self.ignored: list[str] = []
        self.simulated = False

        scores = [table.recognised(row) for row in sheet.rows[:HEAD_ROWS]]
        if not any(scores):
            raise BadFile([Problem(1, "", f"No header row was found. The columns are: {', '.join(table.columns)}.")])
        self.header_row = scores.index(max(scores)) + 1
        self.header = sheet.rows[self.header_row - 1]
        self.positions = self._find_columns()
        numbered = enumerate(sheet.rows[self.header_row :], start=self.header_row + 1)
        self.body = [(number, row) for number, row in numbered if row and row != self.header]

        plant = current_site()
        zone = plant.zone if plant.name else None
        self.readers = {
            column: cells.reader_for(
                table.fields[column], [_at(row, position) for _, row in self.body], sheet.point_is_decimal, zone
            )
            for column, position in self.positions.items()
        }

    def read(self) -> list[tuple[models.Model, "Values | None"]]:
        """Each row as it would be stored, with its values before; None for a new row."""
        table = self.table
        stored = {self._key(table.values(row)): row for row in table.model._default_manager.order_by()}
        first_seen: dict[tuple[Any, ...], int] = {}
        result, numbers = [], {}
        for number, raw in self.body:
            values = self._values(number, raw)
            if any(column not in values for column in table.key):
                continue
            key = self._key(values)
            if number == self.body[-1][0] and key not in stored and cells.plain(key[0]) in TOTALS:
                self._problem(number, table.key[0], "This looks like a row of totals. Delete it.")
            if first_seen.setdefault(key, number) != number:
                self._problem(number, table.key[-1], f"It repeats row {first_seen[key]}.")
                continue
            row = stored.get(key)
            if row is None and not self.may_add:
                self._problem(number, table.key[0], f"{values[table.key[0]]!r} is not one of the {table.name}.")
                continue
            before = table.values(row) if row else None
            stored[key] = row = row or table.model()
            self._fill(number, row, values, new=before is None)
            result.append((row, before))
            numbers[id(row)] = number
        self._check_unique_columns(list(stored.values()), numbers)
        if self.problems:
            raise BadFile(sorted(self.problems, key=lambda problem: problem.row))
        return result

    def _find_columns(self) -> dict[str, int]:
        positions: dict[str, int] = {}
        for position, heading in enumerate(self.header):
            column = self.table.headings.get(cells.plain(heading))
            if column in positions:
                self._problem(self.header_row, str(heading), "This column appears twice.")
            elif column:
                positions[column] = position
            elif cells.plain(heading) == SIMULATED:
                self.simulated = True
            elif heading is not None:
                self.ignored.append(str(heading))
        absent = [column for column in self.table.columns if column not in positions]
        for column in absent:
            if column in self.table.key:
                self._problem(self.header_row, column, "This column is missing.")
        # An unknown heading may be a misspelling of an absent one, and a dropped expiry date is not harmless.
        vital = any(column in self.table.vital for column in absent)
        for heading in (h for h in self.ignored if vital or get_close_matches(cells.plain(h), absent, cutoff=0.7)):
            self._problem(
                self.header_row, heading, f"Unknown column. Delete it, or name it one of: {', '.join(absent)}."
            )
        if self.problems:
            raise BadFile(self.problems)
        return positions

    def _values(self, number: int, raw: Row) -> "Values":
        if len(raw) > len(self.header):
            self._problem(
                number, "", "It has more cells than the header. Put quotes round text with a separator in it."
            )
            return {}
        values = {}
        for column, position in self.positions.items():
            field, cell = self.table.fields[column], _at(raw, position)
            try:
                if cell is None and not field.blank and not field.has_default():
                    raise ValueError("It needs a value.")
                values[column] = field.get_default() if cell is None else self.readers[column](cell)
                if cell is not None:
                    field.run_validators(values[column])
            except (ValueError, ValidationError) as error:
                values.pop(column, None)
                self._problem(number, column, " ".join(getattr(error, "messages", [str(error)])))
        return values

    def _fill(self, number: int, row: models.Model, values: "Values", *, new: bool) -> None:
        complete = len(values) == len(self.positions)
        for column, field in self.table.fields.items():
            if column in values and (new or column not in self.table.key):
                setattr(row, field.attname, values[column])
            elif new and column not in self.positions and not field.blank and not field.has_default():
                self._problem(number, column, "A new row needs this column.")
                complete = False
        if not complete:
            return
        try:
            row.clean()
        except ValidationError as error:
            by_column = error.message_dict if hasattr(error, "error_dict") else {NON_FIELD_ERRORS: error.messages}
            for column, messages in by_column.items():
                self._problem(number, "" if column == NON_FIELD_ERRORS else column, " ".join(messages))

    def _check_unique_columns(self, rows: list[models.Model], numbers: dict[int, int]) -> None:
        for column, field in self.table.fields.items():
            if not field.unique or field.primary_key:
                continue
            holders: dict[Any, models.Model] = {}
            for row in sorted(rows, key=lambda row: numbers.get(id(row), 0)):
                value = getattr(row, field.attname)
                if value is not None and holders.setdefault(value, row) is not row:
                    self._problem(numbers[id(row)], column, f"{value!r} already belongs to {holders[value]}.")

    def _key(self, values: "Values") -> tuple[Any, ...]:
        parts = (values[column] for column in self.table.key)
        return tuple(part.casefold() if isinstance(part, str) else part for part in parts)

    def _problem(self, number: int, column: str, message: str) -> None:
        self.problems.append(Problem(number, column, message))


def _at(row: Row, position: int) -> Any:
    return row[position] if position < len(row) else None
