"""One step of arithmetic that the words do not spell out, on the few values that a claim is about."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from deskwork.facts import arithmetic
from deskwork.facts.arithmetic import Pair
from deskwork.facts.candidates import Candidates
from deskwork.facts.comparisons import FEW
from deskwork.facts.fact import Fact
from deskwork.facts.lexicon import LEVELS
from deskwork.facts.numbers import Number
from deskwork.facts.prose import Passages
from deskwork.facts.spans import divisors

_SHORT_SOURCE = 25
_WHOLE = Fact(100, "the whole", "percent")


def workings(tables: Sequence[Candidates], passages: Passages, known: Sequence[Fact], is_named: bool) -> Iterator[list[Fact]]:
    """The likeliest first: from figures that have passed, within one record, and then across sources.

    Where the words name a value, only a record's own arithmetic is tried: a sum of the wrong rows is a common error.
    """
    number, claim, own = passages.ours.number, passages.ours.claim, passages.ours.claim.context.own
    is_change = claim.role.is_change
    if number.kind != "plain" and not is_change and (rates := [fact for each in tables if each.columns.named for fact in each.meant]):
        yield [arithmetic.difference(Pair(_WHOLE, fact)) for fact in rates if fact.unit == "percent"]
        return
    records = [] if is_change else [facts for table in tables[:4] for facts in _records(table)]
    pools = records if is_named else [known, *records]
    is_called_for = claim.follows_working or is_change or number.kind != "plain" or own.say("total", "add", "come", "came")
    if not is_named:
        fields = [fact for table in tables if table.table.size == 1 for fact in table.levels()]
        pools.append([*known, *fields][:8])
    if len(passages.sayings) > _SHORT_SOURCE:
        is_called_for = claim.is_worked_out or is_change or number.kind != "plain"
    if is_called_for and not is_named:
        takes_moves = own.say("previous", "last", "outset") or number.kind == "percent"
        quoted = [saying.fact for saying in passages.alike if takes_moves or not saying.fact.is_movement]
        everything = [*known, *(fact for facts in records for fact in facts), *quoted[:3]]
        pools += [[*known, *quoted[:3]], [*known, *quoted], everything[: FEW * 2]]
    totals = [*(fact for table in tables for fact in table.levels()[:4] if table.columns.named), *known]
    periods = [*claim.context.sentence.periods, *(key for each in tables for axis in each.table.periods for key in axis.usual()[-1:])]
    yield [fact for count in divisors(claim, periods) for total in totals for fact in arithmetic.ratio(total, count)]
    for pool in pools:
        distinct = list({(fact.value, fact.unit == "percent"): fact for fact in pool if fact.value}.values())
        steps = (fact for pair in permutations(distinct, 2) for fact in _steps(Pair(*pair), number, is_change))
        yield [fact for fact in steps if arithmetic.is_in_terms_of(fact, number)]
        yield [arithmetic.difference(Pair(_WHOLE, fact)) for fact in distinct if fact.unit == "percent"]


def _records(table: Candidates) -> Iterator[list[Fact]]:
    dated = [each.period for each in table.columns.dated if each.period] or table.table.header_periods.positions
    period = max(dated, default=None)
    measures = [each for each in table.table.measures if each.period in (None, period) and not (each.is_change or each.is_past)]
    groups = [group for group in table.subjects if group.filters or not table.scope.is_tied]
    groups = [group for group in groups if len(group.rows) == 1 or not table.table.is_statement]
    for group in sorted(groups, key=lambda group: len(group.rows))[:4] if len(measures) <= FEW else ():
        yield [fact._replace(unit="percent") if _is_rate(fact) else fact for fact in table.values([group], measures)]


def _is_rate(fact: Fact) -> bool:
    return fact.unit == "rate" and abs(fact.value) > 1


def _steps(pair: Pair, number: Number, is_change: bool) -> Iterator[Fact]:
    first, second, _ = pair
    if second.unit == "percent":
        if first.unit == "percent" and first.value > second.value:
            yield arithmetic.difference(pair)
            yield from () if is_change else [arithmetic.total(pair[:2])]
        elif first.unit == "percent":
            return
        else:
            part = arithmetic.product(first, second)
            yield from (part, arithmetic.difference(Pair(first, part)), arithmetic.total([first, part]))
    elif first.unit == "percent":
        return
    elif number.kind != "plain":
        if _are_alike(first, second) and (is_change or first.value < second.value):
            yield from arithmetic.growth(pair) if is_change else arithmetic.share(first, second)
    else:
        if _are_alike(first, second) and first.value > second.value:
            yield arithmetic.difference(pair)
            yield from () if is_change else [arithmetic.total(pair[:2])]
        if not is_change and first.value > second.value:
            yield from arithmetic.ratio(first, second)
        if not is_change and not second.currency and (first.currency or first.value > second.value):
            yield arithmetic.product(first, second)


def _are_alike(first: Fact, second: Fact) -> bool:
    """Money is not added to days. A passage shows its currency, while a column may leave it unsaid."""
    is_told = first.is_quoted and second.is_quoted
    is_level = first.is_labelled(*LEVELS) != second.is_labelled(*LEVELS) and not is_told
    return first.gauge == second.gauge and not is_level and not (is_told and bool(first.currency) != bool(second.currency))
