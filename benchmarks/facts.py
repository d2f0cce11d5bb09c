"""Times the fact check on a 2,000-word report over a large table: `python benchmarks/facts.py`.

Exits 1 if 100,000 rows take 2 s, if ten times the rows cost over twelve times as much, or if a verdict is wrong.
"""

import csv
import random
import shutil
import sys
import time
from collections import defaultdict
from datetime import date, timedelta
from itertools import cycle, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from deskwork import verify

REGIONS = ["East", "West", "North", "South", "Central", "Coastal", "Highland", "Island"]
PRODUCTS = [
    " ".join(words)
    for words in product(
        ["Red", "Blue", "Green", "Black", "White"], ["Steel", "Glass", "Oak", "Linen"], ["Lamp", "Tray"]
    )
]
MONTHS = {3: "March", 4: "April", 5: "May", 6: "June", 7: "July", 8: "August", 9: "September", 10: "October"}
Row = dict[str, Any]


def table(size: int) -> list[Row]:
    draw = random.Random(7)
    return [
        {
            "order_id": f"A{number:07}",
            "date": (date(2024, 1, 1) + timedelta(draw.randrange(366))).isoformat(),
            "region": draw.choice(REGIONS),
            "product": draw.choice(PRODUCTS),
            "units": draw.randint(1, 20),
            "sales": round(draw.uniform(5, 500), 2),
        }
        for number in range(size)
    ]


def report(rows: list[Row]) -> tuple[str, list[str]]:
    """A report whose totals are summed here, and the figures in it that are wrong on purpose."""
    sales: dict[tuple[str, int], float] = defaultdict(float)
    for row in rows:
        for name in (row["region"], row["product"], "all"):
            sales[name, int(row["date"][5:7])] += row["sales"]
    lines: list[str] = []
    wrong = []
    for (month, region), item in zip(product(MONTHS, REGIONS), cycle(PRODUCTS), strict=False):
        now, before = sales[region, month], sales[region, month - 1]
        stated = f"{sales[item, month] * (1.2 if len(lines) % 5 == 0 else 1):,.2f}"
        wrong += [stated] if len(lines) % 5 == 0 else []
        lines.append(
            f"In {MONTHS[month]} 2024, sales in the {region} region {'rose' if now > before else 'fell'} "
            f"{abs(now / before - 1):.1%} to {now:,.2f}. {region} accounted for {now / sales['all', month]:.1%} "
            f"of sales in {MONTHS[month]}. Sales of the {item} came to {stated} in {MONTHS[month]}."
        )
        if len(" ".join(lines).split()) >= 2000:
            break
    return "\n\n".join(lines), wrong


def seconds(text: str, sources: list[Any], wrong: list[str]) -> float:
    """The best run, in processor time, which other work on the machine disturbs least."""
    times = []
    for source in sources:
        start = time.process_time()
        figures = verify(text, source).figures
        times.append(time.process_time() - start)
        if (flagged := [figure.text for figure in figures if not figure.ok]) != wrong:
            sys.exit(f"flagged {flagged}, but the wrong figures are {wrong}")
    return min(times)


def main() -> None:
    print("| rows | words | as a list, s | as a CSV file, s |\n|---|---|---|---|")
    timings = {}
    for size in (10_000, 100_000, *([1_000_000] if "--million" in sys.argv else [])):
        rows = table(size)
        text, wrong = report(rows)
        with TemporaryDirectory() as folder:
            path = Path(folder, "sales.csv")
            with path.open("w", newline="") as file:
                writer = csv.DictWriter(file, list(rows[0]))
                writer.writeheader()
                writer.writerows(rows)
            copies = [Path(shutil.copy(path, f"{folder}/{run}.csv")) for run in range(3)]  # so that each is read anew
            timings[size] = seconds(text, [rows] * 3, wrong), seconds(text, copies, wrong)
        print(f"| {size:,} | {len(text.split()):,} | {timings[size][0]:.2f} | {timings[size][1]:.2f} |")
    is_linear = all(timings[size][0] <= 12 * timings[size // 10][0] for size in list(timings)[1:])
    sys.exit(0 if max(timings[100_000]) < 2 and is_linear else 1)


if __name__ == "__main__":
    main()
