"""Finds the table among a file's rows: its header, and the titles, totals and footnotes that are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from deskwork.errors import InputError
from deskwork.sources.cells import Cell, folded, kind_of, text_of
from deskwork.sources.files import DELIMITED, WORKBOOKS
from deskwork.sources.formats import Row, cell_of, delimited, json_records, workbook

MAX_COLUMNS = 2000
_TOP_ROWS = 60
_FOOT_ROWS = 10
_TYPED = ("number", "date")
TOTAL_LABEL = (
    r"(?:(?:sub|grand)?[ -]?totals?|sum|gesamt(?:summe)?|summe|[合总總小共累] *[计計]|汇总"
    r"|(?P<group>.{1,40})(?: (?:sub)?total|小计|合计|汇总))[:：]?"
)
_TOTAL = re.compile(TOTAL_LABEL, re.I)
_REMARK = re.compile(r"^\W|[:：]|^end of |^\d+ rows?\b", re.I)


@dataclass
class Grid:
    """A header and the rows under it. It can be read more than once."""

    path: Path
    names: list[str]
    source: Iterable[Row]
    first_line: int = 1
    unnamed: frozenset[int] = frozenset()
    notes: list[str] = field(default_factory=list)
    header: list[Cell] | None = None
    kinds: list[str] = field(default_factory=list)
    """What the cells of the first row of data are. Empty for JSON, where every row is data."""
    left_out: list[str] = field(default_factory=list)
    """Notes on the rows that the last reading left out."""

    def rows(self, *, keep_footnotes: bool = False) -> Iterator[Row]:
        """The rows of data, padded to the header's width. Only a faulty row is wider."""
        width, skipped = len(self.names), _Skipped()
        held: list[Row] = []
        for line, cells in self.source:
            if line < self.first_line or cells.count("") == len(cells):
                continue
            if len(cells) != width and cells[width:].count("") == len(cells[width:]):
                cells[:] = (cells + [""] * width)[:width]
            if cells == self.header:
                skipped.add("repeats the header", line, cells)
            elif self.kinds and self._is_subtotal(cells, held):
                skipped.add("is a total", line, cells)
            else:
                held.append((line, cells))
                if len(held) > _FOOT_ROWS:
                    yield held.pop(0)
        while self.kinds and len(held) > 1:
            if self._is_last_total(held[-1][1]):
                skipped.add("is a total", *held.pop())
            elif not keep_footnotes and self._is_footnote(held[-1], held[-2]):
                skipped.add("is a footnote", *held.pop())
            else:
                break
        self.left_out = skipped.notes()
        yield from held

    def whole_rows(self) -> Iterator[Row]:
        for row in self.rows():
            if len(row[1]) > len(self.names):
                raise self.too_wide(row)
            yield row

    def too_wide(self, row: Row) -> InputError:
        return InputError(
            f"this row has {len(row[1])} cells, and the header has {len(self.names)}",
            "put quotes around a cell that holds the separator",
            file=self.path,
            line=row[0],
        )

    def _is_subtotal(self, cells: list[Cell], above: list[Row]) -> bool:
        """A customer may be called Total, so the row must also lack a label or date that rows of data have."""
        if "" not in cells or (group := _totalled(cells)) is None:
            return False
        if group and not any(group in others for _, others in above):
            return False  # "East Total" follows the rows of East; "Colgate Total" is a product
        labels = sum(kind_of(cell) == "text" for cell in cells)
        return "date" in self.kinds or "text" not in self.kinds or labels < self.kinds.count("text")

    def _is_last_total(self, cells: list[Cell]) -> bool:
        return _totalled(cells) == "" and sum(kind_of(cell) == "text" for cell in cells) == 1

    def _is_footnote(self, row: Row, above: Row) -> bool:
        line, cells = row
        kinds = [kind_of(cell) for cell in cells]
        if any(kind in _TYPED for kind in kinds) or not any(kind in _TYPED for kind in self.kinds):
            return False
        out_of_place = any(kind == "text" and usual in _TYPED for kind, usual in zip(kinds, self.kinds, strict=False))
        remark = line > above[0] + 1 or out_of_place or _REMARK.search(text_of(cells[0]))
        return bool(remark) and kinds.count("text") * 2 <= len(cells)


def _totalled(cells: list[Cell]) -> str | None:
    """For a row of sums, the group that its label names, which is "" for a plain "Total"."""
    label = next((found for cell in cells if isinstance(cell, str) and (found := _TOTAL.fullmatch(cell))), None)
    if label is None:
        return None
    kinds = set(map(kind_of, cells))
    return (label["group"] or "").strip() if "number" in kinds and "date" not in kinds else None


class _Skipped:
    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def add(self, why: str, line: int, cells: list[Cell]) -> None:
        self._first.setdefault(why, f"Left out line {line}, which {why}: {_shown(cells)}")
        self._counts[why] += 1

    def notes(self) -> list[str]:
        more = {why: f", and {count - 1} more like it" if count > 1 else "" for why, count in self._counts.items()}
        return [f"{note}{more[why]}." for why, note in self._first.items()]


def _shown(cells: list[Cell]) -> str:
    return repr(" | ".join(text_of(cell) for cell in cells if cell != "")[:120])


def read_grid(path: Path, sheet: str | None) -> Grid:
    suffix = path.suffix.lower()
    if suffix in WORKBOOKS:
        return _lay_out(path, *workbook(path, sheet))
    if sheet is not None:
        raise InputError("only a workbook has sheets", "leave `sheet` out", file=path)
    return _lay_out(path, delimited(path), []) if suffix in DELIMITED else _JsonRows(path).grid()


