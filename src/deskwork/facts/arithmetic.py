"""What follows from two or more facts."""

import math
from collections.abc import Iterator, Sequence

from deskwork.facts.fact import Fact


def difference(new: Fact, old: Fact, *, in_time: bool) -> Fact:
    # Costs are often stored below zero, and then a more negative one is "up".
    is_movement = in_time and (new.value > 0 or old.value > 0)
    value = new.value - old.value
    return new._replace(
        is_quoted=False,
        value=value,
        place="difference",
        formula="{} − {}",
        operands=(new, old),
        is_movement=is_movement,
    )


def growth(new: Fact, old: Fact, *, in_time: bool) -> Iterator[Fact]:
    if old.value:
        value = (new.value - old.value) / abs(old.value) * 100
        is_movement = in_time and old.value > 0
        yield Fact(value, "growth", "percent", formula="{} ÷ {} − 1", operands=(new, old), is_movement=is_movement)


def share(part: Fact, whole: Fact) -> Iterator[Fact]:
    if whole.value:
        yield Fact(part.value / whole.value * 100, "share", "percent", formula="{} ÷ {}", operands=(part, whole))


def ratio(top: Fact, bottom: Fact) -> Iterator[Fact]:
    if bottom.value:
        yield Fact(top.value / bottom.value, "ratio", "plain", top.currency, formula="{} ÷ {}", operands=(top, bottom))


def product(first: Fact, second: Fact) -> Fact:
    if second.unit == "percent":
        value, formula = first.value * second.value / 100, "{} × {}%"
    else:
        value, formula = first.value * second.value, "{} × {}"
    return Fact(value, "product", "plain", first.currency or second.currency, first.scales, formula, (first, second))


def total(facts: Sequence[Fact]) -> Fact:
    value, formula = math.fsum(fact.value for fact in facts), " + ".join(["{}"] * len(facts))
    return facts[0]._replace(value=value, place="sum", formula=formula, operands=tuple(facts), is_movement=False)


def mean(facts: Sequence[Fact]) -> Fact:
    summed = total(facts)
    return summed._replace(value=summed.value / len(facts), place="mean", formula=f"({summed.formula}) ÷ {len(facts)}")
