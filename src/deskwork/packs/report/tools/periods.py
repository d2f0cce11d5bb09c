"""Months and ISO weeks."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from deskwork import ToolError

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Period:
    kind: Literal["month", "week"]
    start: date

    @property
    def end(self) -> date:
        """Its last day."""
        if self.kind == "week":
            return self.start + 6 * DAY
        return (self.start + 31 * DAY).replace(day=1) - DAY

    @property
    def code(self) -> str:
        return self.start.strftime("%Y-%m" if self.kind == "month" else "%G-W%V")

    def before(self) -> "Period":
        return Period(self.kind, self.start - 7 * DAY if self.kind == "week" else (self.start - DAY).replace(day=1))


def parse_period(text: str) -> Period:
    written = unicodedata.normalize("NFKC", text).strip()
    with suppress(ValueError):
        if week := re.fullmatch(r"([12]\d{3}) ?[-年]? ?(?:w|week|第) ?(\d\d?)周?", written, re.I):
            return Period("week", date.fromisocalendar(int(week[1]), int(week[2]), 1))
        if month := re.fullmatch(r"([12]\d{3})(?:[-/.年]|(?=\d\d$))(\d\d?)月?", written):
            return Period("month", date(int(month[1]), int(month[2]), 1))
    for spelling in ("%B %Y", "%b %Y", "%m/%Y"):
        with suppress(ValueError):
            return Period("month", datetime.strptime(written, spelling).date())
    raise ToolError(f"the period {text!r} is not a month or a week", "write it as 2024-03, or as 2024-W09")


def is_covered(first: date, last: date, days: list[date]) -> bool:
    """Whether a table with rows on these days reaches over the span, but for weekdays on which it never has any."""
    if _is_monthly(days):
        return days[0].replace(day=1) <= first and last <= Period("month", days[-1].replace(day=1)).end
    # Two weeks of rows are needed to tell a day off from a day that is missing.
    worked = {day.weekday() for day in days} if days[-1] - days[0] >= 14 * DAY else set(range(7))
    span = (first + count * DAY for count in range((last - first).days + 1))
    return all(days[0] <= day <= days[-1] or day.weekday() not in worked for day in span)


def last_complete_month(days: list[date]) -> Period:
    months = [Period("month", start) for start in sorted({day.replace(day=1) for day in days}, reverse=True)]
    for month in months:
        if is_covered(max(month.start, days[0]), month.end, days):
            return month
    raise ToolError(
        f"no month is complete: the dates run from {days[0]} to {days[-1]}",
        f"set `period` to {months[0].code} or to a week, such as {days[-1]:%G-W%V}",
    )


def _is_monthly(days: list[date]) -> bool:
    return len(days) > 1 and (all(day.day == 1 for day in days) or all((day + DAY).day == 1 for day in days))
