"""All the arithmetic of a report. A result's size does not depend on the number of rows."""

from decimal import Decimal
from unicodedata import normalize

from pydantic import BaseModel

from deskwork import ToolContext, tool

from .formula import parse_formula, quoted
from .periods import Period
from .scope import Scope

TREND_PERIODS = 12
MAX_GROUPS = 60
"""Up to this many groups are all listed. Of more, the largest are, and the rest share a row."""
TOP_GROUPS = 12
_FULL_WIDTH = "".join(map(chr, range(ord("！"), ord("～") + 1))).replace("＇", "")


class Counts(BaseModel):
    rows: int = 0
    returns: int = 0
    returns_total: Decimal = Decimal(0)
    duplicates: int = 0
    duplicates_total: Decimal = Decimal(0)
    blank_values: int = 0
    blank_cells: dict[str, int] = {}


class Quality(BaseModel):
    current: Counts = Counts()
    previous: Counts = Counts()


class Group(BaseModel):
    name: str | None
    current: Decimal
    previous: Decimal

    @property
    def change(self) -> Decimal:
        return self.current - self.previous


class Breakdown(BaseModel):
    column: str
    groups: list[Group]
    unlisted: int


class Totals(BaseModel):
    overall: Group
    trend: dict[str, Decimal | None]
    """The total of each period up to the report's, or None where it has no rows."""
    breakdowns: list[Breakdown]


@tool(effect="read")
def count_irregular_rows(file: str, scope: Scope, context: ToolContext) -> Quality:
    """Count the returns, duplicates and blanks of both periods. They stay in the totals."""
    operands = parse_formula(scope.value, scope.columns).columns
    unvalued = " OR ".join(f"{quoted(name)} IS NULL" for name in operands)
    blanks = ", ".join(f"{quoted(name)} IS NULL" for name in scope.columns)
    blank_counts = ", ".join(f"sum(copies * blank[{at}]::INT)" for at in range(1, len(scope.columns) + 1))
    found = scope.query(
        file,
        context,
        f"""
        SELECT period, sum(copies) AS rows,
            sum(copies) FILTER (amount < 0) AS returns,
            (sum(copies * amount) FILTER (amount < 0))::VARCHAR AS returns_total,
            sum(copies - 1) AS duplicates,
            sum((copies - 1) * amount)::VARCHAR AS duplicates_total,
            sum(copies) FILTER (unvalued OR amount IS NULL) AS blank_values,
            [{blank_counts}] AS blanks
        FROM (
            SELECT if({scope.between(scope.current, scope.current)}, 'current', 'previous'),
                {scope.amount_sql}, {unvalued}, [{blanks}], count(*)
            FROM data WHERE {scope.between(scope.previous, scope.current)}
            GROUP BY {", ".join(f"data.{quoted(name)}" for name in scope.columns)}
        ) AS alike(period, amount, unvalued, blank, copies)
        GROUP BY period
        """,
    )
    periods = {}
    for row in found:
        blank_cells = {name: count for name, count in zip(scope.columns, row["blanks"], strict=True) if count}
        periods[row["period"]] = {key: value for key, value in row.items() if value} | {"blank_cells": blank_cells}
    return Quality.model_validate(periods)


@tool(effect="read")
def aggregate(file: str, scope: Scope, context: ToolContext) -> Totals:
    """Add up the value: for each recent period, and for each group in the report's period and the one before."""
    periods = [scope.current]
    while len(periods) < 2 or (len(periods) < TREND_PERIODS and str(periods[0].start) > scope.first_day):
        periods.insert(0, periods[0].before())
    start = f"date_trunc('{scope.current.kind}', {scope.day_sql})::DATE"

    def sums_since(first: Period, key: str) -> str:
        return f"""(
            SELECT {start}, {key}::VARCHAR, sum({scope.amount_sql})
            FROM data WHERE {scope.between(first, scope.current)} GROUP BY 1, 2
        ) AS sums(start, key, amount)"""

    keys = [f"by{at}" for at in range(len(scope.by))]
    parts = [f"(SELECT list([start::VARCHAR, amount::VARCHAR]) FROM {sums_since(periods[0], 'NULL')}) AS trend"]
    for name, key in zip(scope.by, keys, strict=True):
        parts.append(f"({_groups_sql(sums_since(scope.previous, quoted(name)), scope)}) AS {key}")
    [found] = scope.query(file, context, f"SELECT {', '.join(parts)}")
    sums = {start: Decimal(amount or 0) for start, amount in found["trend"]}
    trend = {period.code: sums.get(str(period.start)) for period in periods}
    current, previous = (trend[period.code] or Decimal(0) for period in (scope.current, scope.previous))
    breakdowns = [
        Breakdown(column=name, groups=found[key], unlisted=found[key][0]["among"] - len(found[key]))
        for name, key in zip(scope.by, keys, strict=True)
    ]
    return Totals(overall=Group(name=None, current=current, previous=previous), trend=trend, breakdowns=breakdowns)


def _groups_sql(sums: str, scope: Scope) -> str:
    """Spellings that differ only in case, width or spacing are one group, named as most of its value is."""
    narrow = f"translate(nfc_normalize(key), '{_FULL_WIDTH}', '{normalize('NFKC', _FULL_WIDTH)}')"
    return rf"""
        SELECT list(
            {{'name': name, 'current': now::VARCHAR, 'previous': before::VARCHAR, 'among': among}}
            ORDER BY now DESC, before DESC, name
        )
        FROM (
            SELECT *, count(*) OVER () AS among
            FROM (
                SELECT first(key ORDER BY abs(amount) DESC, key) AS name,
                    coalesce(sum(amount) FILTER (start = DATE '{scope.current.start}'), 0) AS now,
                    coalesce(sum(amount) FILTER (start = DATE '{scope.previous.start}'), 0) AS before
                FROM {sums}
                GROUP BY lower(regexp_replace({narrow}, '[\s\pZ]+', ' ', 'g'))
            )
            QUALIFY among <= {MAX_GROUPS}
                OR row_number() OVER (ORDER BY now DESC, before DESC, name) <= {TOP_GROUPS}
                OR row_number() OVER (ORDER BY now - before DESC, name) = 1
                OR row_number() OVER (ORDER BY now - before, name) <= 2
        )
    """
