"""Statements that every run makes many times. On SQLite, SQLAlchemy would take longer than the database does."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Connection, Delete, Insert, Select, Update
from sqlalchemy.dialects import sqlite

Statement = Select[*tuple[Any, ...]] | Insert | Update | Delete
Conversion = Callable[[Any], Any] | None
_SQLITE = sqlite.dialect()


class _Compiled(NamedTuple):
    sql: str
    parameters: list[tuple[str, Any, Conversion]]
    """Each one's name, its value if the statement fixes that, and the conversion of its column's type."""
    columns: list[Conversion]


def execute(db: Connection, statement: Statement, *values: Mapping[str, Any]) -> Sequence[Sequence[Any]]:
    """Runs a statement that was built once, for each of the `values`, and gives its rows."""
    if db.dialect.name != "sqlite":
        result = db.execute(statement, values)
        return result.all() if result.returns_rows else []
    sql, parameters, columns = _compiled(statement, tuple(values[0]))
    cursor = db.connection.cursor()
    for given in values:
        bound = [(given.get(name, fixed), convert) for name, fixed, convert in parameters]
        cursor.execute(sql, [convert(value) if convert else value for value, convert in bound])
    return [
        [convert(value) if convert else value for value, convert in zip(row, columns, strict=True)]
        for row in cursor.fetchall()
    ]


@cache
def _compiled(statement: Statement, names: tuple[str, ...]) -> _Compiled:
    compiled = statement.compile(dialect=_SQLITE, column_keys=list(names))
    fixed = compiled.construct_params(dict.fromkeys(names))  # refuses a statement with a value missing
    return _Compiled(
        compiled.string,
        [
            (name, fixed[name], compiled.binds[name].type.dialect_impl(_SQLITE).bind_processor(_SQLITE))
            for name in compiled.positiontup or ()
        ],
        [column.type.dialect_impl(_SQLITE).result_processor(_SQLITE, None) for column in statement.exported_columns],
    )
