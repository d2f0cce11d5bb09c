"""The results as Markdown tables. A figure is the median of the rounds, with the lowest and highest in brackets."""

from collections.abc import Iterable, Iterator
from statistics import median
from typing import Any

from benchmarks.crashes import TICKETS
from benchmarks.environments import TITLES

CRITICAL_PATH = 5
_ROW_TITLES = TITLES | {"help": "`deskwork --help`", "python": "`python -c pass`"}
Results = dict[str, Any]
Target = tuple[str, list[float], float, int]
"""A measure, its figures, the most that it may be, and the decimal places to show."""


def summary(results: Results) -> str:
    targets = [
        [measure, spread(figures, places), f"{limit:,.{places}f}", "met" if median(figures) <= limit else "MISSED"]
        for measure, figures, limit, places in _targets(results)
    ]
    details = [describe(results[part]) for part, describe in _DETAILS.items() if part in results]
    return "\n\n".join([_table(["Measure", "Result", "At most", ""], targets), *details])


def spread(figures: list[float], places: int) -> str:
    middle, low, high = (f"{pick(figures):,.{places}f}" for pick in (median, min, max))
    return middle if low == high else f"{middle} ({low}–{high})"


def _ratios(figures: dict[str, list[float]], one: str, other: str) -> list[float]:
    """Within each round, since the machine's speed drifts."""
    return [ours / theirs for ours, theirs in zip(figures[one], figures[other], strict=True)]


def _targets(results: Results) -> Iterator[Target]:
    if tickets := results.get("tickets"):
        storing = [name for name, sizes in tickets["stored_kb"].items() if name != "deskwork" and any(sizes)]
        fastest = min(storing, key=lambda name: median(tickets["seconds"][name]))
        yield "CPU per model call ÷ LangGraph's", _ratios(tickets["cpu_ms"], "deskwork", "langgraph"), 0.9, 2
        title = f"Time for the tickets ÷ the fastest peer's that stores its runs ({TITLES[fastest]})"
        yield title, _ratios(tickets["seconds"], "deskwork", fastest), 0.9, 2
        yield "Stored per ticket ÷ LangGraph's", _ratios(tickets["stored_kb"], "deskwork", "langgraph"), 2, 2
    if uneven := results.get("uneven"):
        ratios = [seconds / CRITICAL_PATH for seconds in uneven["seconds"]["deskwork"]]
        yield "Uneven flow ÷ its critical path", ratios, 1.05, 2
    if startup := results.get("startup", {}).get("seconds"):
        yield "`--help`, seconds", startup["help"], 3 * median(startup["python"]) + 0.1, 3
        yield "One-step run ÷ LangGraph's", _ratios(startup, "deskwork", "langgraph"), 1, 2
    for part, large, small in (("steps", "1000", "100"), ("batch", "10000", "1000")):
        for key, name, limit in (("seconds", "time", 12), ("stored_kb", "storage", 12), ("peak_mb", "memory", 1.3)):
            if figures := results.get(part, {}).get(key):
                title = f"{int(large):,} {'steps' if part == 'steps' else 'rows'} ÷ {int(small):,}: {name}"
                yield title, _ratios(figures, large, small), limit, 2
    if report := results.get("report"):
        large, small = "clean 5000000", "clean 5000"
        yield "Report on 5 million rows, seconds", report["seconds"][large], 10, 1
        yield "Report on 5 million rows, peak MB", report["peak_mb"][large], 1000, 0
        yield (
            "Its prompt tokens ÷ those on 5,000 rows",
            [n / report["tokens"][small][0] for n in report["tokens"][large]],
            1,
            2,
        )
    if install := results.get("install"):
        yield "Core install, MB", [install["deskwork"]["mb"]], 200, 0
        yield "The same with bytecode, MB", [install["deskwork"]["with_bytecode_mb"]], 200, 0


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _by_name(title: str, figures: Results, **columns: tuple[str, int]) -> str:
    rows = [
        [_ROW_TITLES.get(name, name), *(spread(figures[key][name], places) for key, (_, places) in columns.items())]
        for name in figures[next(iter(columns))]
    ]
    return _table([title, *(heading for heading, _ in columns.values())], rows)


def _crashes(cases: Results) -> str:
    rows = [
        [case, TITLES[name], *(str(counts[key]) for key in ("refunds", "calls", "asked"))]
        for case, frameworks in cases.items()
        for name, counts in frameworks.items()
    ]
    return _table([f"{TICKETS} tickets", "", "Refunds repeated", "Calls paid again", "A person is asked"], rows)


def _install(sizes: Results) -> str:
    rows = [[TITLES[name], *(f"{size:,.0f}" for size in both.values())] for name, both in sizes.items()]
    return _table(["Install", "MB", "With bytecode"], rows)


def _postgres(spent: Results) -> str:
    # A worker is one Python process, so at most it keeps about one core busy.
    per_busy_worker = spent["cpu_ms"] / spent["worker_cpu_ms"] + spent["idle_cpu_ms"] / 1000
    rows = {
        "CPU a run, ms": spent["cpu_ms"],
        "Transactions a run": spent["transactions"],
        "WAL a run, KB": spent["wal_kb"],
        "Stored a run, KB": spent["stored_kb"],
        "CPU a second for an idle worker, ms": spent["idle_cpu_ms"],
        "Transactions a second for an idle worker": spent["idle_transactions"],
        "Connections of a busy worker": spent["connections"],
        "The worker's own CPU a run, ms": spent["worker_cpu_ms"],
        "Estimate: busy workers for each core of the database": 1 / per_busy_worker,
    }
    return _table(["PostgreSQL", ""], ([name, f"{figure:,.1f}"] for name, figure in rows.items()))


_SECONDS, _STORED, _PEAK = ("Seconds", 2), ("Stored KB", 1), ("Peak MB", 0)
_DETAILS = {
    "tickets": lambda found: _by_name(
        "Tickets", found, cpu_ms=("CPU ms a call", 1), seconds=_SECONDS, stored_kb=_STORED
    ),
    "uneven": lambda found: _by_name("Uneven flow", found, seconds=_SECONDS),
    "startup": lambda found: _by_name("Start-up", found, seconds=("Seconds", 3)),
    "steps": lambda found: _by_name("Steps", found, seconds=_SECONDS, stored_kb=_STORED),
    "batch": lambda found: _by_name("Rows", found, seconds=_SECONDS, stored_kb=_STORED, peak_mb=_PEAK),
    "report": lambda found: _by_name(
        "Report", found, seconds=_SECONDS, cpu=("CPU", 1), peak_mb=_PEAK, calls=("Calls", 0), tokens=("Tokens", 0)
    ),
    "install": _install,
    "crashes": _crashes,
    "postgres": _postgres,
}
