"""The report's time, memory and prompt size outside the model, on made-up tables: python benchmarks/report.py

A stand-in that repeats its input takes the model's place, so this measures everything but the model.
"""

import argparse
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import BaseMessage

from deskwork import Team
from deskwork.runs.scaffold import create_project

INPUT = {"file": "sales.csv", "value": "Quantity * Price", "by": ["Country", "Product"], "period": "2024-11"}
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


class Repeater(SimpleChatModel):
    characters: int = 0

    @property
    def _llm_type(self) -> str:
        return "repeater"

    def _call(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> str:
        self.characters += sum(len(message.text) for message in messages)
        return re.split(r"</?input>", messages[1].text)[1]


def write_table(path: Path, count: int, spelling: str) -> None:
    separator, date, price = SPELLINGS[spelling]
    duckdb.execute("SET enable_progress_bar = false")
    duckdb.sql(ROWS.format(count=count, date=date, price=price)).write_csv(str(path), sep=separator)


def measure(project: Path) -> str:
    model = Repeater()
    team = Team.load(project, models={"default": model})
    started, cpu_started = time.perf_counter(), time.process_time()
    run = team.run("report", INPUT)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    if run.status != "succeeded":
        raise RuntimeError(run.error or run.reviews)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return f"{seconds:.1f} | {cpu:.1f} | {peak:,.0f} | {model.characters:,}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000, help="rows in the largest table")
    largest = parser.parse_args().rows
    print("| Table | Rows | Seconds | CPU seconds | Peak MB | Prompt characters |\n| --- |" + " ---: |" * 5)
    # Each job gets a new process, so that peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        for spelling, count in (("clean", 5000), ("clean", largest), ("European", largest // 25)):
            with TemporaryDirectory() as folder:
                create_project(Path(folder), "report")
                processes.submit(write_table, Path(folder, "sales.csv"), count, spelling).result()
                print(f"| {spelling} | {count:,} | {processes.submit(measure, Path(folder)).result()} |", flush=True)


if __name__ == "__main__":
    main()
