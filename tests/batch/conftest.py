import json

import pytest
from forks import command
from projects import write

TOOLS = """
    import os
    import time
    from pathlib import Path

    from deskwork import ToolError, tool

    ROOT = Path(__file__).parents[1]

    @tool
    def refund(order: str, amount: float, note: str = "") -> dict:
        if order == "slow":
            time.sleep(0.5)
        if (ROOT / f"fail-{order}").exists():
            raise ToolError(f"order {order} is locked")
        with (ROOT / "ledger").open("a") as ledger:
            ledger.write(f"{order}\\n")
        if (ROOT / f"die-{order}").exists():
            os.kill(os.getpid(), 9)
        return {"order": order, "paid": amount, "note": note}
"""
SCHEMA = {
    "type": "object",
    "properties": {
        "order": {"type": "string"},
        "amount": {"type": "number"},
        "note": {"type": "string"},
        "day": {"type": "string", "format": "date"},
    },
    "required": ["order", "amount"],
}
STEPS = {
    "pay": {"tool": "refund", "input": "${{ input }}"},
    "write": {"agent": "writer", "input": "${{ input }}"},
    "gate": {"human": "lead", "input": "${{ input }}", "auto_approve": "input.amount < 100"},
}


class Shop:
    def __init__(self, folder, model):
        self.folder = folder
        flows = {
            f"flows/{name}.yaml": json.dumps({"input_schema": SCHEMA, "steps": {"s": step}, "output": "${{ steps.s }}"})
            for name, step in STEPS.items()
        }
        settings = json.dumps({"models": {"default": model}})
        write(
            folder,
            {"deskwork.yaml": settings, "agents/writer.yaml": "role: You write.", "tools/bank.py": TOOLS} | flows,
        )

    def batch(self, rows, *options, flow="pay", name="rows.csv", status=0):
        """`rows` is the file's text or bytes."""
        (self.folder / name).write_bytes(rows if isinstance(rows, bytes) else rows.encode())
        return command("-C", self.folder, "batch", flow, name, "--json", *options, status=status)

    @property
    def paid(self):
        ledger = self.folder / "ledger"
        return sorted(ledger.read_text().split()) if ledger.exists() else []


@pytest.fixture
def shop(tmp_path, endpoint):
    return Shop(tmp_path, endpoint.settings)
