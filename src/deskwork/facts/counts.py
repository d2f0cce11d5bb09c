"""The counts that a whole number could be: of rows, of different values, or of rows that meet a condition."""

from collections import Counter
from collections.abc import Iterator

from deskwork.facts.fact import Fact, shown
from deskwork.facts.lexicon import WEEKDAYS
from deskwork.facts.scope import Group, Scope, group_of
from deskwork.facts.words import is_han, stem, terms

_SMALL_TABLE = 200


def _count(value: int, what: str) -> Fact:
    return Fact(value, what, "count", formula="count")


def _rows(scope: Scope, group: Group) -> str:
    return scope.table.place(group.name, "rows").replace(".rows", " rows")


def counts(scope: Scope) -> Iterator[Fact]:
    """The rows that the claim names, and the different values in a column that it names."""
    table, sentence = scope.table, scope.claim.context.sentence
    noun = "".join(scope.claim.context.noun)
    if "day" in map(stem, scope.claim.context.noun):
        labels = " ".join([*table.texts, *(label for axis in table.names for label in axis.nameable[:50])])
        if days := set(terms(labels)).intersection(WEEKDAYS):
            yield _count(len(days), "days of the week in the source")
    if table.size < 2:
        return
    for group in dict.fromkeys([*scope.groups, *(whole for group in scope.tied for whole in scope.wholes(group))]):
        yield _count(len(group.rows - table.total_rows if table.total_rows else group.rows), _rows(scope, group))
        for name in table.texts:
            is_named = sentence.terms.intersection(terms(name)) or sentence.say("different", "distinct", "unique")
            if is_named or (scope.number and scope.number.value > 20) or (is_han(noun) and table.size <= _SMALL_TABLE):
                yield _count(table.distinct(group.rows, name), f"different {table.place(group.name, name)}")


def conditional_counts(scope: Scope) -> Iterator[Fact]:
    """In a small table, the rows that share a value or pass a figure which the sentence gives."""
    table, context = scope.table, scope.claim.context
    if not 1 < table.size <= _SMALL_TABLE:
        return
    for axis in table.names:
        labels = axis.hinted(context.sentence)
        yield from (_count(len(axis.at(label)), f"rows with {axis.name} {label}") for label in labels)
        for term in sorted(context.sentence.terms.intersection(axis.by_term)):
            yield _count(sum(len(axis.at(label)) for label in axis.by_term[term]), f"rows with {term!r} in {axis.name}")
        if len(named := axis.named(context.sentence)) > 1:
            yield _count(len(named), ", ".join(named))
        if context.sentence.terms.intersection(terms(axis.name)):
            yield from (_count(len(rows), f"rows with {axis.name} {label}") for label, rows in axis.positions.items())
    limits = [number.value for number in context.numbers if number is not scope.number]
    hedged = [number.value for number in context.numbers if number.hedge]
    hinted = [place for label in table.headers.hinted(context.sentence) for place in table.headers.at(label)]
    for group in dict.fromkeys([*scope.tied, group_of(table, ())]):
        for place, measure in enumerate(table.measures):
            values = [value for row in sorted(group.rows) if (value := measure.values[row]) is not None]
            where = f"{_rows(scope, group)} with {measure.name}"
            if place in hinted:
                yield from (_count(count, f"{where} {shown(value)}") for value, count in Counter(values).items())
            for limit in [*limits, *([0] if min(values, default=0) < 0 or place in hinted else [])]:
                if place in hinted or (limit in hedged and values and min(values) <= limit <= max(values)) or not limit:
                    above, same = sum(value > limit for value in values), values.count(limit)
                    tests = {">": above, "≥": above + same, "=": same, "<": len(values) - above - same}
                    tests["≤"] = len(values) - above
                    yield from (_count(count, f"{where} {sign} {shown(limit)}") for sign, count in tests.items())
