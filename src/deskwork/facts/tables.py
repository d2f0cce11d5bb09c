"""Any table as measures and axes: columns of numbers, and the names and periods that say what each one is."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from deskwork.facts.axes import Names, Periods, positions_of
from deskwork.facts.fact import Fact, Unit
from deskwork.facts.lexicon import COUNTED, GENERIC, MONEY, MOVEMENTS, PLANS, RATES
from deskwork.facts.numbers import Number, numbers
from deskwork.facts.periods import Period, column_periods, moments, split_period
from deskwork.facts.spotting import lookalikes
from deskwork.facts.units import currency_in, scale_in
from deskwork.facts.words import narrow, stem, stems, terms

MANY_LABELS = 2000
"""Past this many in a column, only labels that the text writes out in full are looked at."""

_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?")
_DIGIT = re.compile(r"\d")
_BLANK = re.compile(r"(?i)\W*(?:n/?a|nm|nan|null|none|nil)?\W*")
_ID = re.compile(
    r"(?:(?<![A-Za-z])(?i:id|no|code|sku|zip|phone)|[a-z](?:I[Dd]|No|Code)|号|编码"
    r"|(?i:(?:order|invoice|ticket|account|part|serial|tracking)[ _]?number))\.?$"
)
_PATH = re.compile(r"\w\.[^\W\d]{2}")
_YEAR = re.compile(r"(?i)year|date|season|period|年")
_TOTAL = re.compile(r"(?i)\s*(?:(?:grand |sub-?)?total\b|all$|合计|总计|小计)")
_COUNTED, _MONEY, _RATES, _CHANGE = stems(COUNTED), stems(MONEY), stems(RATES), stems(frozenset({"change"}))
_VAGUE = stems(
    GENERIC | {"previous", "current", "last", "this", "period", "month", "year", "week", "change", "percent"}
)
_LONGEST_LABEL = 200


@dataclass(eq=False)
class Measure:
    name: str
    values: Sequence[float | None]
    written: Mapping[int, Number] = field(default_factory=dict)
    """The cells that came as text with a unit of their own, such as 4% or $1.2m."""
    period: Period | None = None
    called: str = ""
    """What a text would call a measure that is worked out from others."""

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.called or self.name, characters=True))

    @cached_property
    def unit(self) -> Unit:
        own = self.terms & frozenset(terms(self.name.rpartition(".")[2], characters=True))  # not `order` in order.fee
        return unit_of(
            own if _PATH.search(self.name) else self.terms,
            all(value is None or value % 1 == 0 for value in self.values[:200]),
        )

    @cached_property
    def currency(self) -> str:
        return currency_in(self.name)

    @cached_property
    def scale(self) -> float | None:
        return scale_in(self.name)

    @cached_property
    def largest(self) -> float:
        return max(map(abs, filter(None, self.values)), default=0) * (self.scale or 1)

    @cached_property
    def is_vague(self) -> bool:
        return frozenset(terms(split_period(self.name)[0])) <= _VAGUE

    @cached_property
    def is_change(self) -> bool:
        return self.says(*MOVEMENTS)

    @cached_property
    def is_past(self) -> bool:
        return self.says("previous", "last", "outset") and not self.is_change

    @cached_property
    def is_plan(self) -> bool:
        return self.says(*PLANS) and not self.is_change and self.unit != "rate"

    @cached_property
    def adds_up(self) -> bool:
        return self.unit != "rate" and not self.says("price")

    @cached_property
    def has_percentages(self) -> bool:
        sample = [value for value in self.values[:200] if value is not None]
        is_fraction = all(0 <= value <= 1 for value in sample) and any(value % 1 for value in sample)
        return self.unit == "rate" or is_fraction or any(cell.kind != "plain" for cell in self.written.values())

    def says(self, *words: str) -> bool:
        return any(stem(word) in self.terms for word in words)


def unit_of(name: frozenset[str], is_whole: bool) -> Unit:
    if name & _RATES and not (stem("share") in name and name & stems(frozenset({"number", "per", "price"}))):
        return "rate"
    return "count" if is_whole and name & _COUNTED and not name & _MONEY else "plain"


class Table:
    def __init__(self, title: str, columns: Mapping[str, Sequence[Any]], draft: str) -> None:
        self.title = title
        self.size = max(map(len, columns.values()), default=0)
        self.measures: list[Measure] = []
        self.names: list[Names] = []
        self.periods: list[Periods] = []
        self.texts: dict[str, dict[str, list[int]]] = {}
        """The text cells of each column, with their rows."""
        self.lookalikes: list[str] = []
        """Names of rows, such as March or Rise, that read as a period or a direction while most beside them do not."""
        self.scales: tuple[float, ...] = (1,)
        self._columns = columns
        self._totals: dict[tuple[frozenset[int], Measure], tuple[float, int]] = {}
        self._distinct: dict[tuple[frozenset[int], str], int] = {}
        self._row_names: dict[int, str] = {}
        self._cells: dict[tuple[int, Measure], Fact | None] = {}
        self.selections: dict[Any, frozenset[int]] = {}
        for name, cells in columns.items():
            self._add(name, cells, draft)
        self._add_takings()
        self._add_profit(draft)

    def _add(self, name: str, cells: Sequence[Any], draft: str) -> None:
        kinds = set(map(type, cells))
        if is_id(name) or _holds_years(name, cells):
            cells = [None if cell is None else str(cell).removesuffix(".0") for cell in cells]
        elif kinds <= {int, float, type(None)}:
            if kinds != {type(None)}:
                self._add_measure(name, cells, {})
            return
        else:
            cells = self._take_numbers(name, cells)
        if labels := [label for label in dict.fromkeys(cells) if label and isinstance(label, str)]:
            self._add_labels(name, cells, labels, draft)

    def _add_measure(self, name: str, values: Sequence[float | None], written: Mapping[int, Number]) -> None:
        finite = [value if value is not None and -1e100 < value < 1e100 else None for value in values]
        self.measures.append(Measure(name, finite, written, next(iter(split_period(name)[1]), None)))

    def _take_numbers(self, name: str, cells: Sequence[Any]) -> Sequence[Any]:
        """Makes a measure of a column that is mostly numbers, and returns the cells that are left."""
        sample = [cell for cell in cells[:: self.size // 50 + 1] if cell is not None and not is_blank(cell)]
        if sum(read_cell(cell) is not None for cell in sample) * 2 < max(len(sample), 1):
            return cells
        known = {cell: read_cell(cell) for cell in dict.fromkeys(cells)}
        read = [known[cell] for cell in cells]
        written = {row: cell for row, cell in enumerate(read) if isinstance(cell, Number)}
        self._add_measure(name, [cell.value if isinstance(cell, Number) else cell for cell in read], written)
        return [cell if value is None and not is_blank(cell) else None for cell, value in zip(cells, read, strict=True)]

    def _add_labels(self, name: str, cells: Sequence[Any], labels: list[str], draft: str) -> None:
        size = len(labels)
        sample = [label for label in labels[:: size // 30 + 1] if len(label) <= _LONGEST_LABEL]
        dated = [split_period(label) for label in sample if split_period(label)[1] and not is_id(name)]
        only_dates = len(dated) * 2 > len(sample) and not any(len(terms(rest)) > 1 for rest, _ in dated)
        misread = lookalikes(labels, draft) if size <= MANY_LABELS and not only_dates else []
        self.lookalikes += misread
        dateable = [label for label in labels if len(label) <= _LONGEST_LABEL and label not in misread] if dated else []
        if (only_dates or size <= 100) and (periods := column_periods(dateable)):
            is_partial = len(periods) < size * 0.7
            self.periods.append(Periods(name, positions_of(list(map(periods.get, cells))), is_partial=is_partial))
        if size > MANY_LABELS or (only_dates and self.size > MANY_LABELS):
            # Testing an ending first spares a search of the whole draft for each label.
            endings = {draft[at : at + 4] for at in range(len(draft))}
            folded = zip(labels, map(str.casefold, labels), strict=True)
            labels = [label for label, low in folded if (len(low) < 4 or low[-4:] in endings) and low in draft]
        positions = positions_of(list(map({label: label for label in labels}.get, cells))) if labels else {}
        self.texts[name] = positions
        short = {label: rows for label, rows in positions.items() if len(label) <= _LONGEST_LABEL}
        if short and not only_dates:
            self.names.append(Names(name, short, size))

    def _add_takings(self) -> None:
        """Invoice lines often hold a quantity and a price, while a report speaks of their product."""
        prices = (each for each in self.measures if each.says("cost") and each.says("unit"))
        price = next((each for each in self.measures if each.says("price")), None) or next(prices, None)
        held = (
            each for each in self.measures if each.says("stock", "hand") and each.unit != "rate" and each is not price
        )
        sold = next((each for each in self.measures if each.says("quantity", "units") and each.unit == "count"), None)
        if price and (quantity := sold or next(held, None)):
            pairs = zip(quantity.values, price.values, strict=True)
            values = [None if count is None or each is None else count * each for count, each in pairs]
            takings = Measure(f"{quantity.name} × {price.name}", values, called="sales" if sold else "value")
            takings.terms, takings.currency = stems(frozenset({takings.called, "amount"})), price.currency
            self.measures.append(takings)

    def _add_profit(self, draft: str) -> None:
        """Only for a draft that speaks of it, since each further measure lets more wrong figures fit."""
        amounts = [each for each in self.measures if each.unit == "plain" and not (each.is_change or each.is_plan)]
        sales, costs = ([each for each in amounts if each.says(*words)] for words in (["sale"], ["cost", "expense"]))
        is_wanted = re.search("profit|margin|利润|毛利", draft) and not any(each.says("profit") for each in amounts)
        if is_wanted and len(sales) == len(costs) == 1 and sales != costs and sales[0].scale == costs[0].scale:
            pairs = zip(sales[0].values, costs[0].values, strict=True)
            values = [None if income is None or cost is None else income - abs(cost) for income, cost in pairs]
            self.measures.append(Measure(f"{sales[0].name} − {costs[0].name}", values, called="profit"))

    @cached_property
    def headers(self) -> Names:
        """The measures, by their names less any period."""
        names = [measure.called or split_period(measure.name)[0] for measure in self.measures]
        return Names("", positions_of(names))

    @cached_property
    def header_periods(self) -> Periods:
        return Periods("", positions_of([measure.period for measure in self.measures]))

    @cached_property
    def total_rows(self) -> frozenset[int]:
        """Rows that add up others: those called a total and, in an accounting table, those with no name."""
        if self.size > MANY_LABELS:
            return frozenset()
        found = [
            row for axis in self.names for label, rows in axis.positions.items() if _TOTAL.match(label) for row in rows
        ]
        labels = next(iter(self._columns.values()), ())
        return frozenset(
            found + [row for row, label in enumerate(labels) if label == "" and self.header_periods.positions]
        )

    @cached_property
    def is_statement(self) -> bool:
        """Laid out as accounts are: periods across the top, a blank corner, or a currency sign on some rows only."""
        signs = ({bool(cell.currency) for cell in measure.written.values()} for measure in self.measures)
        has_blank_corner = bool(self.names) and not self.names[0].name.strip()
        is_laid_out = len(self.header_periods.positions) > 1 or has_blank_corner or any(len(each) > 1 for each in signs)
        return self.size > 1 and is_laid_out

    @cached_property
    def rows(self) -> frozenset[int]:
        return frozenset(range(self.size))

    @cached_property
    def shared_terms(self) -> frozenset[str]:
        """Words in every header, which a writer need not repeat."""
        labels = self.headers.positions
        return frozenset(term for term, found in self.headers.by_term.items() if len(found) == len(labels) > 1)

    def strings(self) -> Iterator[tuple[str, str]]:
        """Every text cell, with its column."""
        return (
            (self.place("", name), cell) for name in self.texts for cell in self._columns[name] if isinstance(cell, str)
        )

    def distinct(self, rows: frozenset[int], column: str) -> int:
        if (rows, column) not in self._distinct:
            self._distinct[rows, column] = len(set(map(self._columns[column].__getitem__, rows)) - {None, ""})
        return self._distinct[rows, column]

    def row_name(self, row: int) -> str:
        if row not in self._row_names:
            self._row_names[row] = self._row_name(row)
        return self._row_names[row]

    def _row_name(self, row: int) -> str:
        names = [self._columns[name][row] for name in self.texts if name != "currency"]
        known = [str(name) for name in names if name is not None and 0 < len(str(name)) <= _LONGEST_LABEL // 2]
        known = [name for name in dict.fromkeys(known) if not any(name != other and name in other for other in known)]
        return ", ".join(known[:3]) or f"row {row + 1}" if self.size > 1 else ""

    def place(self, rows: str, column: str) -> str:
        column = ".".join(filter(None, (self.title, column.strip()))) or "value"
        return f"{column} for {rows}" if rows else column

    def cell(self, row: int, measure: Measure) -> Fact | None:
        if (row, measure) not in self._cells:
            self._cells[row, measure] = self._cell(row, measure)
        return self._cells[row, measure]

    def _cell(self, row: int, measure: Measure) -> Fact | None:
        value = measure.values[row]
        if value is None:
            return None
        name = self.row_name(row)
        unit, scale, currency = measure.unit, measure.scale, measure.currency or self._currency(row)
        if written := measure.written.get(row):
            unit = "percent" if written.kind != "plain" else "plain" if written.currency else unit
            scale, currency = 1 if written.scale > 1 else scale, written.currency or currency
        is_keyed = len(self.measures) <= 4 and self.size <= MANY_LABELS and not self.header_periods.positions
        if unit == "plain" and not currency and is_keyed and abs(value) <= 100 and _row_says(name, _RATES):
            unit = "rate"
        if unit == "plain" and measure.says("change") and self._has_rates:
            unit = "amount"
        scales = (scale,) if scale else self.scales
        currency = currency if unit in ("plain", "amount") else ""
        is_movement = measure.says("change", "yoy", "mom", "同比", "环比")
        # Accounts sign a row of changes by its effect on cash or profit, so a rise may stand below zero.
        is_movement |= self.size <= MANY_LABELS and _row_says(name, _CHANGE) and not self.is_statement
        return Fact(value, self.place(name, measure.name), unit, currency, scales, is_movement=is_movement)

    @cached_property
    def _has_rates(self) -> bool:
        return any(measure.unit == "rate" and measure.says("change") for measure in self.measures)

    def _currency(self, row: int) -> str:
        return (
            currency_in(str(self._columns[self._currency_column][row]))
            if self._currency_column
            else currency_in(self.title)
        )

    @cached_property
    def _currency_column(self) -> str | None:
        return next((name for name in self.texts if re.search("(?i)currency|币种|货币", name)), None)

    def cells(self, rows: Iterable[int], measures: Sequence[Measure]) -> Iterator[Fact]:
        return (cell for row in sorted(rows) for measure in measures if (cell := self.cell(row, measure)))

    def total(self, rows: frozenset[int], measure: Measure, name: str, *, mean: bool = False) -> Fact | None:
        """The sum or mean of some rows, leaving out any that are totals themselves."""
        if len(rows) == 1:
            return self.cell(min(rows), measure)
        if self.total_rows:
            rows = rows - self.total_rows or rows
        if (rows, measure) not in self._totals:
            values = [value for value in map(measure.values.__getitem__, rows) if value is not None]
            self._totals[rows, measure] = math.fsum(values), len(values)
        total, count = self._totals[rows, measure]
        first = next(filter(None, (self.cell(row, measure) for row in rows)), None) if count else None
        if first is None or count == 1:
            return first
        place = f"{self.place(name, measure.name)} ({count:,} rows)"
        unit = "amount" if first.unit == "plain" and not mean else first.unit
        return first._replace(
            unit=unit, value=total / count if mean else total, place=place, formula="mean" if mean else "sum"
        )


@lru_cache(maxsize=4096)
def _row_says(name: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(terms(name, characters=True))


def is_id(column: str) -> bool:
    return _ID.search(column) is not None


def _holds_years(name: str, cells: Sequence[Any]) -> bool:
    sample = [str(cell) for cell in cells[:50] if cell is not None]
    years = [cell for cell in sample if re.fullmatch(r"(?:1[6-9]|20)\d\d", cell)]
    return len(years) * 2 > len(sample) and (not name.strip() or bool(_YEAR.search(name)))


def is_blank(cell: Any) -> bool:
    return isinstance(cell, str) and _BLANK.fullmatch(cell) is not None


def read_cell(cell: Any) -> float | Number | None:
    """The number that is the whole of a cell, if any. Accountants write -7 as (7)."""
    if isinstance(cell, int | float):
        return None if isinstance(cell, bool) else cell
    if not isinstance(cell, str) or len(cell) > 40 or not _DIGIT.search(cell):
        return None
    if _PLAIN.fullmatch(cell):
        return float(cell)
    text = re.sub(r"(?<=[\d%]) ?(?:\([a-z\d]\)|[*†]+)$", "", narrow(cell).strip())
    bare = re.sub(r"[()]|(?<=[$£€¥(-]) +| +(?=[)%])", "", text)
    found = numbers(bare)
    if len(found) != 1 or found[0].spelled or (found[0].start, found[0].end) != (0, len(bare)):
        return None
    number = found[0]
    if moments(bare) or re.match(r"0\d", bare):
        return None
    return number.negated() if "(" in text else number
