"""A made-up shop. Put calls to your own systems in place of these."""

import json
from typing import Any

from deskwork import ToolContext, ToolError, tool

ORDERS = {
    "A-1001": {"customer": "Sam", "item": "teapot", "total": 24.5, "currency": "GBP"},
    "A-1002": {"customer": "Lin", "item": "armchair", "total": 480.0, "currency": "GBP"},
}


@tool(effect="read")
def lookup_order(order_id: str) -> dict[str, Any]:
    """Fetch an order."""
    if order_id not in ORDERS:
        raise ToolError(f"there is no order {order_id!r}", f"use one of {', '.join(ORDERS)}")
    return {"id": order_id, **ORDERS[order_id]}


@tool
def refund(order_id: str, amount: float, context: ToolContext) -> dict[str, Any]:
    """Pay money back to the customer."""
    payment = {"order_id": order_id, "amount": amount}
    context.output_dir.mkdir(parents=True, exist_ok=True)
    with (context.output_dir / "refunds.jsonl").open("a", encoding="utf-8") as ledger:
        ledger.write(json.dumps(payment) + "\n")
    return payment
