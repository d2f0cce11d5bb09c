"""From totals to sections: for each, the facts that its writer gets, its chart and its table."""

import re
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, computed_field

from deskwork import tool

from .periods import parse_period
from .scope import Scope
from .totals import Breakdown, Group, Quality, Totals
from .words import Words, percent

CHARTED_GROUPS = 8
_NAME_CHARACTERS = 60


class Sheet(BaseModel):
    """A table as it is shown. Its first column holds labels, and the others figures."""

    head: list[str]
    rows: list[list[str]]
    foot: list[str] = []


class Fact(BaseModel):
    kind: str
    text: str
    working: str
    """The rows and the arithmetic behind it."""


class Section(BaseModel):
    title: str
    facts: list[Fact]
    chart: dict[str, Any]
    table: Sheet

    @computed_field  # type: ignore[prop-decorator]
    @property
    def brief(self) -> str:
        """All that the section's writer is given."""
        return " ".join(fact.text for fact in self.facts).replace("。 ", "。")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def source(self) -> list[dict[str, str]]:
        """What its text is checked against. A table, unlike the brief, shows a right figure on the wrong name."""
        rows = filter(None, [*self.table.rows, self.table.foot])
        return [dict(zip(self.table.head, row, strict=True)) for row in rows]


class Outline(BaseModel):
    title: str
    tiles: list[list[str]]
    """The headline figures: a label, the figure, and a line under it."""
    warnings: list[str]
    sections: list[Section]
    highlight: str
    """The fact that does most to explain the overall change, for the opening summary."""
    quality: Sheet
    method: list[str]


@tool(effect="read")
def outline_report(scope: Scope, totals: Totals, quality: Quality) -> Outline:
    """Lay out the report's sections, with every figure worked out and written as it will be shown."""
    outliner = _Outliner(scope, totals, quality)
    sections = [outliner.overview(), *map(outliner.breakdown, totals.breakdowns)]
    leading = {fact.kind: fact.text for section in sections[1:2] for fact in section.facts}
    return Outline(
        title=outliner.say("title"),
        tiles=outliner.tiles(),
        warnings=outliner.warnings(),
        sections=sections,
        highlight=leading.get("largest_fall" if totals.overall.change < 0 else "largest_rise", ""),
        quality=outliner.quality_sheet(),
        method=outliner.method(),
    )


