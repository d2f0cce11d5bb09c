"""What a claim could mean in one table: the cells that it is about, and what follows from them."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations, permutations

from deskwork.facts import arithmetic
from deskwork.facts.axes import Periods
from deskwork.facts.fact import Fact
from deskwork.facts.lexicon import MOVEMENTS
from deskwork.facts.numbers import Number
from deskwork.facts.scope import Group, Scope, group_of
from deskwork.facts.tables import Measure
from deskwork.facts.words import stem, stems, terms

Pair = tuple[Fact, Fact, bool]
"""A later and an earlier fact, or any two that are compared, and whether they differ in time."""

FEW = 12
"""Up to this many rows or measures are combined in every way."""
_MOST_CELLS = 1500
_MOVEMENTS = stems(MOVEMENTS)


@lru_cache(maxsize=4096)
def _terms_of(place: str) -> frozenset[str]:
    return frozenset(terms(place))


class Candidates:
    def __init__(self, scope: Scope, number: Number) -> None:
        self.scope, self.table, self.claim, self.number = scope, scope.table, scope.claim, number
        self.own = scope.claim.context.own
        self.is_percent = number.kind != "plain"

    def _value(self, group: Group, measure: Measure) -> Fact | None:
        if len(group.rows) > 1 and (measure.unit == "rate" or (measure.says("price") and "×" not in measure.name)):
            return None  # rates and prices do not add up
        return self.table.total(group.rows, measure, group.name)

    def _values(self, groups: Iterable[Group], measures: Sequence[Measure]) -> list[Fact]:
        distinct = {group.rows: group for group in groups}.values()
        return [fact for group in distinct for measure in measures if (fact := self._value(group, measure))]

    def _rows(self, group: Group) -> list[Group]:
        """A label that a few rows bear may mean any one of them."""
        return [Group((), frozenset({row})) for row in sorted(group.rows)]

    @cached_property
    def subjects(self) -> list[Group]:
        found = list(self.scope.groups)
        if not self.table.periods or self.table.size <= FEW * 3:
            found += [row for group in found if group.filters and 1 < len(group.rows) <= 4 for row in self._rows(group)]
        return found

    @cached_property
    def _operand_measures(self) -> list[Measure]:
        """The measures that a change or a share would be worked out from."""
        usable = [measure for measure in self.table.measures if not measure.terms & _MOVEMENTS] or self.table.measures
        named = [measure for measure in self.scope.measures if measure in usable]
        if not self.scope.named_measures:  # "East had 48% of sales, and West 38%"
            named = [measure for measure in self.scope.hinted_measures if measure in usable] or named
        return (named if any(not self.is_percent or measure.unit != "rate" for measure in named) else usable)[: FEW * 2]

    @cached_property
    def _dated_operands(self) -> list[Measure]:
        periods = [measure.period for measure in self.scope.dated_measures]
        return [measure for measure in self._operand_measures if not measure.period or measure.period in periods]

    def levels(self) -> list[Fact]:
        """Each named measure for each named group: its cell, or its total."""
        groups = list(self.subjects)
        if not self.scope.is_strict:
            groups += [
                whole for group in self.scope.tied for whole in self.scope.wholes(group) if whole.period == group.period
            ]
        return [self._marked(fact) for fact in self._values(groups, self.scope.dated_measures)]

    def meant(self) -> list[Fact]:
        """The plainest reading of the words, which is what a wrong figure is corrected to."""
        if self.claim.is_change:
            return self.stated_changes() or self.changes()
        plain = [fact for fact in self._narrowest_values() if not fact.is_movement and fact.readings(self.number)]
        is_share = self.claim.context.sentence.say("share", "account", "percent", "represent")
        if self.is_percent and is_share and not self.own.say("average"):
            return [fact for fact in plain if fact.unit in ("percent", "rate") and not fact.formula] or self.shares()
        if self.own.say("average") and not any(self.is_labelled(fact, "average") for fact in plain):
            return self.means()
        return plain

    def _narrowest_values(self) -> list[Fact]:
        is_tied = any(group.filters for group in self.scope.tied)
        groups = [group for group in self.scope.groups if group.filters or not is_tied]
        measures = [measure for measure in self.scope.dated_measures if measure in self.scope.named_measures]
        measures = measures if any(self._suits(measure) for measure in measures) else self.scope.dated_measures
        if not (self.claim.is_baseline or self.own.say("previous", "last")):
            measures = [measure for measure in measures if not measure.says("previous")] or measures
        elif not self.own.periods:
            measures = [measure for measure in self.scope.dated_measures if measure.says("previous")] or measures
        return [self._marked(fact) for fact in self._values(groups, [m for m in measures if self._suits(m)])]

    def _suits(self, measure: Measure) -> bool:
        is_rate = measure.unit == "rate" or any(cell.kind != "plain" for cell in list(measure.written.values())[:50])
        return (
            is_rate
            if self.is_percent and any(m.unit == "rate" for m in self.table.measures)
            else self.is_percent or measure.unit != "rate"
        )

    @staticmethod
    def is_labelled(fact: Fact, *words: str) -> bool:
        return not _terms_of(fact.place).isdisjoint(map(stem, words))

    def _marked(self, fact: Fact) -> Fact:
        return fact._replace(is_movement=True) if self.is_labelled(fact, "change", "yoy", "mom", "chg") else fact

    def stated_changes(self) -> list[Fact]:
        """Cells that are changes themselves."""
        measures = [measure for measure in self.table.measures if measure.terms & _MOVEMENTS]
        named = [measure for measure in measures if measure in self.scope.dated_measures]
        groups = [group for group in self.subjects if len(group.rows) == 1]
        found = [self._marked(fact) for fact in self._values(groups, named or measures)]
        return [fact for fact in found if fact.readings(self.number) and (self.is_percent or fact.unit != "percent")]

    def cells(self) -> list[Fact]:
        """The single cells of groups of many rows."""
        rows = frozenset().union(*(group.rows for group in self.scope.tied if len(group.rows) <= _MOST_CELLS))
        return [self._marked(fact) for fact in self.table.cells(rows, self.scope.dated_measures)]

    def extremes(self) -> Iterator[Fact]:
        for group in self.scope.groups:
            for measure in self.scope.dated_measures[:FEW]:
                rows = [row for row in group.rows if measure.values[row] is not None]
                values = [measure.values[row] or 0 for row in rows]
                if len(rows) > 1 and (first := self.table.cell(rows[0], measure)):
                    place = self.table.place(group.name, measure.name)
                    for name, pick in (("highest", max), ("lowest", min), ("median", statistics.median)):
                        if self.own.say(name, "range"):
                            yield first._replace(value=pick(values), place=place, formula=name)

    def _measure_pairs(self) -> Iterator[tuple[Measure, Measure, bool]]:
        sentence = self.claim.context.sentence
        axis = self.table.header_periods
        dated = [measure for measure in self._operand_measures if measure.period]
        keys = axis.hinted(sentence)
        keys += [before for key in keys for before in axis.before(key)] if len(keys) == 1 else []
        places = {place for key in keys for place in axis.at(key)}
        dated = [measure for measure in dated if self.table.measures.index(measure) in places or len(keys) < 2]
        for new, old in permutations(dated, 2):
            if new.period and old.period and new.period > old.period and self._same_measure(new, old, dated):
                yield new, old, True
        for old in self.table.measures:
            if old.says("previous", "last") and not old.period and not old.terms & _MOVEMENTS:
                now = [new for new in self._operand_measures if not new.says("previous", "last")]
                yield from ((new, old, True) for new in now if self._same_measure(new, old, now))
        headers = self.table.headers
        named = [
            self.table.measures[place] for label in headers.hinted(sentence) for place in sorted(headers.at(label))
        ]
        for first, second in combinations(named[:FEW], 2):
            if first.period == second.period:
                yield first, second, False

    @staticmethod
    def _same_measure(new: Measure, old: Measure, others: Sequence[Measure]) -> bool:
        """Whether `new` is the best counterpart that `old` has in its period."""

        def likeness(measure: Measure) -> tuple[bool, int]:
            return measure.unit == old.unit, len(measure.terms & old.terms)

        return likeness(new) == max(likeness(other) for other in others if other.period == new.period)

    @cached_property
    def pairs(self) -> list[Pair]:
        found: list[Pair] = []
        measure_pairs = list(self._measure_pairs())
        for group in self.subjects:
            for new, old, in_time in measure_pairs:
                first, second = self._value(group, new), self._value(group, old)
                if first and second:
                    found.append((first, second, in_time))
            for rival in self.scope.rivals(group):
                in_time = bool(group.period and rival.period and group.period != rival.period)
                later, earlier = (rival, group) if in_time and str_key(rival) > str_key(group) else (group, rival)
                for measure in self._dated_operands:
                    first, second = self._value(later, measure), self._value(earlier, measure)
                    if first and second:
                        found.append((first, second, in_time))
        return found

    def compared(self, pairs: Iterable[Pair]) -> Iterator[Fact]:
        for new, old, in_time in pairs:
            gap = arithmetic.difference(new, old, in_time=in_time)
            if not self.is_percent or (new.readings(self.number) and old.readings(self.number)):
                yield gap
            if self.number.kind == "percent":
                yield from arithmetic.growth(new, old, in_time=in_time)
                if not in_time or self.own.say("between", "difference"):
                    yield from arithmetic.growth(old, new, in_time=False) if not in_time else ()

    def changes(self) -> list[Fact]:
        return list(self.compared(self.pairs))

    def shares(self) -> list[Fact]:
        found: list[Fact] = []
        for group in self.subjects:
            wholes = list(self.scope.wholes(group)) or [group_of(self.table, ())]
            wholes += [Group((), frozenset({row})) for row in sorted(self.table.total_rows)[:FEW]]
            for measure in self._dated_operands:
                if (part := self._value(group, measure)) and part.unit not in ("percent", "rate"):
                    others = self._values([whole for whole in wholes if whole.rows != group.rows], [measure])
                    found += [fact for whole in others for fact in arithmetic.share(part, whole)]
        return found

    def quotients(self) -> Iterator[Fact]:
        divide = arithmetic.share if self.is_percent else arithmetic.ratio
        for new, old, _ in self.pairs:
            yield from (*divide(new, old), *divide(old, new))

    def _series(self) -> Iterator[list[Fact]]:
        """Facts that could be added up: one measure over the named groups, or one group over its periods."""
        for measure in self._dated_operands:
            for depth in dict.fromkeys(len(group.filters) for group in self.scope.groups):
                peers = [group for group in self.scope.groups if len(group.filters) == depth]
                yield self._values(peers, [measure])
                yield from (self._values(pair, [measure]) for pair in combinations(peers[:5], 2) if len(peers) > 2)
            yield from (self._values(groups, [measure]) for groups in self._spans())
        named = self.table.header_periods.hinted(self.claim.context.sentence)
        for group in self.subjects:
            for places in self.table.headers.positions.values():
                alike = [
                    self.table.measures[place]
                    for place in places
                    if self.table.measures[place] in self._operand_measures
                ]
                within = (
                    [
                        m
                        for m in alike
                        if not named or (m.period and min(named) <= m.period.coarsened(named[0]) <= max(named))
                    ]
                    if all(m.period and (not named or m.period.coarsened(named[0])) for m in alike)
                    else alike
                )
                yield self._values([group], within)
            if self.scope.named_measures and len(self.scope.named_measures) > 1:
                yield self._values([group], [m for m in self._dated_operands if m in self.scope.named_measures])

    def _spans(self) -> Iterator[list[Group]]:
        """Each period from the first that the sentence names to the last."""
        for group in self.scope.tied[:1]:
            for place, (axis, _) in enumerate(group.filters):
                if isinstance(axis, Periods) and len(named := axis.hinted(self.claim.context.sentence)) > 1:
                    keys = [key for key in axis.grain(named[0]) if min(named) <= key <= max(named)]
                    before, after = group.filters[:place], group.filters[place + 1 :]
                    yield [group_of(self.table, (*before, (axis, key), *after)) for key in keys[:400]]

    def sums(self) -> list[Fact]:
        return [arithmetic.total(series) for series in self._series() if len(series) > 1]

    def means(self) -> list[Fact]:
        found = [arithmetic.mean(series) for series in self._series() if len(series) > 1]
        for group in self.scope.groups:
            if len(group.rows) > 1:
                means = (self.table.total(group.rows, m, group.name, mean=True) for m in self._dated_operands)
                found += filter(None, means)
        return found

    def follows(self) -> Iterator[list[Fact]]:
        """The arithmetic that the words call for."""
        own, sentence = self.own, self.claim.context.sentence
        if self.claim.is_change or self.number.signed or sentence.say(*MOVEMENTS, "than", "more", "less", "ahead"):
            yield self.stated_changes() + self.changes()
        if self.is_percent and not (self.claim.is_change and self.claim.direction):
            yield self.shares()
        if (self.is_percent and not (self.claim.is_change and self.claim.direction)) or own.say(
            "ratio", "times", "x", "倍", "per", "average", "each"
        ):
            yield list(self.quotients())
        if sentence.say("average") or own.say("per", "each"):
            yield self.means()
        if not self.claim.is_change and (
            sentence.say("total") or not self.number.is_bare_integer or self.number.value > 99
        ):
            yield self.sums()
        if own.say("highest", "lowest", "median", "range"):
            yield list(self.extremes())

    def unnamed(self) -> Iterator[list[Fact]]:
        """Facts about something that the words leave open, such as "the best month". They count only if few fit."""
        for base in self.scope.groups[:4]:
            bound = [axis for axis, _ in base.filters]
            for axis in (*self.table.periods, *self.table.names):
                keys = axis.usual() if isinstance(axis, Periods) else list(axis.positions)
                if axis not in bound and len(base.rows) > 1 and 1 < len(keys) <= 60:
                    parts = [group_of(self.table, (*base.filters, (axis, key))) for key in keys]
                    yield from self._about([part for part in parts if part.rows], base)
        yield from self._near()

    def _about(self, parts: list[Group], base: Group) -> Iterator[list[Fact]]:
        other = Candidates(self.scope, self.number)
        other.subjects = parts
        if not self.claim.is_change:
            yield self._values(parts, self.scope.dated_measures)
        if self.claim.is_change or self.is_percent:
            yield other.stated_changes() + other.changes()
        if self.is_percent and not self.claim.is_change:
            yield other.shares()
        for measure in self._dated_operands[:4]:
            ranked = sorted(self._values(parts, [measure]), key=lambda fact: -fact.value)
            tops = [arithmetic.total(ranked[:count]) for count in range(2, min(len(ranked), FEW))]
            rests = [arithmetic.total(ranked[count:]) for count in range(1, min(len(ranked) - 1, FEW))]
            if self.claim.context.sentence.say("top", "highest", "other", "total", "前") and (
                whole := self._value(base, measure)
            ):
                yield [*tops, *rests, *(fact for top in tops + rests for fact in arithmetic.share(top, whole))]

    def _near(self) -> Iterator[list[Fact]]:
        """A named row against any other row, and any two of its cells."""
        rows = [group for group in self.subjects if len(group.rows) == 1][:4]
        everyone = self._rows(group_of(self.table, ())) if self.table.size <= FEW * 3 else []
        down = [
            (first, second)
            for measure in self._dated_operands[:FEW]
            for first in self._values(rows or everyone[:FEW], [measure])
            for second in self._values(everyone, [measure])
            if first != second
        ]
        across = [pair for row in rows for pair in combinations(self._values([row], self.table.measures[:FEW]), 2)]
        for pairs in (across, down):
            if self.claim.is_change or self.claim.direction or self.own.say("than", "remaining", "net", "after"):
                yield list(self.compared((first, second, False) for first, second in pairs))
            elif self.is_percent:
                yield [fact for pair in pairs for order in (pair, pair[::-1]) for fact in arithmetic.share(*order)]
            elif self.own.say("total"):
                yield [arithmetic.total(pair) for pair in pairs]
        if not self.is_percent and self.own.say("average", "per", "each", "ratio"):
            yield [fact for pair in across for order in (pair, pair[::-1]) for fact in arithmetic.ratio(*order)]


def str_key(group: Group) -> tuple[int, ...]:
    return group.period or ()
