import json

import pytest

from deskwork import tool
from deskwork.evals import evaluate


@pytest.fixture
def samples(tmp_path):
    def save(*rows, name="main"):
        file = tmp_path / "samples" / f"{name}.jsonl"
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
        return file

    return save


@pytest.fixture
def failures(samples):
    """failures(team, *samples) gives, for each sample, why its one run did not pass."""

    def score(team, *rows):
        if rows:
            samples(*rows)
        return [sample.trials[0].failures for sample in evaluate(team, "main").variants[0].samples]

    return score


class Shop:
    """Tools, and the calls of them that really ran."""

    def __init__(self):
        self.ran = []

        @tool(effect="read")
        def lookup(order_id: str) -> dict:
            self.ran.append("lookup")
            return {"id": order_id, "total": 24.5}

        @tool
        def refund(order_id: str, amount: float) -> dict:
            self.ran.append("refund")
            return {"receipt": "R-1", "amount": amount}

        @tool(effect="idempotent")
        def archive(note: str) -> str:
            self.ran.append("archive")
            return "archived"

        @tool(confirm=True)
        def close_account(name: str) -> str:
            self.ran.append("close_account")
            return "closed"

        self.tools = [lookup, refund, archive, close_account]


@pytest.fixture
def shop():
    return Shop()
