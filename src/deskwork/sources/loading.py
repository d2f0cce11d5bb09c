"""`read_table`: from a file to typed columns. A large file that is already clean is left to DuckDB."""

import csv
import re
import shutil
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from deskwork.errors import InputError
from deskwork.sources.cells import DateOrder, DecimalMark
from deskwork.sources.columns import MAX_EXACT_PLACES, Column, blocks, settle, survey
from deskwork.sources.files import checked
from deskwork.sources.formats import MAX_CELL_CHARACTERS, Delimited, Row
from deskwork.sources.layout import TOTAL_LABEL, Grid, read_grid
from deskwork.sources.table import Scan, Table, connect, literal, quoted
from deskwork.spec.text import reading

_SAMPLE_ROWS = 5000
_PADDING = " \t\r\n\u00a0\u3000"
_DIGITS = r"-?(0|[1-9]\d{0,14})"
_CLEAN = {
    "integer": _DIGITS + r"(\.0+)?",
    "number": _DIGITS + rf"(\.\d{{1,{MAX_EXACT_PLACES}}})?",
    "date": r"\d{4}-\d\d-\d\d( 00:00:00)?",
    "datetime": r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?",
    "boolean": "(?i)true|false",
}
_PARQUET_TYPES = {
    r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?": "integer",
    r"DECIMAL\(\d+, ?\d+\)|DOUBLE|FLOAT": "number",
    r"TIMESTAMP[\w ]*": "datetime",
    "DATE": "date",
    "BOOLEAN": "boolean",
}


def read_table(
    path: str | Path,
    *,
    sheet: str | None = None,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
) -> Table:
    """Reads a CSV, spreadsheet, JSON, JSON Lines or Parquet file.

    `date_order` and `decimal` say how to read 01/02/2024 and 1,234, where the file itself does not show it.
    """
    for name, value, choices in (("date_order", date_order, DateOrder), ("decimal", decimal, DecimalMark)):
        if value not in (None, *get_args(choices)):
            raise InputError(f"`{name}` cannot be {value!r}", f"use {' or '.join(map(repr, get_args(choices)))}")
    file = checked(path, as_table=True).absolute()
    status = file.stat()
    return _read(file, (status.st_ino, status.st_size, status.st_mtime_ns), sheet, date_order, decimal)


@lru_cache(maxsize=8)
def _read(path: Path, _version: object, sheet: str | None, date_order: str | None, decimal: str | None) -> Table:
    with reading(path):
        if path.suffix.lower() == ".parquet":
            return _parquet(path)
        grid = read_grid(path, sheet)
        return _already_clean(grid, date_order, decimal) or _cleaned(grid, date_order, decimal)


def _whole_rows(grid: Grid) -> Iterator[Row]:
    for row in grid.rows():
        if len(row[1]) > len(grid.names):
            raise grid.too_wide(row)
        yield row


def _cleaned(grid: Grid, date_order: str | None, decimal: str | None) -> Table:
    """Reads every cell to learn each column's type, then writes a copy in the spelling that DuckDB reads."""
    columns, count = dict(enumerate(map(Column, grid.names))), 0
    for block in blocks(_whole_rows(grid)):
        survey(columns, block)
        count += len(block)
    columns = {at: column for at, column in columns.items() if at not in grid.unnamed or not _is_empty(column)}
    settle([column for column in columns.values() if column.type != "text"], grid, date_order, decimal)
    folder = TemporaryDirectory(prefix="deskwork-")
    copy = Path(folder.name, "table.csv")
    with copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        for block in blocks(grid.rows()):
            cleaned = (column.cleaned([cells[at] for _, cells in block]) for at, column in columns.items())
            writer.writerows(zip(*cleaned, strict=True))
    kept = list(columns.values())
    options = f"new_line = '\\r\\n', max_line_size = {MAX_CELL_CHARACTERS}"
    source = _read_csv(copy, {column.name: column.sql_type for column in kept}, ",", options)
    return _table(grid, kept, count, Scan(copy, f"FROM {source}", folder))


def _is_empty(column: Column) -> bool:
    return not (column.words or column.booleans or column.marks.count or column.orders.count)


