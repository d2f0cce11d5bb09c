"""Figures that the source writes in sentences."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from deskwork.facts import arithmetic
from deskwork.facts.claims import mentions
from deskwork.facts.context import Claim
from deskwork.facts.fact import Fact
from deskwork.facts.lexicon import HAN_UNITS
from deskwork.facts.numbers import Number
from deskwork.facts.source import Source
from deskwork.facts.words import is_han, stem

_ANY_THING = frozenset("个名位人家件笔单项条")
_QUOTED = 60


class Mention(NamedTuple):
    claim: Claim
    number: Number
    place: str

    @property
    def quotation(self) -> str:
        text = self.claim.sentence.text
        start, end = max(self.number.start - _QUOTED, 0), self.number.end + _QUOTED
        quoted = f"“{'…' if start else ''}{text[start:end].strip()}{'…' if end < len(text) else ''}”"
        return f"{self.place}: {quoted}" if self.place else quoted

    @property
    def fact(self) -> Fact:
        number = self.number
        is_movement = self.claim.is_change and bool(self.claim.direction or number.signed)
        value = number.value * (self.claim.direction if is_movement and not number.signed else 1)
        unit = "plain" if number.kind == "plain" else "percent"
        return Fact(value, self.quotation, unit, number.currency, is_movement=is_movement, is_quoted=True)


def _unit(claim: Claim) -> str:
    noun = claim.context.noun
    return "" if not noun else noun[0][0] if is_han(noun[0]) else stem(noun[0])


def _words(claim: Claim) -> frozenset[str]:
    return frozenset(term for term in claim.context.own.terms if len(term) > 1)


class Prose:
    def __init__(self, source: Source) -> None:
        self.source = source

    @cached_property
    def claims(self) -> list[tuple[Claim, str]]:
        return [(claim, passage.place) for passage in self.source.passages for claim in mentions(passage.text)]

    @cached_property
    def numbers(self) -> list[Mention]:
        return [Mention(claim, claim.figure, place) for claim, place in self.claims if isinstance(claim.figure, Number)]

    def saying(self, claim: Claim, number: Number) -> list[Mention]:
        """The passages that hold this number, those with most of the claim's words first."""
        low, high = number.bounds
        found = [
            mention
            for mention in self.numbers
            if low <= abs(mention.number.value) <= high and _same_kind(claim, number, mention)
        ]
        return sorted(found, key=lambda mention: -self.likeness(claim, mention))

    @staticmethod
    def likeness(claim: Claim, mention: Mention) -> int:
        near = len(_words(claim) & _words(mention.claim))
        far = len(
            {term for term in claim.context.sentence.terms & mention.claim.context.sentence.terms if len(term) > 1}
        )
        return 2 * near + far

    def rival(self, claim: Claim, number: Number, support: list[Mention]) -> Mention | None:
        """A passage that says the same thing of another number, in more of the claim's words than any that agrees."""
        words = _words(claim)
        best, shared = None, frozenset[str]()
        for mention in self.numbers:
            common = words & _words(mention.claim)
            if len(common) > len(shared) and _comparable(claim, number, mention) and mention not in support:
                best, shared = mention, common
        if best is None or len(shared) * 4 < len(words) * 3 or len(shared) * 2 < len(_words(best.claim)):
            return None
        for mention in support:
            inherited = frozenset().union(*(subject.terms for subject in mention.claim.context.subjects))
            is_other = _words(mention.claim) - words and not shared <= _words(mention.claim) | inherited
            if not is_other or not words & _words(mention.claim) < shared:
                return None
        return best

    def follows(self, claim: Claim, number: Number) -> Iterator[list[Fact]]:
        """Arithmetic on the few numbers whose passages are most like the claim."""
        ranked = sorted(self.numbers, key=lambda mention: -self.likeness(claim, mention))
        if number.is_bare_integer and number.value < 100:
            ranked = [mention for mention in ranked if _unit(mention.claim) == _unit(claim) or not _unit(claim)]
        facts = [
            mention.fact for mention in ranked[:5] if self.likeness(claim, mention) and not mention.number.may_be_year
        ]
        pairs = [(first, second) for first, second in permutations(facts, 2) if first.unit == second.unit]
        own = claim.context.own
        if claim.is_change or own.say("remaining", "than", "left"):
            yield [arithmetic.difference(*pair, in_time=False) for pair in pairs]
            yield [fact for pair in pairs for fact in arithmetic.growth(*pair, in_time=False)]
        elif number.kind == "percent":
            yield [fact for pair in pairs if pair[0].unit == "plain" for fact in arithmetic.share(*pair)]
        elif own.say("total"):
            yield [arithmetic.total(facts), *map(arithmetic.total, pairs)] if pairs else []
        elif own.say("average"):
            yield [arithmetic.mean(facts), *map(arithmetic.mean, pairs)] if pairs else []


def _same_kind(claim: Claim, number: Number, mention: Mention) -> bool:
    other = mention.number
    if (number.kind == "plain") != (other.kind == "plain"):
        return False
    if claim.partner and not any(
        each.value == claim.partner.value and each is not other for each in mention.claim.context.numbers
    ):
        return False
    # A small whole number turns up anywhere, so in Chinese its measure word has to agree.
    ours, theirs = _unit(claim), _unit(mention.claim)
    if (
        number.is_bare_integer
        and number.value < 100
        and ours in HAN_UNITS
        and ours != theirs
        and not mention.claim.sentence.text.isascii()
    ):
        return (is_han(theirs) and {ours, theirs} <= _ANY_THING) or len(_words(claim) & _words(mention.claim)) > 3
    return True


def _comparable(claim: Claim, number: Number, mention: Mention) -> bool:
    other = mention.number
    periods = claim.context.own.periods, mention.claim.context.own.periods
    same_time = not all(periods) or any(a.covers(b) or b.covers(a) for a in periods[0] for b in periods[1])
    units = {_unit(claim), _unit(mention.claim)}
    return (
        number.kind == other.kind
        and same_time
        and (claim.is_change, claim.is_baseline) == (mention.claim.is_change, mention.claim.is_baseline)
        and (len(units) == 1 or "" in units)
        and not other.may_be_year
        and not re.match(r"\W*$", mention.claim.sentence.text[: other.start] + _unit(mention.claim))
    )
