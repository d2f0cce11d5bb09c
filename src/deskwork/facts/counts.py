"""The counts that a whole number could be: of rows, of different values, or of rows that meet a condition."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import combinations

from deskwork.facts.fact import Fact, shown
from deskwork.facts.lexicon import WEEKDAYS
from deskwork.facts.scope import Group, Scope
from deskwork.facts.words import is_han, stem, terms

_SMALL_TABLE = 200


def _count(value: int, what: str) -> Fact:
    return Fact(value, what, "count", formula="count")


def _rows(scope: Scope, group: Group) -> str:
    return f"{scope.table.title or 'rows'}{' for ' if group.name else ''}{group.name}"


def counts(scope: Scope) -> Iterator[Fact]:
    """The rows that the claim names, and the different values in a column that it names."""
    table, sentence, noun = scope.table, scope.context.sentence, scope.context.noun
    if "day" in map(stem, noun):
        labels = " ".join([*table.texts, *(label for axis in table.names for label in axis.nameable[:50])])
        if days := set(terms(labels)).intersection(WEEKDAYS):
            yield _count(len(days), "days of the week in the source")
    if table.size == 1 and "".join(noun).startswith(("day", "天")):
        dated = [key for axis in table.periods for key in axis.positions if key.year and key.month and key.day]
        for first, last in combinations(sorted(dated)[:6], 2):
            gap = date(last.year, last.month, last.day) - date(first.year, first.month, first.day)
            yield _count(gap.days, f"days from {first} to {last}")
    for word in map(stem, noun[:1]):  # "three weeks", for the columns week1 to week3
        if numbered := [each for each in table.measures if word in each.terms and each.name[-1:].isdigit()]:
            yield _count(len(numbered), ", ".join(each.name for each in numbered))
    if table.size < 2:
        return
    # "412 orders" need not name the column InvoiceNo, and a Chinese noun will not name an English one.
    is_any = scope.number.value > 20 or is_han("".join(noun)) or sentence.say("different", "distinct", "unique")
    columns = [name for name in table.texts if is_any or sentence.terms.intersection(terms(name))]
    wholes = [whole for tied in scope.tied for whole in scope.wholes(tied)]
    for group in dict.fromkeys(scope.groups + wholes):
        yield _count(len(group.rows) - len(group.rows & table.total_rows), _rows(scope, group))
        for name in columns:
            yield _count(table.distinct(group.rows, name), f"different {table.place(group.name, name)}")


def conditional_counts(scope: Scope) -> Iterator[Fact]:
    """In a small table, the rows that share a value or pass a figure which the sentence gives."""
    if 1 < scope.table.size <= _SMALL_TABLE:
        yield from _by_label(scope)
        for group in dict.fromkeys([*scope.tied, scope.group()]):
            yield from _by_value(scope, group)


def _by_label(scope: Scope) -> Iterator[Fact]:
    sentence = scope.context.sentence
    for axis in scope.table.names:
        labels = list(axis.positions) if sentence.terms.intersection(terms(axis.name)) else axis.hinted(sentence)
        yield from (_count(len(axis.at(label)), f"rows with {axis.name} {label}") for label in labels)
        for term in sorted(sentence.terms.intersection(axis.by_term)):
            yield _count(sum(len(axis.at(label)) for label in axis.by_term[term]), f"rows with {term!r} in {axis.name}")
        if len(named := axis.named(sentence)) > 1:
            yield _count(len(named), ", ".join(named))


def _by_value(scope: Scope, group: Group) -> Iterator[Fact]:
    table, others = scope.table, [number for number in scope.context.numbers if number is not scope.number]
    hinted = {place for label in table.headers.hinted(scope.context.sentence) for place in table.headers.at(label)}
    for place, measure in enumerate(table.measures):
        values = [value for row in sorted(group.rows) if (value := measure.values[row]) is not None]
        where = f"{_rows(scope, group)} with {measure.name}"
        if place in hinted:
            yield from (_count(count, f"{where} {shown(value)}") for value, count in Counter(values).items())
        low, high = min(values, default=0), max(values, default=0)
        limits = [
            each.value for each in others if place in hinted or (each.hedge and max(low, 20) <= each.value <= high)
        ]
        for limit in [*limits, *([0] if low < 0 or place in hinted else [])]:
            above, same, below = sum(v > limit for v in values), values.count(limit), sum(v < limit for v in values)
            tests = {">": above, "≥": above + same, "=": same, "≤": below + same, "<": below}
            yield from (_count(count, f"{where} {sign} {shown(limit)}") for sign, count in tests.items())