def _already_clean(grid: Grid, date_order: str | None, decimal: str | None) -> Table | None:
    """Guesses the types from the first rows. DuckDB confirms them on all, as it makes a copy that is quick to query.

    None if anything needs cleaning.
    """
    import duckdb

    source = grid.source
    if not isinstance(source, Delimited) or source.encoding != "utf-8-sig" or _has_wildcard(grid.path):
        return None
    sample = list(islice(_whole_rows(grid), _SAMPLE_ROWS))
    if len(sample) < _SAMPLE_ROWS:
        return None
    columns = [Column(name) for name in grid.names]
    survey(dict(enumerate(columns)), sample)
    typed = [column for column in columns if column.type != "text"]
    if not typed or any(_is_empty(column) or column.day_numbers for column in columns):
        return None
    raw = _read_csv(grid.path, dict.fromkeys(grid.names, "VARCHAR"), source.separator, f"skip = {grid.first_line - 1}")
    folder = TemporaryDirectory(prefix="deskwork-")
    copy = Path(folder.name, "table.parquet")
    stored = f"FROM read_parquet({literal(copy)}, hive_partitioning = false)"
    # These are copied as they are: decimal places are known only at the end, and a query trims what it reads.
    later = [column for column in columns if column.type in ("number", "text")]
    numbers = [column for column in typed if column.type == "number"]
    longest = "".join(f", max(strlen({n}) - instr({n} || '.', '.'))" for n in _names(numbers))
    checked_rows = f"FROM raw WHERE if({_needs_cleaning(columns)}, error('it needs cleaning'), true)"
    try:
        with connect({"raw": Scan(grid.path, f"FROM {raw}")}, writing=copy) as database:
            copied = _select([column for column in columns if column not in later], checked_rows)
            database.execute(f"COPY ({copied}) TO {literal(copy)} (compression uncompressed)")
            count, *most_places = database.execute(f"SELECT count(*){longest} {stored}").fetchall()[0]
    except duckdb.Error:
        return None
    for column, places in zip(numbers, most_places, strict=True):
        column.places["."] = max(places, 1)
    settle(typed, grid, date_order, decimal)
    if any(column.marks.chosen == "," for column in typed):
        return None
    return _table(grid, columns, count, Scan(copy, _select(later, stored), folder))


def _select(to_type: list[Column], source: str) -> str:
    cells = ", ".join(f"{_typed(column)} AS {quoted(column.name)}" for column in to_type)
    return f"SELECT * REPLACE ({cells}) {source}" if to_type else source


def _needs_cleaning(columns: list[Column]) -> str:
    typed = [column for column in columns if column.type != "text"]
    texts = _names([column for column in columns if column.type == "text"])
    # One match for a whole row takes a third of the time of one for each cell.
    cells = ", ';', ".join(_names(typed))
    pattern = ";".join(f"({_CLEAN[column.type]})?" for column in typed)
    faults = [
        f"coalesce({', '.join(_names(typed))}) IS NULL",
        f"NOT regexp_full_match(concat({cells}), {literal(pattern)})",
    ]
    if texts:
        labelled = " OR ".join(f"regexp_full_match(trim({name}), {literal('(?i)' + TOTAL_LABEL)})" for name in texts)
        dated = _names([column for column in typed if column.orders.count]) or ["NULL"]
        faults.append(f"CASE WHEN coalesce({', '.join(dated)}) IS NULL THEN {labelled} END")
    return " OR ".join(faults)


def _typed(column: Column) -> str:
    name = quoted(column.name)
    if column.type != "text":
        return f"CAST({name} AS {column.sql_type})"
    # The plain trim knows every kind of space but no tab or line break, and is ten times faster.
    rare = f"contains({name}, chr(9)) OR contains({name}, chr(10))"
    return f"nullif(if({rare}, trim({name}, {literal(_PADDING)}), trim({name})), '')"


def _names(columns: list[Column]) -> list[str]:
    return [quoted(column.name) for column in columns]


def _read_csv(path: Path, types: dict[str, str], separator: str, options: str) -> str:
    columns = ", ".join(f"{literal(name)}: {literal(kind)}" for name, kind in types.items())
    return (
        f"read_csv({literal(path)}, columns = {{{columns}}}, delim = {literal(separator)}, quote = '\"', escape = '\"',"
        f" header = false, auto_detect = false, hive_partitioning = false, {options})"
    )


def _table(grid: Grid, columns: list[Column], count: int, scan: Scan) -> Table:
    notes = (*grid.notes, *grid.left_out, *(note for column in columns for note in column.notes()))
    return Table({column.name: column.type for column in columns}, count, notes, scan)


def _has_wildcard(path: Path) -> bool:
    """DuckDB would take such a name as a pattern for other files."""
    return bool(re.search(r"[*?\[]", str(path)))


def _parquet(path: Path) -> Table:
    import duckdb

    folder = TemporaryDirectory(prefix="deskwork-") if _has_wildcard(path) else None
    file = Path(shutil.copyfile(path, Path(folder.name, "table.parquet"))) if folder else path
    source = f"FROM read_parquet({literal(file)}, hive_partitioning = false)"
    try:
        with connect({"raw": Scan(file, source)}) as database:
            stored = {name: kind for name, kind, *_ in database.execute("DESCRIBE raw").fetchall()}
            count = database.execute("SELECT count(*) FROM raw").fetchall()[0][0]
    except duckdb.Error as error:
        raise InputError(f"this is not a Parquet file: {str(error).splitlines()[0]}", file=path) from None
    columns = {
        name: next((ours for pattern, ours in _PARQUET_TYPES.items() if re.fullmatch(pattern, kind)), "text")
        for name, kind in stored.items()
    }
    casts = {"datetime": "::TIMESTAMP", "text": "::VARCHAR"}
    cells = ", ".join(f"{quoted(name)}{casts.get(kind, '')} AS {quoted(name)}" for name, kind in columns.items())
    return Table(columns, count, (), Scan(file, f"SELECT {cells} {source}", folder))
