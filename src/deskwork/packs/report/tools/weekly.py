"""The week that a scheduled report is about."""

from datetime import datetime
from zoneinfo import ZoneInfo

from deskwork import ToolError, tool

from .periods import DAY, Period


@tool(effect="read")
def last_week(now: datetime, timezone: str) -> str:
    """Give the last ISO week that has ended in this time zone."""
    try:
        today = now.astimezone(ZoneInfo(timezone)).date()
    except (KeyError, ValueError, OSError):
        raise ToolError(f"there is no time zone {timezone!r}", "write it as Asia/Shanghai or Europe/London") from None
    return Period("week", today - today.weekday() * DAY).before().code
