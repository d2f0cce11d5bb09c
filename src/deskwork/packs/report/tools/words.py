"""The report's fixed wording and number formats, in its language."""

from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from pathlib import Path

from ruamel.yaml import YAML

from .periods import Period

TEMPLATES = Path(__file__).parent.parent / "templates"


@cache
def _phrases(language: str) -> dict[str, str]:
    return dict(YAML(typ="safe").load(TEMPLATES / f"{language}.yaml"))


class Words:
    def __init__(self, language: str, unit: str = "", places: int = 2) -> None:
        self._language, self._unit, self._places = language, unit, places

    def say(self, phrase: str, /, **parts: object) -> str:
        return _phrases(self._language)[phrase].format(**parts)

    def period(self, period: Period) -> str:
        if period.kind == "week":
            return self.say("week", year=period.start.isocalendar().year, week=period.start.isocalendar().week)
        return self.say("month", year=period.start.year, month=self.say("months").split()[period.start.month - 1])

    def number(self, value: Decimal, *, signed: bool = False) -> str:
        return _rounded(value, self._places, signed)

    def amount(self, value: Decimal) -> str:
        """The number with its unit: £1,200.00, 1,200.00元 or 1,200.00 kg."""
        if self._unit[-1:] in set("$£€¥￥₹₩"):
            return f"{'-' if value < 0 else ''}{self._unit}{self.number(abs(value))}"
        return f"{self.number(value)}{' ' if self._unit[:1].isascii() else ''}{self._unit}".strip()


def percent(part: Decimal, whole: Decimal, *, signed: bool = False) -> str | None:
    """None where the base is zero or negative, since a percentage of it would mislead."""
    return _rounded(part * 100 / whole, 1, signed) + "%" if whole > 0 else None


def _rounded(value: Decimal, places: int, signed: bool) -> str:
    shown = value.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
    return f"{shown:{'+' if signed and shown else ''}z,.{places}f}"
