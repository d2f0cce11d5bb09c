"""`read_rows`: a file's rows as inputs for a flow, with cells typed by a JSON Schema and not by guess."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from deskwork.errors import InputError
from deskwork.sources.cells import BOOLEANS, Cell, DateOrder, DecimalMark, folded, means_no_value, text_of
from deskwork.sources.columns import Column, blocks, settle, survey
from deskwork.sources.files import JSON_LINES, checked
from deskwork.sources.formats import cell_of, json_records
from deskwork.sources.layout import Grid, find_name, read_grid
from deskwork.sources.loading import read_table
from deskwork.state.plain import plain

Schema = Mapping[str, Any]
_YES_NO = BOOLEANS | dict.fromkeys(["yes", "y", "1", "是"], True) | dict.fromkeys(["no", "n", "0", "否"], False)
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def read_rows(
    path: str | Path,
    schema: Schema | None,
    *,
    sheet: str | None = None,
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
) -> Iterator[dict[str, Any] | InputError]:
    """Streams the rows. A row that cannot be read is an InputError in its place; a file that cannot be, raises one.

    A blank cell is left out. A cell that does not fit its property stays text, for the schema to refuse.
    """
    file = checked(path, as_table=True)
    properties = (schema or {}).get("properties", {})
    suffix = file.suffix.lower()
    if suffix == ".parquet":
        return _object_rows(file, lambda: enumerate(read_table(file).rows(), 1), properties, date_order)
    if suffix in (".json", *JSON_LINES):
        return _object_rows(file, lambda: json_records(file), properties, date_order)
    return _grid_rows(read_grid(file, sheet), properties, date_order, decimal)


def _keys(names: list[str], properties: Schema) -> list[str]:
    """Each name as the schema spells it, unless another column already has that spelling."""
    keys = list(names)
    for wanted in properties:
        if (name := find_name(wanted, (key for key in keys if key == wanted or key not in properties))) is not None:
            keys[keys.index(name)] = wanted
    return keys


def _grid_rows(
    grid: Grid, properties: Schema, date_order: str | None, decimal: str | None
) -> Iterator[dict[str, Any] | InputError]:
    keys = _keys(grid.names, properties)
    types = [_types(properties.get(key)) for key in keys]
    columns = [Column(name) for name in grid.names]
    spelled = {at: columns[at] for at, kinds in enumerate(types) if kinds & {"integer", "number", "date", "date-time"}}
    if spelled:
        for block in blocks(grid.rows()):
            survey(spelled, [row for row in block if len(row[1]) == len(keys)])
        settle(list(spelled.values()), grid, date_order, decimal)
    # What looks like a footnote may be a request with most cells blank. The schema can refuse it in plain sight.
    for line, cells in grid.rows(keep_footnotes=True):
        if len(cells) > len(keys):
            yield grid.too_wide((line, cells))
            continue
        values = map(_converted, cells, types, columns)
        yield _as_listed({key: value for key, value in zip(keys, values, strict=True) if value is not None}, properties)


def _object_rows(
    file: Path,
    records: Callable[[], Iterator[tuple[int, dict[str, Any] | InputError]]],
    properties: Schema,
    date_order: str | None,
) -> Iterator[dict[str, Any] | InputError]:
    dates = {key: Column(key) for key, schema in properties.items() if _types(schema) & {"date", "date-time"}}
    for line, record in records() if dates else ():
        if isinstance(record, dict):
            for key, value in zip(_keys(list(record), properties), record.values(), strict=True):
                if key in dates and isinstance(value, str):
                    dates[key].see([line], [cell_of(value)])
    settle(list(dates.values()), Grid(file, [], []), date_order, ".")
    for _, record in records():
        yield record if isinstance(record, InputError) else _record(record, properties, dates)


def _record(record: dict[str, Any], properties: Schema, dates: dict[str, Column]) -> dict[str, Any]:
    row = {}
    for key, value in zip(_keys(list(record), properties), record.values(), strict=True):
        types = _types(properties.get(key))
        if value is None and "null" not in types:
            continue
        fits = not types or _JSON_TYPES.get(type(value), "") in (*types, "")
        column = dates.get(key) or Column(key)
        column.marks.chosen = "."
        converted = value if fits else _converted(cell_of(value), types, column)
        if fits or converted is not None:
            row[key] = converted
    return _as_listed(row, properties)


def _as_listed(row: dict[str, Any], properties: Schema) -> dict[str, Any]:
    """People type "Refund." for the choice "refund"."""
    for key, cell in row.items():
        choices = schema.get("enum", []) if isinstance(schema := properties.get(key), Mapping) else []
        if choices and isinstance(cell, str) and cell not in choices:
            alike = [one for one in choices if isinstance(one, str) and folded(one) == folded(cell.rstrip(".。"))]
            row[key] = alike[0] if len(alike) == 1 else cell
    return row


def _types(schema: Any) -> set[str]:
    """The JSON types that a property allows, with a date format in place of "string"."""
    if not isinstance(schema, Mapping):
        return set()
    declared = schema.get("type", [])
    types = {declared} if isinstance(declared, str) else set(declared)
    types |= {_JSON_TYPES.get(type(choice), "null") for choice in schema.get("enum", [])}
    if schema.get("format") in ("date", "date-time"):
        types = types - {"string"} | {schema["format"]}
    return types.union(*map(_types, [*schema.get("anyOf", []), *schema.get("oneOf", [])]))


def _converted(cell: Cell, types: set[str], column: Column) -> Any:
    text = text_of(cell)
    if not types or "string" in types:
        return text or None
    if means_no_value(cell) and not text.startswith("#"):
        return None
    if types & {"integer", "number"} and (number := column.number(cell)) is not None:
        return int(number) if number == int(number) else float(number)
    if "boolean" in types and text.lower() in _YES_NO:
        return _YES_NO[text.lower()]
    if types & {"date", "date-time"} and (moment := column.moment(cell)):
        if "date" in types:
            return moment.date().isoformat()
        return text if text[:19] == moment.isoformat()[:19] else moment.isoformat()  # ISO text keeps its zone
    if types & {"array", "object"}:
        with suppress(ValueError, RecursionError, InputError):
            return plain(json.loads(text))
    return text