class _Outliner:
    def __init__(self, scope: Scope, totals: Totals, quality: Quality) -> None:
        self.scope, self.totals, self.quality, self.overall = scope, totals, quality, totals.overall
        groups = [totals.overall, *(group for breakdown in totals.breakdowns for group in breakdown.groups)]
        figures = [figure for group in groups for figure in (group.current, group.previous)]
        most = 2 if max(map(abs, figures)) >= 10 else 4
        places = next((n for n in (0, 2) if all(figure.scaleb(n) == int(figure.scaleb(n)) for figure in figures)), most)
        self.words = Words(scope.language, scope.unit, places)
        self.now, self.before = self.words.period(scope.current), self.words.period(scope.previous)

    def say(self, phrase: str, /, **parts: object) -> str:
        text = self.words.say(phrase, measure=self.scope.measure, now=self.now, before=self.before, **parts)
        return text[:1].upper() + text[1:]

    def tiles(self) -> list[list[str]]:
        overall, counts, amount = self.overall, self.quality.current, self.words.amount
        change = ("+" if overall.change > 0 else "") + amount(overall.change)
        return [
            [self.now, amount(overall.current), self.say("rows_tile", count=counts.rows)],
            [self.before, amount(overall.previous), self.say("rows_tile", count=self.quality.previous.rows)],
            [self.say("change"), change, percent(overall.change, overall.previous, signed=True) or ""],
            [self.say("returns_tile"), amount(counts.returns_total), self.say("rows_tile", count=counts.returns)],
        ]

    def warnings(self) -> list[str]:
        scope, found = self.scope, []
        for period, counts in ((scope.current, self.quality.current), (scope.previous, self.quality.previous)):
            name = self.words.period(period)
            if not counts.rows:
                found.append(self.say("no_rows", period=name))
            elif period.code in scope.incomplete:
                found.append(self.say("incomplete", period=name, first=scope.first_day, last=scope.last_day))
        if scope.undated_rows:
            found.append(self.say("undated", count=scope.undated_rows, date=scope.date))
        return found

    def overview(self) -> Section:
        trend = {self.words.period(parse_period(code)): total for code, total in self.totals.trend.items()}
        values = [None if total is None else float(total) for total in trend.values()]
        chart = {
            "kind": "line" if len(trend) > 3 else "bar",
            "labels": list(self.totals.trend),
            "series": {self.scope.measure: values},
        }
        rows = []
        for (name, total), last in zip(trend.items(), [None, *trend.values()], strict=False):
            rate = None if total is None or last is None else percent(total - last, last, signed=True)
            rows.append([name, "–" if total is None else self.words.number(total), rate or "–"])
        head = [self.say(f"{self.scope.current.kind}_heading"), self.say("measure"), self.say("change_rate")]
        table = Sheet(head=head, rows=rows[::-1])
        return Section(title=self.say("overview"), facts=self._overall_facts(trend), chart=chart, table=table)

    def _overall_facts(self, trend: dict[str, Decimal | None]) -> list[Fact]:
        overall, amount = self.overall, self.words.amount
        rows = self.words.say("all_rows")
        total = self.say("total", amount=amount(overall.current))
        facts = [Fact(kind="total", text=total, working=self._sum(rows, self.now, overall.current))]
        if self.quality.previous.rows:
            way = "rose" if overall.change > 0 else "fell" if overall.change < 0 else "level"
            rate = percent(abs(overall.change), overall.previous)
            change = amount(abs(overall.change))
            change = self.say("with_rate", amount=change, rate=rate) if rate else change
            working = self._difference(rows, overall) + self._ratio(abs(overall.change), overall.previous)
            text = self.say(way, change=change, previous=amount(overall.previous))
            facts.append(Fact(kind=way, text=text, working=working))
        known = {name: total for name, total in trend.items() if total is not None}
        if len(known) > 2:
            best = max(known, key=known.__getitem__)
            phrase = "is_best" if best == self.now else "best"
            text = self.say(phrase, first=next(iter(trend)), period=best, amount=amount(known[best]))
            facts.append(Fact(kind=phrase, text=text, working=self._sum(rows, best, known[best])))
        return facts

    def breakdown(self, breakdown: Breakdown) -> Section:
        groups, overall = breakdown.groups, self.overall
        charted = sorted(groups, key=lambda group: -max(abs(group.current), abs(group.previous)))[:CHARTED_GROUPS]
        charted = [group for group in groups if group in charted]
        series = {
            self.now: [float(group.current) for group in charted],
            self.before: [float(group.previous) for group in charted],
        }
        rows = [self._row(self._name(group, breakdown), group) for group in groups]
        if breakdown.unlisted:
            current = overall.current - sum(group.current for group in groups)
            previous = overall.previous - sum(group.previous for group in groups)
            rest = Group(name=None, current=current, previous=previous)
            rows.append(self._row(self.say("rest", count=breakdown.unlisted), rest))
        head = [breakdown.column, self.now, self.before, *map(self.say, ("change", "change_rate", "share"))]
        return Section(
            title=self.say("by", column=breakdown.column),
            facts=self._group_facts(breakdown),
            chart={"kind": "bar", "labels": [self._name(group, breakdown) for group in charted], "series": series},
            table=Sheet(head=head, rows=rows, foot=self._row(self.say("all"), overall)),
        )

    def _group_facts(self, breakdown: Breakdown) -> list[Fact]:
        """The runner-up is given too, or a small model says "followed by" of whichever name comes next."""
        groups, amount, facts = breakdown.groups, self.words.amount, []

        def rows(group: Group) -> str:
            return self.words.say("group_rows", column=breakdown.column, name=group.name or self.say("blank"))

        def add(phrase: str, group: Group, figure: str, working: str, *, tied: bool) -> None:
            name = " ".join(self._name(group, breakdown).split())[:_NAME_CHARACTERS]
            parts = {"measure": self.scope.measure, "now": self.now, "before": self.before}
            text = self.words.say(phrase, name=name, amount=figure, joint=self.words.say("joint") * tied, **parts)
            facts.append(Fact(kind=phrase, text=text, working=working))

        levels = [group.current for group in groups]
        first, share = groups[0], self._share(groups[0])
        figure = self.say("with_share", amount=amount(first.current), share=share) if share else amount(first.current)
        working = self._sum(rows(first), self.now, first.current) + self._ratio(first.current, self.overall.current)
        add("largest", first, figure, working, tied=levels.count(first.current) > 1)
        for second in groups[1:2]:
            working = self._sum(rows(second), self.now, second.current)
            add("second", second, amount(second.current), working, tied=False)
        if self.quality.previous.rows and len(groups) > 1:
            for phrase, sign in (("largest_rise", 1), ("largest_fall", -1)):
                moves = [sign * group.change for group in groups]
                if (most := max(moves)) > 0:
                    mover = groups[moves.index(most)]
                    add(phrase, mover, amount(most), self._difference(rows(mover), mover), tied=moves.count(most) > 1)
        return facts

    def _sum(self, rows: str, period: str, total: Decimal) -> str:
        return self.say("sum", value=self.scope.value, rows=rows, period=period, total=self.words.number(total))

    def _difference(self, rows: str, group: Group) -> str:
        current, previous, change = map(self.words.number, (group.current, group.previous, group.change))
        parts = {"current": current, "previous": previous, "change": change}
        return self.say("difference", value=self.scope.value, rows=rows, **parts)

    def _ratio(self, part: Decimal, whole: Decimal) -> str:
        rate = percent(part, whole)
        return (
            self.say("ratio", part=self.words.number(part), whole=self.words.number(whole), rate=rate) if rate else ""
        )

    def _name(self, group: Group, breakdown: Breakdown) -> str:
        """A bare 101 or A would read as a figure or a word, so it becomes Store 101 or Grade A."""
        if group.name and re.fullmatch(r"[\d\W]+|[A-Za-z]", group.name):
            return f"{breakdown.column} {group.name}"
        return group.name or self.say("blank")

    def _share(self, group: Group) -> str | None:
        return percent(group.current, self.overall.current)

    def _row(self, label: str, group: Group) -> list[str]:
        number, rate = self.words.number, percent(group.change, group.previous, signed=True)
        figures = [number(group.current), number(group.previous), number(group.change, signed=True)]
        return [label, *figures, rate or "–", self._share(group) or "–"]

    def quality_sheet(self) -> Sheet:
        both = [self.quality.current, self.quality.previous]
        rows = []
        for key in ("rows", "returns", "returns_total", "duplicates", "duplicates_total", "blank_values"):
            figures = [getattr(counts, key) for counts in both]
            rows.append([self.say(key), *(f"{n:,}" if isinstance(n, int) else self.words.number(n) for n in figures)])
        for column in self.scope.columns:
            if any(blanks := [counts.blank_cells.get(column, 0) for counts in both]):
                rows.append([self.say("blank_cells", column=column), *(f"{count:,}" for count in blanks)])
        return Sheet(head=[self.say("counted"), self.now, self.before], rows=rows)

    def method(self) -> list[str]:
        scope = self.scope
        spans = {"start": scope.current.start, "end": scope.current.end}
        spans |= {"previous_start": scope.previous.start, "previous_end": scope.previous.end}
        return [
            self.say("method", value=scope.value, date=scope.date, **spans),
            self.say("nothing_dropped"),
            self.say("extent", count=scope.row_count, first=scope.first_day, last=scope.last_day),
            *scope.notes,
        ]
