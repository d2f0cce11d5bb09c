"""What a claim could mean in one table: the cells that it is about, and what follows from them."""

import statistics
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations

from deskwork.facts import arithmetic
from deskwork.facts.arithmetic import Pair
from deskwork.facts.axes import Periods
from deskwork.facts.fact import Fact
from deskwork.facts.lexicon import MOVEMENTS
from deskwork.facts.scope import Group, Scope
from deskwork.facts.tables import Measure

FEW = 12
"""Up to this many rows or measures are combined in every way."""
_MOST_CELLS = 1500


class Candidates:
    def __init__(self, scope: Scope, subjects: list[Group] | None = None) -> None:
        self.scope, self.table, self.columns, self.number = scope, scope.table, scope.columns, scope.number
        self.role, self.own, self.sentence = scope.claim.role, scope.context.own, scope.context.sentence
        self.is_percent = scope.number.kind != "plain"
        self._subjects = subjects

    def value(self, group: Group, measure: Measure) -> Fact | None:
        return self.table.total(group.rows, measure, group.name) if len(group.rows) == 1 or measure.adds_up else None

    def values(self, groups: Iterable[Group], measures: Sequence[Measure]) -> list[Fact]:
        distinct = {group.rows: group for group in groups}.values()
        return [fact for group in distinct for measure in measures if (fact := self.value(group, measure))]

    @cached_property
    def subjects(self) -> list[Group]:
        if self._subjects is not None:
            return self._subjects
        groups = self.scope.groups
        if self.table.header_periods.positions and not self.scope.is_strict:
            # The last line of an account is called "Total", or nothing, and a sentence calls it by the account's name.
            groups = groups + Group((), self.table.total_rows).singly()[:FEW]
        if self.table.periods and self.table.size > FEW * 3:
            return groups
        # A label that a few rows bear may mean any one of them.
        return groups + [
            row for group in groups if group.filters and 1 < len(group.rows) <= 4 for row in group.singly()
        ]

    @cached_property
    def _undated_operands(self) -> list[Measure]:
        usable = [measure for measure in self.table.measures if not measure.is_change] or self.table.measures
        named = [measure for measure in self.columns.possible if measure in usable]
        if not self.columns.named:  # "East had 48% of sales, and West 38%"
            named = [measure for measure in self.columns.hinted if measure in usable] or named
        return (named if any(not self.is_percent or measure.unit != "rate" for measure in named) else usable)[: FEW * 2]

    @cached_property
    def operands(self) -> list[Measure]:
        """The measures that a change or a share would be worked out from."""
        periods = [None, *(measure.period for measure in self.columns.dated)]
        return [measure for measure in self._undated_operands if measure.period in periods]

    @cached_property
    def meant(self) -> list[Fact]:
        """The plainest reading of the words, which is what a wrong figure is corrected to."""
        return [fact for fact in self._meant() if fact.readings(self.number)]

    def _meant(self) -> list[Fact]:
        if self.role.is_change:
            return self.stated_changes() or self.changes()
        if "".join(self.scope.context.noun).startswith(("times", "倍")):
            alike = [m for m in self.table.measures[:FEW] if not m.terms.isdisjoint(self.sentence.terms)]
            across = (Pair(*pair) for group in self.scope.tied for pair in combinations(self.values([group], alike), 2))
            return list(arithmetic.quotients([*self.pairs, *across], as_percent=False))
        groups = [group for group in self.scope.groups if group.filters or not self.scope.is_tied]
        levels = self.values(groups, self._meant_measures())
        levels = [fact for fact in levels if not fact.is_movement and fact.readings(self.number)]
        if self.own.say("average"):
            return levels if any(fact.is_labelled("average") for fact in levels) else self.means()
        if self.is_percent and self.sentence.say("share", "account", "percent", "represent"):
            return [fact for fact in levels if fact.unit in ("percent", "rate")] or self.shares()
        return levels

    def _meant_measures(self) -> list[Measure]:
        dated = [measure for measure in self.columns.dated if self._suits(measure)]
        measures = [measure for measure in dated if measure in self.columns.named] or dated
        if not (self.role.is_baseline or self.own.say("previous", "last")):
            return [measure for measure in measures if not measure.says("previous")] or measures
        return measures if self.own.periods else [measure for measure in dated if measure.says("previous")] or measures

    def _suits(self, measure: Measure) -> bool:
        if not self.is_percent:
            return measure.unit != "rate"
        return measure.has_percentages or not any(other.unit == "rate" for other in self.table.measures)

    def levels(self) -> list[Fact]:
        """Each possible measure for each possible group: its cell, or its total."""
        measures = [m for m in self.columns.dated if not self.is_percent or self._suits(m) or m in self.columns.named]
        return self.values(self.subjects + self.wholes, measures)

    @property
    def wholes(self) -> list[Group]:
        """A name outside the figure's clause may be only an aside, as in "Led by East, sales were 25"."""
        tied = [] if self.scope.is_strict else self.scope.tied
        return [whole for group in tied for whole in self.scope.wholes(group) if whole.period == group.period]

    def cells(self) -> list[Fact]:
        """The single cells of groups of many rows."""
        rows = frozenset().union(*(group.rows for group in self.scope.tied if len(group.rows) <= _MOST_CELLS))
        return list(self.table.cells(rows, self.columns.dated))

    def follows(self) -> Iterator[list[Fact]]:
        """The arithmetic that the words call for."""
        own, sentence, number = self.own, self.sentence, self.number
        is_part = self.is_percent and not (self.role.is_change and self.role.direction)
        if self.role.is_change or number.signed or sentence.say(*MOVEMENTS, "than", "more", "less", "ahead"):
            yield self.stated_changes() + self.changes()
        if is_part:
            yield self.shares()
        if is_part or own.say("ratio", "times", "x", "倍", "per", "average", "each"):
            yield list(arithmetic.quotients(self.pairs, as_percent=self.is_percent))
        if sentence.say("average") or own.say("per", "each"):
            yield self.means()
        if not self.role.is_change and (sentence.say("total") or not number.is_small):
            yield [arithmetic.total(series) for series in self._series() if len(series) > 1]
        if own.say("highest", "lowest", "median", "range"):
            yield list(self._extremes())

    def stated_changes(self) -> list[Fact]:
        """Cells that are changes themselves."""
        measures = [measure for measure in self.table.measures if measure.is_change]
        named = [measure for measure in measures if measure in self.columns.dated]
        found = self.values([group for group in self.subjects if len(group.rows) == 1], named or measures)
        return [fact for fact in found if fact.readings(self.number) and (self.is_percent or fact.unit != "percent")]

    def changes(self) -> list[Fact]:
        return list(arithmetic.changes(self.pairs, self.number))

    @cached_property
    def pairs(self) -> list[Pair]:
        found: list[tuple[Fact | None, Fact | None, bool]] = []
        across = [*self._periods_across(), *self._measures_across()]
        for group in self.subjects:
            found += [(self.value(group, new), self.value(group, old), ordered) for new, old, ordered in across]
            for rival in self.scope.rivals(group):
                first, second, ordered = self._in_order(group, rival)
                found += [(self.value(first, each), self.value(second, each), ordered) for each in self.operands]
        return [Pair(new, old, ordered) for new, old, ordered in found if new and old]

    def _in_order(self, group: Group, rival: Group) -> tuple[Group, Group, bool]:
        """The later period first, or the subject of "East sold 12 more than West"."""
        if group.period and rival.period and group.period != rival.period:
            return (group, rival, True) if group.period > rival.period else (rival, group, True)
        if self.sentence.say("more", "less", "fewer") and self.scope.is_subject(group) != self.scope.is_subject(rival):
            return (group, rival, True) if self.scope.is_subject(group) else (rival, group, True)
        return group, rival, False

    def _periods_across(self) -> Iterator[tuple[Measure, Measure, bool]]:
        """Columns that hold one measure for two periods."""
        axis, measures = self.table.header_periods, self._undated_operands
        keys = axis.hinted(self.sentence)
        keys += axis.before(keys[0]) if len(keys) == 1 else []
        named = [self.table.measures[place] for key in keys for place in axis.at(key)]
        dated = [measure for measure in measures if measure.period and (measure in named or len(keys) < 2)]
        for new, old in permutations(dated, 2):
            if new.period and old.period and new.period > old.period and _is_counterpart(new, old, dated):
                yield new, old, True
        now = [measure for measure in measures if not measure.says("previous", "last")]
        for old in self.table.measures:
            if old.says("previous", "last") and not (old.period or old.is_change):
                yield from ((new, old, True) for new in now if _is_counterpart(new, old, now))

    def _measures_across(self) -> Iterator[tuple[Measure, Measure, bool]]:
        headers = self.table.headers
        places = [place for label in headers.hinted(self.sentence) for place in sorted(headers.at(label))]
        named = [self.table.measures[place] for place in places[:FEW]]
        return ((first, second, False) for first, second in combinations(named, 2) if first.period == second.period)

    def shares(self) -> list[Fact]:
        found: list[Fact] = []
        totals = Group((), self.table.total_rows).singly()[:FEW]
        for group in self.subjects:
            wholes = [*(list(self.scope.wholes(group)) or [self.scope.group()]), *totals]
            for measure in self.operands:
                if (part := self.value(group, measure)) and part.unit not in ("percent", "rate"):
                    others = self.values([whole for whole in wholes if whole.rows != group.rows], [measure])
                    if self.table.size == 1 and 1 < len(self.table.measures) <= FEW * 3:  # {"East": 12, "West": 9}
                        others.append(arithmetic.total(self.values([group], self.table.measures)))
                    found += [fact for whole in others for fact in arithmetic.share(part, whole)]
        return found

    def means(self) -> list[Fact]:
        found = [arithmetic.mean(series) for series in self._series() if len(series) > 1]
        for group in self.scope.groups:
            if len(group.rows) > 1:
                found += filter(None, (self.table.total(group.rows, m, group.name, mean=True) for m in self.operands))
        return found

    def _series(self) -> Iterator[list[Fact]]:
        """Facts that could be added up: one measure over the named groups, or one group over its columns."""
        for measure in self.operands:
            for depth in dict.fromkeys(len(group.filters) for group in self.scope.groups):
                peers = [group for group in self.scope.groups if len(group.filters) == depth]
                yield self.values(peers, [measure])
                yield from (self.values(pair, [measure]) for pair in combinations(peers[:5], 2) if len(peers) > 2)
            yield from (self.values(groups, [measure]) for groups in self._spans())
        axis = self.table.header_periods
        for keys in (axis.span(self.sentence), axis.hinted(self.sentence)):
            dated = {place for key in keys for place in axis.at(key)}
            for places in self.table.headers.positions.values():
                alike = [self.table.measures[place] for place in places if place in dated or not dated]
                alike = [measure for measure in alike if measure in self._undated_operands]
                yield from (self.values([group], alike) for group in self.subjects if len(alike) > 1)
        named = [measure for measure in self.operands if measure in self.columns.named or self.table.size == 1]
        yield from (self.values([group], named) for group in self.subjects)

    def _spans(self) -> Iterator[list[Group]]:
        for filters, _ in self.scope.tied[:1]:
            for place, (axis, _) in enumerate(filters):
                if isinstance(axis, Periods):
                    keys = axis.span(self.sentence)
                    yield [self.scope.group(*filters[:place], (axis, key), *filters[place + 1 :]) for key in keys]

    def _extremes(self) -> Iterator[Fact]:
        for group in self.scope.groups:
            for measure in self.columns.dated[:FEW]:
                values = [value for row in group.rows if (value := measure.values[row]) is not None]
                if len(values) > 1 and (mean := self.table.total(group.rows, measure, group.name, mean=True)):
                    for name, pick in (("highest", max), ("lowest", min), ("median", statistics.median)):
                        if self.own.say(name, "range"):
                            yield mean._replace(value=pick(values), formula=name)


def _is_counterpart(new: Measure, old: Measure, others: Sequence[Measure]) -> bool:
    """Whether `new` is the measure of its period that is most like `old`."""

    def likeness(measure: Measure) -> tuple[bool, int]:
        return measure.unit == old.unit, len(measure.terms & old.terms)

    return likeness(new) == max(likeness(other) for other in others if other.period == new.period)
