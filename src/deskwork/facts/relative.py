"""Periods that are named by how they stand to the present: "this month", "year on year", 同比 and 环比."""

import re
from typing import Literal

from deskwork.facts.periods import Period

Lag = Literal["year", "period"]
"""What a change is measured from: a year earlier, or the period before."""

_SHORT = "(?:day|week|month|quarter)"
_LAG = re.compile(
    r"(?i)(?P<year>\byear[- ](?:on|over)[- ]year|\byoy\b|\b(?:last|prior|previous)[- ]year"
    r"|\byear (?:earlier|ago|before)|同比|去年|上年)"
    rf"|(?P<period>\b{_SHORT}[- ](?:on|over)[- ]{_SHORT}|\b(?-i:[WMQ][oO][WMQ])\b|\b(?:last|prior|previous) {_SHORT}\b"
    r"(?! of)|环比|上个?(?:月|周|季度))"
)
_PRESENT = re.compile(
    r"(?i)\b(?:this|current) (week|month|quarter|year)\b|\b(latest|most recent)\b|[本这今]个?(周|月|季度|年)|(最新)"
)
_LENGTHS = {
    **dict.fromkeys(("week", "周"), Period(week=1)),
    **dict.fromkeys(("month", "月"), Period(month=1)),
    **dict.fromkeys(("quarter", "季度"), Period(quarter=1)),
    **dict.fromkeys(("year", "年"), Period(year=1)),
}


def lags(text: str) -> frozenset[Lag]:
    return frozenset("year" if match["year"] else "period" for match in _LAG.finditer(text))


def presents(text: str) -> tuple[Period | None, ...]:
    """A period as long as each "this month" in the text. "The latest" is None, since it may be of any length."""
    return tuple(_LENGTHS.get("".join(found).lower()) for found in _PRESENT.findall(text))


def is_lagged(new: Period, old: Period, lag: Lag) -> bool:
    """A financial year may end a few days earlier or later than the last."""
    if not any(new[1:]) or not any(old[1:]):
        return True
    weeks = _weeks(new) - _weeks(old)
    return 47 <= weeks <= 57 if lag == "year" else weeks < 47


def _weeks(period: Period) -> float:
    return period.year * 52 + (period.week or period.month * 52 / 12 or period.quarter * 13)
