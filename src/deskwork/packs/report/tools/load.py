"""The first step: reads the table, checks what was asked for, and works out what was left out."""

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from deskwork import ToolContext, ToolError, read_table, tool

from .formula import find_column, listed, no_such_column, parse_formula, quoted
from .periods import is_covered, last_complete_month, parse_period
from .scope import Reading, Scope, day_sql
from .words import Words

Columns = Mapping[str, str]
Query = Callable[[str], list[dict[str, Any]]]

MAX_GUESSED_BREAKDOWNS = 3
MAX_GUESSED_GROUPS = 50
_AMOUNT = re.compile(r"amount|revenue|sales|turnover|total|金额|销售额|营业额|收入", re.I)
_QUANTITY = re.compile(r"quantity|qty|^units|数量|销量", re.I)
_PRICE = re.compile(r"price|单价|价格", re.I)
_IDENTIFIER = re.compile(r"(?i:(\b|_)(id|no|number|code|zip|year))$|[a-z](ID|Id|No|Code)$|(号|编码|代码)$")
_MONTH = re.compile(r"month|period|date|月|期", re.I)
_CHINESE = re.compile(r"[\u4e00-\u9fff]")


@tool(effect="read")
def load_table(
    context: ToolContext,
    file: str,
    date: str | None = None,
    value: str | None = None,
    by: list[str] | str | None = None,
    period: str | None = None,
    measure: str | None = None,
    unit: str = "",
    language: Literal["en", "zh"] | None = None,
    sheet: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal: Literal[".", ","] | None = None,
) -> Scope:
    """Read a table, and settle the columns and the period of its report."""
    asked = parse_period(period) if period else None
    reading = Reading(sheet=sheet, date_order=date_order, decimal=decimal)
    table = read_table(context.path(file), **reading.model_dump())
    columns = table.columns
    if not table.row_count:
        raise ToolError("the table has a header but no rows", file=file)
    date = _column(date, columns) if date else _obvious_date(columns, table.notes)
    value = value or _obvious_value(columns, table.notes)
    operands = parse_formula(value, columns).columns
    for name in operands:
        if columns[name] not in ("integer", "number"):
            raise _wrong_type(name, "numbers", table.notes)

    counts = table.query(f"SELECT {day_sql(date, columns)} AS day, count(*) AS n FROM data GROUP BY 1 ORDER BY 1")
    days = [datetime.date.fromisoformat(row["day"]) for row in counts if row["day"]]
    undated = sum(row["n"] for row in counts if not row["day"])
    if not days or (undated and _why_text(date, table.notes)):
        raise _wrong_type(date, "dates", table.notes)
    current = asked or last_complete_month(days)
    if current.kind == "week" and columns[date] not in ("date", "datetime"):
        raise ToolError(f"column {date!r} holds months, so there is no report for a week", "set `period` to a month")
    if not any(current.before().start <= day <= current.end for day in days) or current.start > days[-1]:
        raise ToolError(f"no row is dated in {current.code}", f"choose a `period` from {days[0]} to {days[-1]}")

    if by is None:
        by = _obvious_breakdowns(columns, date, table.query)
    by = list(dict.fromkeys(_column(name, columns) for name in ([by] if isinstance(by, str) else by)))
    language = language or ("zh" if _CHINESE.search("".join(columns)) else "en")
    unused = [repr(name) for name in columns if name not in (date, *operands)]
    return Scope(
        reading=reading,
        columns=dict(columns),
        date=date,
        value=value,
        by=by,
        period=current.code,
        measure=measure or find_column(value, columns) or Words(language).say("net_value"),
        unit=unit,
        language=language,
        row_count=table.row_count,
        undated_rows=undated,
        first_day=str(days[0]),
        last_day=str(days[-1]),
        incomplete=[each.code for each in (current, current.before()) if not is_covered(each.start, each.end, days)],
        notes=[note for note in table.notes if not any(f"olumn {name}" in note for name in unused)],
    )


def _column(typed: str, columns: Columns) -> str:
    if name := find_column(typed, columns):
        return name
    raise no_such_column(typed, columns)


def _why_text(name: str, notes: Sequence[str]) -> str:
    return next((note for note in notes if note.startswith(f"Column {name!r}")), "")


def _wrong_type(name: str, wanted: str, notes: Sequence[str]) -> ToolError:
    if why := _why_text(name, notes):
        return ToolError(why.rstrip("."), f"mend or empty the cells that are not {wanted}")
    return ToolError(f"column {name!r} does not hold {wanted}", "name another column")


def _undecided(key: str, what: str, candidates: list[str], columns: Columns, notes: Sequence[str] = ()) -> ToolError:
    if candidates:
        return ToolError(
            f"more than one column could be {what}", f"set `{key}`; the candidates are {listed(candidates)}"
        )
    reasons = "".join(f". {why.rstrip('.')}" for name in columns if (why := _why_text(name, notes)))
    return ToolError(f"no column can be {what}{reasons}", f"set `{key}`; the columns are {listed(columns)}")


def _obvious_date(columns: Columns, notes: Sequence[str]) -> str:
    dated = [name for name, kind in columns.items() if kind in ("date", "datetime")]
    candidates = dated or [name for name in columns if _MONTH.search(name)]
    if len(candidates) != 1:
        raise _undecided("date", "the date", candidates, columns, notes)
    return candidates[0]


def _obvious_value(columns: Columns, notes: Sequence[str]) -> str:
    # A column of amounts with one bad cell is still the one that is meant: it is refused, not passed over.
    mostly = [name for name in columns if _why_text(name, notes).endswith("number.") or _AMOUNT.search(name)]
    numeric = [
        name
        for name, kind in columns.items()
        if (kind in ("integer", "number") or (name in mostly and _why_text(name, notes)))
        and not _IDENTIFIER.search(name)
    ]
    amounts, quantities, prices = (list(filter(kind.search, numeric)) for kind in (_AMOUNT, _QUANTITY, _PRICE))
    if len(amounts) == 1:
        return amounts[0]
    if not amounts and len(quantities) == len(prices) == 1 and quantities != prices:
        return f"{quantities[0]} * {prices[0]}"
    if len(numeric) != 1:
        raise _undecided("value", "the value", numeric, columns, notes)
    return numeric[0]


def _obvious_breakdowns(columns: Columns, date: str, query: Query) -> list[str]:
    """The text columns that sort rows into a few groups."""
    texts = [name for name, kind in columns.items() if kind == "text" and name != date and not _IDENTIFIER.search(name)]
    if not texts:
        return []
    sizes = ", ".join(f"count(DISTINCT {quoted(name)})" for name in texts)
    [found] = query(f"SELECT count(*) AS n, [{sizes}] AS sizes FROM (FROM data LIMIT 200000)")
    most = min(MAX_GUESSED_GROUPS, found["n"] - 1)
    candidates = [name for name, size in zip(texts, found["sizes"], strict=True) if 2 <= size <= most]
    if len(candidates) > MAX_GUESSED_BREAKDOWNS:
        raise _undecided("by", "a breakdown", candidates, columns)
    return candidates
