"""Tools that let an agent look into tables that are too big for a prompt."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from deskwork.errors import InputError, ToolError
from deskwork.sources import Table, read_table
from deskwork.sources.table import quoted, select
from deskwork.tools.builtin.table_sql import as_duckdb
from deskwork.tools.context import ToolContext
from deskwork.tools.definition import tool

MAX_ROWS = 200
MAX_SECONDS = 30
_SAMPLE_ROWS = 3
_LISTED_VALUES = 12
_CELL_CHARACTERS = 80


@tool(effect="read")
def describe_table(file: str, context: ToolContext) -> dict[str, Any]:
    """Show a table's name for SQL, its columns with their types and ranges, and its first rows."""
    with _nothing_happened():
        table = read_table(context.path(file))
        [found] = table.query(
            "SELECT " + ", ".join(_summary(*column) for column in table.columns.items()) + " FROM data"
        )
        sample = table.query(f"FROM data LIMIT {_SAMPLE_ROWS}")
    return {
        "table": _table_name(file),
        "row_count": table.row_count,
        "columns": {name: _described(table, name, summary) for name, summary in found.items()},
        "first_rows": [{name: _short(cell) for name, cell in row.items()} for row in sample],
        **({"notes": list(table.notes)} if table.notes else {}),
    }


@tool(effect="read")
def query_table(files: list[str] | str, sql: str, context: ToolContext) -> dict[str, Any]:
    """Run one SQL SELECT on tables. Each file is a table named after it, and the first is also called data."""
    with _nothing_happened():
        tables = _tables([files] if isinstance(files, str) else files, context)
        with closing(select(tables, as_duckdb(sql, tables), seconds=MAX_SECONDS)) as found:
            rows = list(islice(found, MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        return {"rows": rows[:MAX_ROWS], "note": "More rows were left out. Use GROUP BY, WHERE or LIMIT."}
    return {"rows": rows}


@contextmanager
def _nothing_happened() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ToolError(error.cause, error.fix, file=error.file, line=error.line) from None


def _table_name(file: str) -> str:
    name = re.sub(r"\W+", "_", Path(file).stem).strip("_").lower()
    return name if name[:1].isalpha() else f"table_{name}".rstrip("_")


def _tables(files: list[str], context: ToolContext) -> Mapping[str, Table]:
    if not files:
        raise ToolError("there is no table to query", "name at least one file")
    tables: dict[str, Table] = {}
    for position, file in enumerate(files, 1):
        name = _table_name(file)
        tables[f"{name}_{position}" if name in tables else name] = read_table(context.path(file))
    # A file that is itself called data keeps that name.
    return tables | {"data": tables.get("data") or next(iter(tables.values()))}


def _summary(name: str, kind: str) -> str:
    column = quoted(name)
    if kind in ("text", "boolean"):
        common = f"approx_top_k({column}, {_LISTED_VALUES + 1})"
        return f"{{'filled': count({column}), 'values': {common}}} AS {column}"
    return f"{{'filled': count({column}), 'from': min({column}), 'to': max({column})}} AS {column}"


def _described(table: Table, name: str, summary: dict[str, Any]) -> str:
    parts = [table.columns[name]]
    if summary.get("from") is not None:
        parts.append(f"from {summary['from']} to {summary['to']}")
    elif 0 < len(values := summary.get("values") or []) <= _LISTED_VALUES:
        parts.append("one of " + ", ".join(repr(_short(value)) for value in sorted(values)))
    if blanks := table.row_count - summary["filled"]:
        parts.append(f"{blanks} blank")
    return "; ".join(parts)


def _short(cell: Any) -> Any:
    return cell[:_CELL_CHARACTERS] + "…" if isinstance(cell, str) and len(cell) > _CELL_CHARACTERS else cell
