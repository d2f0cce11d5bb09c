"""A made-up shop's API, on data/made_up_shop.json. `python tools/made_up_shop.py PORT` serves it on this machine.

It pays any refund that it is asked for, so whatever is refused was refused by this project's rules.
"""

import json
import sqlite3
import sys
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs
from wsgiref.simple_server import make_server
from wsgiref.types import StartResponse, WSGIEnvironment

PROJECT = Path(__file__).parent.parent
LEDGER = PROJECT / "outputs" / "made_up_shop.db"


def app(request: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
    route = request["REQUEST_METHOD"], request["PATH_INFO"]
    status, body = "404 Not Found", {"error": "there is GET /orders?customer=ID, and POST /refunds"}
    LEDGER.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(LEDGER, timeout=30)) as ledger, ledger:
        ledger.execute("CREATE TABLE IF NOT EXISTS refunds (id INTEGER PRIMARY KEY, order_id TEXT, amount TEXT)")
        if route == ("GET", "/orders"):
            status, body = "200 OK", _orders(ledger, parse_qs(request["QUERY_STRING"]).get("customer", []))
        elif route == ("POST", "/refunds"):
            asked = json.loads(request["wsgi.input"].read(int(request["CONTENT_LENGTH"])))
            status, body = "201 Created", _refund(ledger, asked["order_id"], asked["amount"])
    start_response(status, [("Content-Type", "application/json")])
    return [json.dumps(body).encode()]


def _orders(ledger: sqlite3.Connection, customers: list[str]) -> dict[str, Any]:
    orders = json.loads((PROJECT / "data" / "made_up_shop.json").read_bytes())
    orders = [order for order in orders if order["customer"] in customers]
    for order in orders:
        since = ledger.execute("SELECT amount FROM refunds WHERE order_id = ?", [order["id"]])
        order["refunded"] = float(sum((Decimal(amount) for (amount,) in since), Decimal(str(order["refunded"]))))
    return {"orders": orders}


def _refund(ledger: sqlite3.Connection, order_id: str, amount: float) -> dict[str, Any]:
    row = ledger.execute("INSERT INTO refunds (order_id, amount) VALUES (?, ?)", [order_id, str(amount)])
    return {"id": f"R-{row.lastrowid}"}


if __name__ == "__main__":
    make_server("127.0.0.1", int(sys.argv[1]), app).serve_forever()
