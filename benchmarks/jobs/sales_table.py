"""Writes a made-up table of sales. The arguments are its path, its spelling and its number of rows."""

import sys

import duckdb

ROWS = """
    SELECT 500000 + i // 5 AS Invoice, 20000 + hash(i) % 4000 AS Code, 'Product ' || hash(i) % 4000 AS Product,
        (hash(i + 1) % 30)::INT - 1 AS Quantity, {date} AS Date, {price} AS Price,
        12000 + hash(i // 5) % 5000 AS Customer, 'Country ' || hash(i // 5) % 30 AS Country
    FROM (
        SELECT range AS i, TIMESTAMP '2024-01-01' + to_minutes(i // 5 * 5 * 525600 // {count}) AS moment
        FROM range({count})
    )
"""
PRICE = "((hash(i) % 4000) / 100)::DECIMAL(9, 2)"
SPELLINGS = {
    "clean": (",", "moment", PRICE),
    "European": (";", "strftime(moment, '%d.%m.%Y %H:%M')", f"replace({PRICE}::VARCHAR, '.', ',')"),
}

path, spelling, count = sys.argv[1:]
separator, date, price = SPELLINGS[spelling]
duckdb.sql(ROWS.format(count=int(count), date=date, price=price)).write_csv(path, sep=separator)