class _JsonRows:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._keys = list(dict.fromkeys(key for _, record in self._records() for key in record))

    def _records(self) -> Iterator[tuple[int, dict[str, Cell]]]:
        for number, record in json_records(self._path):
            if isinstance(record, InputError):
                raise record
            yield number, {key.strip(): cell_of(value) for key, value in record.items()}

    def __iter__(self) -> Iterator[Row]:
        return ((number, [record.get(key, "") for key in self._keys]) for number, record in self._records())

    def grid(self) -> Grid:
        return Grid(self._path, _distinct(self._path, self._keys), self)


def _lay_out(path: Path, source: Iterable[Row], notes: list[str]) -> Grid:
    top = list(islice((row for row in source if _filled(row[1])), _TOP_ROWS))
    if not top:
        return Grid(path, _distinct(path, []), source)
    kinds = [[kind_of(cell) for cell in cells[:MAX_COLUMNS]] for _, cells in top]
    at = _header_position(top, kinds)
    line, header = top[at]
    if at:
        notes.append(f"Left out what stands above line {line}, starting with {_shown(top[0][1])}.")
    if _is_data(header, kinds[at], kinds[at + 1 : at + 2]):
        notes.append("There is no header, so the columns are numbered.")
        names = _distinct(path, [""] * len(header))
        return Grid(path, names, source, line, frozenset(range(len(names))), notes, None, kinds[at])
    titles = _titles(header, top[at - 1][1] if at and top[at - 1][0] == line - 1 else [])
    if at + 2 < len(top) and _is_units(top[at + 1][1], kinds[at + 1], kinds[at + 2]):
        at += 1
        notes.append(f"Left out line {top[at][0]}, which holds units: {_shown(top[at][1])}.")
    unnamed = frozenset(index for index, title in enumerate(titles) if not title)
    first_line, first = (top[at + 1][0], kinds[at + 1]) if at + 1 < len(top) else (top[at][0] + 1, [])
    return Grid(path, _distinct(path, titles), source, first_line, unnamed, notes, header, first)


def _filled(cells: list[Cell]) -> set[int]:
    return {index for index, cell in enumerate(cells) if cell != ""}


def _header_position(top: list[Row], kinds: list[list[str]]) -> int:
    filled = [_filled(cells) for _, cells in top]
    typed = [any(kind in _TYPED for kind in row) for row in kinds]
    counts = Counter(len(places) for places in filled if len(places) > 1)
    usual = max(counts, key=lambda count: (counts[count], count), default=1)
    if counts.total() == 1 and len(filled[-1]) == 1 and len(filled[0]) == 1:
        usual = 1  # one column, and a stray cell beside it
    at = next(index for index, places in enumerate(filled) if len(places) * 2 > usual)
    # Export details, or a row of group names, can be nearly as wide as the header under them.
    for below in range(at + 1, min(at + 10, len(top) - 1)):
        if typed[below]:
            if len(filled[below]) >= usual:
                break
        elif typed[below + 1] and kinds[below].count("text") * 2 > usual:
            wider = filled[below] - filled[at]
            if len(filled[below]) >= len(filled[at]) and (wider or typed[at]):
                return below
    return at


def _is_data(cells: list[Cell], kinds: list[str], following: list[list[str]]) -> bool:
    """Years, months and sizes can name columns, so whole numbers alone do not make a row data."""
    telling = [
        kind == "date" or (kind == "number" and not text_of(cell).isdigit())
        for cell, kind in zip(cells, kinds, strict=False)
    ]
    return following == [kinds] and (any(telling) or kinds[0] == "number")


def _is_units(cells: list[Cell], kinds: list[str], following: list[str]) -> bool:
    numeric = {index for index, kind in enumerate(following) if kind == "number"}
    short = all(len(text_of(cell)) <= 10 for cell in cells)
    return short and cells[0] == "" and _filled(cells) <= numeric and not any(kind in _TYPED for kind in kinds)


def _titles(header: list[Cell], above: list[Cell]) -> list[str]:
    """The column names. A row of group names above them fills their gaps and tells repeated ones apart."""
    titles = [" ".join(text_of(cell).split()) for cell in header]
    if len(_filled(above)) < 2:
        return titles
    repeated, group = {title for title, count in Counter(titles).items() if count > 1}, ""
    for index, cell in enumerate((above + [""] * len(titles))[: len(titles)]):
        group = text_of(cell) or group
        if not titles[index]:
            titles[index] = text_of(cell)
        elif titles[index] in repeated:
            titles[index] = f"{group} {titles[index]}".strip()
    return titles


def _distinct(path: Path, titles: list[str]) -> list[str]:
    if not titles:
        raise InputError("the file is empty", "give it a header and at least one row", file=path)
    if len(titles) > MAX_COLUMNS:
        raise InputError(f"it has {len(titles):,} columns, and the limit is {MAX_COLUMNS:,}", file=path)
    names: dict[str, str] = {}
    for position, title in enumerate(titles, 1):
        name = stem = title.replace("\0", "") or f"column{position}"
        count = 1
        while name.lower() in names:
            count += 1
            name = f"{stem}_{count}"
        names[name.lower()] = name
    return list(names.values())


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The name that is meant, regardless of letter case, padding and word breaks."""
    choices = list(names)
    return wanted if wanted in choices else next((name for name in choices if folded(name) == folded(wanted)), None)
