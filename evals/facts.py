"""Measures the fact check on public texts with labelled errors: `python evals/facts.py DATA_FOLDER`.

The folder holds one JSON Lines file a set, with `source`, `text` and `errors` in each row. Rows are split by a hash
of their source. Develop by reading half A alone. Half of B has been read too, so only its unread quarter shows how the
check does on rows that it has not met.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from math import nan
from pathlib import Path
from typing import Any

from deskwork import verify

Row = dict[str, Any]

PARTS = {"half A": (0, 2), "half B": (1, 3), "unread quarter": (3,), "whole": (0, 1, 2, 3)}
TARGETS = {
    "basketball": {"recall": 0.85, "precision": 0.75},
    "ragtruth_data2txt": {"recall": 0.78, "precision": 0.82, "false alarms": 0.04},
    "ragtruth_summary": {"recall": 0.40, "precision": 0.78},
    "d2t_eval": {"recall": 0.35, "precision": 0.60},
    "uhgeval_zh": {"recall": 0.88, "precision": 0.95},
    "tatqa_answers": {"false alarms": 0.05, "planted errors": 0.90},
    "tatqa_prose": {"false alarms": 0.08, "planted errors": 0.82},
    "logicnlg": {"false alarms": 0.10},
    "numericnlg": {"false alarms": 0.18},
}
# Found without the check's own reader, so that a figure which it overlooks counts as a miss.
DIGITS = re.compile(r"(?<![\w.,/])\d+(?:,\d{3})*(?:\.\d+)?(?![\d/])")
DATE_PART = re.compile(
    r"(?:19|20)\d\d|[0-3]?\d(?=,? (?:19|20)\d\d| (?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec))"
)


def parts_of(row: Row) -> list[str]:
    digest = sha256(json.dumps(row["source"], sort_keys=True, ensure_ascii=False).encode()).digest()
    return [part for part, quarters in PARTS.items() if digest[0] % 4 in quarters]


def flags(text: str, source: Any) -> list[range]:
    return [range(figure.start, figure.end) for figure in verify(text, source).figures if not figure.ok]


def overlaps(span: range, others: list[range]) -> bool:
    return any(span.start < other.stop and other.start < span.stop for other in others)


def amounts(text: str) -> list[re.Match[str]]:
    return [
        match
        for match in DIGITS.finditer(text)
        if not ((part := DATE_PART.match(text, match.start())) and part.end() == match.end())
    ]


def planted(row: Row) -> Iterator[tuple[str, range]]:
    """The text with one figure made wrong, in each of four ways."""
    draw = random.Random(row["id"])
    if not (figures := amounts(row["text"])):
        return
    figure = draw.choice(figures)
    written = figure[0]
    value = float(written.replace(",", ""))
    style = f"{',' if ',' in written else ''}.{len(written.partition('.')[2])}f"
    swaps = [
        written[:at] + written[at + 1] + written[at] + written[at + 2 :]
        for at in range(len(written) - 1)
        if written[at : at + 2].isdigit() and written[at] != written[at + 1] and (at or written[1] != "0")
    ]
    cells = [match[0] for line in row["source"]["table"] for cell in line[1:] for match in amounts(cell)]
    wrong = [
        draw.choice(swaps or [written]),
        format(value * (1 + draw.choice((-1, 1)) * draw.uniform(0.1, 0.3)), style),
        format(value * 10, style),
        draw.choice(cells or [written]),
    ]
    for digits in wrong:
        if float(digits.replace(",", "")) != value:
            text = row["text"][: figure.start()] + digits + row["text"][figure.end() :]
            yield text, range(figure.start(), figure.start() + len(digits))


def trials(row: Row, measures: dict[str, float]) -> Iterator[tuple[str, bool]]:
    """Each thing that is counted in a row, and whether it adds to its measure."""
    flagged = flags(row["text"], row["source"])
    errors = [range(error["start"], error["start"] + len(error["span"])) for error in row["errors"]]
    for error, span in zip(row["errors"], errors, strict=True):
        if error["kind"] == "number":
            yield "recall", overlaps(span, flagged)
    yield from (("precision", overlaps(flag, errors)) for flag in flagged)
    if not errors:
        yield "false alarms", bool(flagged)
    if "planted errors" in measures:
        for text, span in planted(row):
            yield "planted errors", not flagged and overlaps(span, flags(text, row["source"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the data folder, or its facts folder")
    parser.add_argument("--part", choices=list(PARTS), default="whole", help="measure one part only")
    parser.add_argument("--set", action="append", choices=list(TARGETS), help="measure these sets only")
    options = parser.parse_args()
    folder = options.folder / "facts" if (options.folder / "facts").is_dir() else options.folder
    print(f"| set | measure | {' | '.join(PARTS)} | target | met |\n{'|---' * (len(PARTS) + 4)}|")
    for name in options.set or TARGETS:
        file = folder / f"{name}.jsonl"
        if not file.is_file():
            parser.error(f"{file} does not exist")
        hits, tried = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            if options.part in (parts := parts_of(row)):
                for measure, hit in trials(row, TARGETS[name]):
                    for part in parts:
                        hits[measure, part] += hit
                        tried[measure, part] += 1
        for measure, target in TARGETS[name].items():
            *others, whole = (hits[measure, part] / (tried[measure, part] or nan) for part in PARTS)
            met = whole <= target if measure == "false alarms" else whole >= target
            count = f"{hits[measure, 'whole']} of {tried[measure, 'whole']}"
            shares = " | ".join([*(f"{share:.2f}" for share in others), f"{whole:.3f} ({count})"])
            print(f"| {name} | {measure} | {shares} | {target:.2f} | {'yes' if met else 'no'} |")


if __name__ == "__main__":
    main()
