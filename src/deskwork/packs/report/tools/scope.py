"""What a report is about, once every choice has been made, and the SQL that follows from it."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from deskwork import ToolContext, read_table

from .formula import parse_formula, quoted
from .periods import Period, parse_period


class Reading(BaseModel):
    """How to read the file, where it does not show that itself."""

    sheet: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None


class Scope(BaseModel):
    reading: Reading
    columns: dict[str, str]
    date: str
    value: str
    by: list[str]
    period: str
    measure: str
    unit: str
    language: str
    row_count: int
    undated_rows: int
    first_day: str
    last_day: str
    incomplete: list[str]
    """Those of the two periods that the table does not cover from end to end."""
    notes: list[str]

    @property
    def current(self) -> Period:
        return parse_period(self.period)

    @property
    def previous(self) -> Period:
        return self.current.before()

    @property
    def day_sql(self) -> str:
        return day_sql(self.date, self.columns)

    @property
    def amount_sql(self) -> str:
        # Decimals add up to the same total in any order. Floats, which a division gives, do not.
        return f"try_cast({parse_formula(self.value, self.columns).sql} AS DECIMAL(38, 10))"

    def query(self, file: str, context: ToolContext, sql: str) -> list[dict[str, Any]]:
        return read_table(context.path(file), **self.reading.model_dump()).query(sql)

    def between(self, first: Period, last: Period) -> str:
        return f"{self.day_sql} BETWEEN DATE '{first.start}' AND DATE '{last.end}'"


def day_sql(column: str, columns: Mapping[str, str]) -> str:
    if columns[column] in ("date", "datetime"):
        return f"{quoted(column)}::DATE"
    # A table with a row a month: 2024-03, 2024年3月, 202403 or Mar 2024.
    text = f"{quoted(column)}::VARCHAR"
    spellings = "['%Y-%m', '%Y/%m', '%Y年%m月', '%Y%m', '%b %Y', '%B %Y']"
    whole_year = rf"regexp_matches({text}, '^(19|20)\d\d(\D|\d\d)| \d{{4}}$')"
    return f"CASE WHEN {whole_year} THEN try_strptime({text}, {spellings})::DATE END"
