"""Two whole numbers that are written as one figure, such as 9-of-17 or 4-3. Apart, each would fit by chance."""

import re
from collections.abc import Iterator
from itertools import groupby

from deskwork.facts import arithmetic
from deskwork.facts.fact import Fact
from deskwork.facts.numbers import Number
from deskwork.facts.scope import Scope

_SMALL_TABLE = 60


def paired(scope: Scope, partner: Number) -> Iterator[Fact]:
    """The facts that the figure fits and that have `partner` beside them, in the same row or the same column."""
    table, number = scope.table, scope.number
    tied = sorted(frozenset().union(*(group.rows for group in scope.tied if len(group.rows) <= _SMALL_TABLE)))
    measures = [measure for measure in scope.columns.dated if measure.unit != "rate"]
    for row in tied if len(tied) <= 4 or scope.columns.named else ():
        yield from _beside(list(table.cells([row], measures)), number, partner)
    if scope.claim.context.is_aside:  # "East (12-9)" says two things of East
        return
    rows = table.rows if table.size == 2 else tied
    for measure in measures if len(rows) <= 4 or scope.columns.named else ():
        yield from _beside(list(table.cells(rows, [measure])), number, partner)
    # Numbered columns, such as week1 and week2, are often given as running totals.
    ordered = sorted(table.measures, key=lambda measure: measure.name) if len(rows) == 2 else []
    for _, group in groupby(ordered, key=lambda measure: re.sub(r"\d+$", "#", measure.name)):
        series = list(group)
        for first in range(len(series)):
            for last in range(first + 2, len(series) + 1):
                runs = (list(table.cells([row], series[first:last])) for row in sorted(rows))
                yield from _beside([arithmetic.total(run) for run in runs if run], number, partner)


def _beside(facts: list[Fact], number: Number, partner: Number) -> Iterator[Fact]:
    for fact in facts:
        if fact.fits(number) and any(other is not fact and other.fits(partner) for other in facts):
            yield fact
