"""One cell at a time: the numbers, dates and blanks that its text can mean."""

import re
import unicodedata
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

Cell = str | Decimal
"""Text as it was typed, or a number that the file itself stores as one."""
DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal[".", ","]

BOOLEANS = {"true": True, "false": False}
_NO_VALUE = re.compile(r"|[-–—/]+|n/?a|n\.a\.|nan|null|none|-?inf(inity)?|\\n|无|#(n/a|[a-z/0]+[!?])", re.I)

_CURRENCY = r"(?:US|HK|NT|[ACRS])?\$|[£€¥₹₩₽]|元|USD|EUR|GBP|CNY|RMB|JPY|CHF|HKD|AUD|CAD|INR"
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(]?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)"
    rf"(?P<power>[eE][-+]?\d{{1,2}})? ?(?P<scale>[万亿%]?)(?P<after>{_CURRENCY})?(?P<last>[-)]?)",
    re.A,
)
_GROUPED = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(([,' ]\d{3})+|(,\d\d)+,\d{3}))(\.\d+)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
_SCALES = {"万": 4, "亿": 8}
_SIGNIFICANT = 15

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: n for n, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
_MOMENT = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<a>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<gap>[-/. 年]) ?(?P<b>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?"
    r"[-/., 月] ?(?P<c>\d{1,4})[日号]?(?: ?(?:星期|周).)?"
    r"(?:(?:t|,? |(?<=日))(?P<half>[上下]午)? ?(?P<h>\d\d?)[:时点](?P<m>\d\d?)分?(?::?(?P<s>\d\d)秒?(?P<f>[.,]\d+)?)?"
    r" ?(?P<ampm>[ap]m)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?"
)


class Number(NamedTuple):
    readings: dict[str, Decimal]
    """Its value under each decimal mark that fits."""
    unit: str = ""


class Moment(NamedTuple):
    readings: dict[str, datetime]
    """Its value under each order of day, month and year that fits."""
    zoned: bool = False


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else format(cell, "f")


def stored_number(value: float | Decimal) -> Decimal:
    """A number without the noise that binary fractions leave past the digits a spreadsheet shows."""
    exact = Decimal(value)
    return Decimal(int(exact)) if exact == int(exact) else Decimal(f"{exact:.{_SIGNIFICANT}g}").normalize()


def folded(name: str) -> str:
    """A name without its letter case, padding and word breaks."""
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name)).casefold()


def means_no_value(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_NO_VALUE.fullmatch(cell))


def is_code(cell: Cell) -> bool:
    """Digits that would not survive as a number: 007, +8613800138000, an 18-digit id."""
    return bool(re.fullmatch(r"0\d+|\+\d{8,}|\d{16,}", text_of(cell)))


def as_number(cell: Cell) -> Number | None:
    if isinstance(cell, Decimal):
        return Number({".": cell, ",": cell})
    if cell.isascii() and cell.isdigit() and len(cell) < 60:
        return as_number(Decimal(cell))
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    found = _NUMBER.fullmatch(text) if len(text) < 60 else None
    if not found or (signs := found["sign"] + found["inner"] + found["last"]) not in ("", "+", "-", "()"):
        return None
    readings = {}
    for mark, pattern in _GROUPED.items():
        if pattern.fullmatch(found["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(mark, ".")
            value = Decimal(digits + (found["power"] or "")).scaleb(_SCALES.get(found["scale"], 0))
            readings[mark] = stored_number(-value if signs in ("-", "()") else value)
    unit = "%" if found["scale"] == "%" else found["before"] or found["after"] or ""
    return Number(readings, unit) if readings else None


def as_moment(cell: Cell) -> Moment | None:
    if not isinstance(cell, str) or len(cell) > 60:
        return None
    found = _MOMENT.fullmatch(unicodedata.normalize("NFKC", cell).lower())
    if not found:
        return None
    parts = found["a"], found["b"], found["c"]
    if (
        found["gap"] in ". "
        and "".join(parts).isdigit()
        and sorted(map(len, parts))[-1] < 4
        and len("".join(parts)) < 6
    ):
        return None  # 1.2.10 is a version or a section
    orders = _orders(parts, found["gap"])
    readings = {order: moment for order in orders if (moment := _moment(dict(zip(order, parts, strict=True)), found))}
    if readings and len(orders) == 1:
        readings = dict.fromkeys(("dmy", "mdy", "ymd"), readings[orders[0]])
    return Moment(readings, found["zone"] is not None) if readings else None


def _orders(parts: tuple[str, str, str], gap: str) -> tuple[str, ...]:
    if parts[0].isalpha():
        return ("mdy",)
    if len(parts[0]) == 4 or gap == "年":
        return ("ymd",)
    return ("dmy",) if parts[1].isalpha() else ("dmy", "mdy", "ymd")


def _moment(parts: dict[str, str], found: re.Match[str]) -> datetime | None:
    if len(parts["y"]) not in (2, 4) or len(parts["d"]) > 2:
        return None
    try:
        year, hour = int(parts["y"]), int(found["h"] or 0)
        if len(parts["y"]) == 2:
            year += 1900 if year >= 69 else 2000
        if half := found["ampm"] or found["half"]:
            hour = hour % 12 + (12 if half in ("pm", "下午") else 0)
        month = _MONTH_NUMBERS.get(parts["m"]) or int(parts["m"])
        micro = int((found["f"] or ".")[1:7].ljust(6, "0"))
        return datetime(year, month, int(parts["d"]), hour, int(found["m"] or 0), int(found["s"] or 0), micro)
    except ValueError:
        return None


def as_day_number(cell: Cell) -> datetime | None:
    """The date that a bare number stands for: 20111103, or a spreadsheet's count of days from 1954 to 2118."""
    text = text_of(cell)
    if re.fullmatch(r"(19|20)\d{6}", text):
        moment = as_moment(f"{text[:4]}-{text[4:6]}-{text[6:]}")
        return moment.readings["ymd"] if moment else None
    if re.fullmatch(r"[2-7]\d{4}(\.\d+)?", text):
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86400))
    return None


def kind_of(cell: Cell) -> str:
    if means_no_value(cell):
        return "blank"
    return "number" if as_number(cell) else "date" if as_moment(cell) else "text"
