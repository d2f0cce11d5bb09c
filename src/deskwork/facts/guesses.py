"""Facts about something that the words leave open, such as "the best month". They count only where few could fit."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from deskwork.facts import arithmetic
from deskwork.facts.arithmetic import Pair
from deskwork.facts.axes import Periods
from deskwork.facts.candidates import FEW, Candidates
from deskwork.facts.fact import Fact
from deskwork.facts.scope import Group

_MOST_PARTS = 60


def guesses(table: Candidates) -> Iterator[list[Fact]]:
    scope = table.scope
    for base in scope.groups[:4]:
        for axis in scope.axes:
            if len(base.rows) > 1 and all(axis is not bound for bound, _ in base.filters):
                keys = axis.usual() if isinstance(axis, Periods) else axis.nameable
                if 1 < len(keys) <= _MOST_PARTS:
                    yield from _of_parts(table, scope.narrowed(base, axis, list(keys)), base)
    yield from _of_neighbours(table)


def _of_parts(table: Candidates, parts: list[Group], whole: Group) -> Iterator[list[Fact]]:
    """Any one part of a group, or its largest parts together."""
    each = Candidates(table.scope, parts)
    if not table.role.is_change:
        yield table.values(parts, table.columns.dated)
    if table.role.is_change or table.is_percent:
        yield each.stated_changes() + each.changes()
    if table.is_percent and not table.role.is_change:
        yield each.shares()
    for measure in table.operands[:4] if table.sentence.say("top", "highest", "other", "total", "前") else ():
        ranked = sorted(table.values(parts, [measure]), key=lambda fact: -fact.value)
        sums = [arithmetic.total(ranked[:count]) for count in range(2, min(len(ranked), FEW))]
        sums += [arithmetic.total(ranked[count:]) for count in range(1, min(len(ranked) - 1, FEW))]
        if total := table.value(whole, measure):
            yield [*sums, *(fact for part in sums for fact in arithmetic.share(part, total))]


def _of_neighbours(table: Candidates) -> Iterator[list[Fact]]:
    """A named row against any other row, and any two of its cells."""
    rows = [group for group in table.subjects if len(group.rows) == 1][:4]
    everyone = table.scope.group().singly() if table.table.size <= FEW * 3 else []
    down = [
        Pair(first, second)
        for measure in table.operands[:FEW]
        for first in table.values(rows or everyone[:FEW], [measure])
        for second in table.values(everyone, [measure])
        if first != second
    ]
    for pairs in (_across(table, rows), down):
        if table.role.is_change or table.role.direction or table.own.say("than", "remaining", "net", "after"):
            yield list(arithmetic.changes(pairs, table.number))
        elif table.is_percent:
            yield list(arithmetic.quotients(pairs, as_percent=True))
        elif table.own.say("total"):
            yield [arithmetic.total(pair[:2]) for pair in pairs]
    if not table.is_percent and table.own.say("average", "per", "each", "ratio", "times", "倍"):
        yield list(arithmetic.quotients(_across(table, [*table.subjects[:4], *table.wholes]), as_percent=False))


def _across(table: Candidates, groups: list[Group]) -> list[Pair]:
    cells = (table.values([group], table.table.measures[:FEW]) for group in groups)
    return [Pair(*pair) for row in cells for pair in combinations(row, 2)]


def worked_out(known: Sequence[Fact]) -> list[Fact]:
    """One more step from figures that have passed, as in "10% off £80 is £8, so you pay £72"."""
    rates = [fact for fact in known if fact.unit == "percent"]
    found = [arithmetic.difference(Pair(Fact(100, "the whole", "percent"), rate)) for rate in rates]
    for first, second in permutations(known, 2):
        if first.unit == "percent":
            continue
        if second.unit == "percent":
            found.append(arithmetic.product(first, second))
        elif first.value >= second.value:
            found += [arithmetic.total([first, second]), arithmetic.difference(Pair(first, second))]
            found += [arithmetic.product(first, second)] if bool(first.currency) != bool(second.currency) else []
    return found
