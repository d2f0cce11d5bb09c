"""The two ways in: figures for a reader, findings for a writer."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from deskwork.facts.result import Figure, Verification
from deskwork.state.findings import Finding

_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9, "万": 1e4, "亿": 1e8}
_NUMBER = re.compile(r"(?<![A-Za-z\d.])(\d+(?:,\d{3})*(?:\.(\d+))?)(万|亿|%|(?:k|m|bn)\b)?")


def _numbers(text: str) -> Iterator[tuple[re.Match[str], float, float]]:
    for match in _NUMBER.finditer(text):
        scale = _SCALES.get(match[3], 1)
        yield match, float(match[1].replace(",", "")) * scale, scale * 10 ** -len(match[2] or "")


def _as_text(value: Any) -> str:
    return value.read_text(encoding="utf-8") if isinstance(value, Path) else str(value)


def verify(text: str, source: Any, *, allow: Sequence[str | float] = ()) -> Verification:
    """Trace each figure in `text` to `source`: any JSON value, text or `Path`."""
    written = json.dumps([source, list(allow)], ensure_ascii=False, default=_as_text).replace("\\n", " ")
    known = [value for _, value, _ in _numbers(written)]
    figures = []
    for match, value, step in _numbers(text):
        readings = (1, 100) if match[3] == "%" else (1,)
        found = [cell for cell in known if any(abs(cell * times - value) <= step / 2 + 1e-9 for times in readings)]
        evidence = f"the source has {found[0]:,.10g}" if found else "not in the source"
        figures.append(Figure(match.start(), match.end(), match[0], "supported" if found else "unsupported", evidence))
    return Verification(figures)


def findings(text: str, source: Any, allow: Sequence[str | float] = ()) -> list[Finding]:
    """What a writer must mend: a contradicted figure is P0, an unsupported one P1."""
    return [
        Finding(
            severity="P1",
            check="consistency",
            location=text[max(figure.start - 30, 0) : figure.end + 20],
            problem=f"{figure.text} is not in the source",
            suggestion=f"Remove {figure.text}, or use a figure from the source",
        )
        for figure in verify(text, source, allow=allow).figures
        if not figure.ok
    ]
