"""A column as a whole: its type, and the decimal mark and date order that its cells leave possible."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path

from deskwork.errors import InputError
from deskwork.sources.cells import (
    BOOLEANS,
    Cell,
    Moment,
    Number,
    as_day_number,
    as_moment,
    as_number,
    is_code,
    means_no_value,
    text_of,
)
from deskwork.sources.formats import Delimited, Row
from deskwork.sources.layout import Grid

MAX_EXACT_PLACES = 12
_REMEMBERED = 20_000  # cells repeat, and parsing one costs far more than looking it up
_DATE_NAME = re.compile(r"(?i:(?<![a-z])(date|datum|timestamp)(?![a-z]))|[a-z]Date|日期")
_PERCENT_NAME = re.compile(r"%|％|percent|pct", re.I)
_SAME_CURRENCY = {"元": "¥", "RMB": "¥", "CNY": "¥", "JPY": "¥", "USD": "$", "US$": "$", "EUR": "€", "GBP": "£"}
_ORDER_NAMES = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}


@dataclass
class Spelling:
    """The ways to read a column that are still possible, such as both decimal marks."""

    possible: set[str]
    count: int = 0
    doubt: tuple[int, str] | None = None
    """The first cell whose value depends on the way."""
    conflict: tuple[int, str] | None = None
    """The first cell that fits none of the ways that the cells above it do."""
    chosen: str = ""

    def see(self, found: Number | Moment, line: int, cell: Cell) -> None:
        self.count += 1
        if self.possible.isdisjoint(found.readings):
            self.conflict = self.conflict or (line, text_of(cell))
            return
        self.possible.intersection_update(found.readings)
        if self.doubt is None and len(set(found.readings.values())) > 1:
            self.doubt = line, text_of(cell)


@dataclass(eq=False)
class Column:
    name: str
    marks: Spelling = field(default_factory=lambda: Spelling({".", ","}))
    orders: Spelling = field(default_factory=lambda: Spelling(set(_ORDER_NAMES)))
    booleans: int = 0
    words: int = 0
    first_word: tuple[int, str] | None = None
    placeholder: str | None = None
    units: set[str] = field(default_factory=set)
    places: dict[str, int] = field(default_factory=lambda: {".": 0, ",": 0})
    largest: Decimal = Decimal(0)
    codes: bool = False
    timed: bool = False
    zoned: bool = False
    day_numbers: int = 0
    years: dict[str, set[int]] = field(default_factory=dict)
    _seen: set[Cell] = field(default_factory=set)
    _clean_forms: dict[Cell, str] = field(default_factory=dict)

    def see(self, lines: Sequence[int], cells: Sequence[Cell]) -> None:
        if len(self._seen) > _REMEMBERED:
            self._seen.clear()
        first_lines = dict(zip(reversed(cells), reversed(lines), strict=True))
        for cell in dict.fromkeys(cells):
            if self.words > 100 + self.marks.count + self.orders.count:
                return  # plainly text
            if cell not in self._seen:
                self._seen.add(cell)
                self._see(first_lines[cell], cell)

    def _see(self, line: int, cell: Cell) -> None:
        if means_no_value(cell):
            self.placeholder = self.placeholder or text_of(cell) or None
        elif _DATE_NAME.search(self.name) and (day := as_day_number(cell)):
            self.day_numbers += 1
            self._see_moment(Moment(dict.fromkeys(_ORDER_NAMES, day)), line, cell)
        elif number := as_number(cell):
            self._see_number(number, line, cell)
        elif moment := as_moment(cell):
            self._see_moment(moment, line, cell)
        elif text_of(cell).lower() in BOOLEANS:
            self.booleans += 1
        else:
            self.words += 1
            self.first_word = self.first_word or (line, text_of(cell))

    def _see_number(self, number: Number, line: int, cell: Cell) -> None:
        self.marks.see(number, line, cell)
        self.codes = self.codes or is_code(cell)
        if number.unit:
            self.units.add(_SAME_CURRENCY.get(number.unit, number.unit))
        for mark in number.readings:
            value = self._scaled(number, mark)
            self.places[mark] = max(self.places[mark], -int(value.as_tuple().exponent))
            self.largest = max(self.largest, abs(value))

    def _see_moment(self, moment: Moment, line: int, cell: Cell) -> None:
        self.orders.see(moment, line, cell)
        self.zoned = self.zoned or moment.zoned
        for order, value in moment.readings.items():
            self.timed = self.timed or value.time() != time()
            self.years.setdefault(order, set()).add(value.year)

    def _scaled(self, number: Number, mark: str) -> Decimal:
        fraction = number.unit == "%" and not _PERCENT_NAME.search(self.name)
        return number.readings[mark].scaleb(-2) if fraction else number.readings[mark]

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.booleans or self.marks.count or self.orders.count)

    @property
    def type(self) -> str:
        if self.words or sum(map(bool, (self.marks.count, self.orders.count, self.booleans))) != 1:
            return "text"
        if self.booleans:
            return "boolean"
        if self.orders.count:
            return "text" if self.orders.conflict else "datetime" if self.timed else "date"
        if self.codes or self.marks.conflict or len(self.units) > 1:
            return "text"
        return "number" if self.places[self.marks.chosen or "."] or self.largest >= 10**18 else "integer"

    @property
    def sql_type(self) -> str:
        if self.type == "number":
            places = self.places[self.marks.chosen]
            return f"DECIMAL(38, {places})" if places <= MAX_EXACT_PLACES and self.largest < 10**24 else "DOUBLE"
        return {"text": "VARCHAR", "integer": "BIGINT", "datetime": "TIMESTAMP"}.get(self.type, self.type.upper())

    def number(self, cell: Cell) -> Decimal | None:
        found = as_number(cell)
        if found is None:
            return None
        return self._scaled(found, self.marks.chosen if self.marks.chosen in found.readings else min(found.readings))

    def moment(self, cell: Cell) -> datetime | None:
        found = as_moment(cell)
        return found.readings.get(self.orders.chosen) if found else as_day_number(cell)

    def cleaned(self, cells: Sequence[Cell]) -> Iterable[str]:
        """The cells in the one spelling that DuckDB reads."""
        kind = self.type
        if kind == "text":
            return map(text_of, cells)
        forms = self._clean_forms
        if len(forms) > _REMEMBERED:
            forms.clear()
        forms.update({cell: self._clean(cell, kind) for cell in set(cells) if cell not in forms})
        return map(forms.__getitem__, cells)

    def _clean(self, cell: Cell, kind: str) -> str:
        if means_no_value(cell):
            return ""
        if kind in ("date", "datetime"):
            return str(self.moment(cell))[: 10 if kind == "date" else None]
        return text_of(cell).lower() if kind == "boolean" else format(self.number(cell), "f")

    def notes(self) -> list[str]:
        if self.type == "text":
            why = self._why_text()
            return [f"Column {self.name!r} is read as text, because {why}."] if why else []
        said = [
            self.placeholder and f"cells such as {self.placeholder!r} count as blank",
            self.units == {"%"} and not _PERCENT_NAME.search(self.name) and "5% is read as 0.05",
            self.units - {"%"} and f"the amounts are in {min(self.units)}",
            self.day_numbers and "numbers are read as dates",
            self.zoned and "times are kept as written, without their time zone",
            self.orders.doubt and f"dates are read as {_ORDER_NAMES[self.orders.chosen]}",
            self.marks.doubt and f"the decimal mark is {self.marks.chosen!r}",
        ]
        return [f"In column {self.name!r}, {note}." for note in said if note]

    def _why_text(self) -> str | None:
        if self.first_word:
            mostly = "a number" if self.marks.count > self.orders.count else "a date"
            rare = self.words <= max(self.marks.count, self.orders.count)
            return f"{self.first_word[1][:60]!r} on line {self.first_word[0]} is not {mostly}" if rare else None
        if self.marks.count and self.orders.count:
            return "it holds both numbers and dates"
        if conflict := self.marks.conflict or self.orders.conflict:
            return f"{conflict[1]!r} on line {conflict[0]} is not spelled like the cells above it"
        return f"it mixes {' and '.join(sorted(self.units))}" if len(self.units) > 1 else None


def blocks(rows: Iterable[Row]) -> Iterable[list[Row]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, 5000)), [])


def survey(columns: dict[int, Column], block: list[Row]) -> None:
    lines = [line for line, _ in block]
    for index, column in columns.items():
        column.see(lines, [cells[index] for _, cells in block])


def named_or_filled(columns: dict[int, Column], grid: Grid) -> dict[int, Column]:
    return {at: column for at, column in columns.items() if at not in grid.unnamed or not column.is_empty}


def settle(columns: list[Column], grid: Grid, date_order: str | None, decimal: str | None) -> None:
    """Chooses each column's spelling: by its own cells, then the caller's word, then the other columns'."""
    marks = {min(column.marks.possible) for column in columns if len(column.marks.possible) == 1}
    separator = grid.source.separator if isinstance(grid.source, Delimited) else ""
    # Files with commas between cells, dollars, pounds or Chinese names are written with a decimal point.
    if not marks and (
        separator == ","
        or any(column.units & {"$", "£", "¥"} for column in columns)
        or re.search(r"[\u4e00-\u9fff]", "".join(grid.names))
    ):
        marks = {"."}
    for column in columns:
        years = column.years
        # In 25/12/11 the year could be first, but years change more slowly than days.
        if column.orders.possible > {"ymd"} and date_order != "ymd":
            last = years.get(min(column.orders.possible), set())
            if len(years.get("ymd", ())) >= len(last):
                column.orders.possible.discard("ymd")
    orders = {min(column.orders.possible) for column in columns if len(column.orders.possible) == 1}
    for column in columns:
        if not _choose(column.marks, decimal, marks):
            fix = 'set `decimal` to "." or ",", or write the numbers without thousands separators'
            raise _ambiguous(grid.path, column, column.marks, "have a decimal mark or a thousands separator", fix)
        if not _choose(column.orders, date_order, orders):
            ways = sorted(column.orders.possible)
            fix = f"set `date_order` to {' or '.join(ways)}, or write the dates as 2024-01-31"
            raise _ambiguous(
                grid.path, column, column.orders, "be " + " or ".join(map(_ORDER_NAMES.__getitem__, ways)), fix
            )


def _choose(spelling: Spelling, asked: str | None, elsewhere: set[str]) -> bool:
    for ways in (spelling.possible, spelling.possible & {asked}, spelling.possible & elsewhere):
        if len(ways) == 1:
            spelling.chosen = min(ways)
            return True
    spelling.chosen = max(spelling.possible)
    return spelling.doubt is None


def _ambiguous(path: Path, column: Column, spelling: Spelling, could: str, fix: str) -> InputError:
    line, cell = spelling.doubt or (None, "")
    return InputError(f"{cell!r} in column {column.name!r} could {could}", fix, file=path, line=line)
