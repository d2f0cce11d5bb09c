"""Figures that the source writes in sentences, tied to a claim by their names, period and role."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property

from deskwork.facts.claims import statements
from deskwork.facts.context import Claim
from deskwork.facts.fact import Fact, Unit, distance
from deskwork.facts.lexicon import HAN_UNITS, STOP_WORDS, SYNONYMS
from deskwork.facts.numbers import Number
from deskwork.facts.periods import Period
from deskwork.facts.roles import DIRECTION
from deskwork.facts.source import Source
from deskwork.facts.words import is_han, stem, stems, terms

_QUOTED = 90
_ANY_THING = frozenset("个名位人家件笔单项条天日")
_COMMON = stems(frozenset(SYNONYMS.values()))
_ACCOUNTS = {words: frozenset(terms(words)) for words in ("sales income", "profit income earnings", "cost expense")}
_OF_CHANGE = frozenset(terms("同比 环比 比增 比下 比上 比减 year month quarter previous last change"))


@dataclass(frozen=True, eq=False)
class Saying:
    """A number in a sentence of the draft or of the source, with what it is said of."""

    claim: Claim
    number: Number
    ordinary: frozenset[str]
    """The terms that are somewhere written in lower case, and so are not names."""
    place: str = ""

    @cached_property
    def unit(self) -> str:
        noun = self.claim.context.noun
        return "" if not noun else noun[0][0] if is_han(noun[0]) else stem(noun[0])

    @cached_property
    def words(self) -> frozenset[str]:
        return _telling(self.claim.context.own.terms)

    @cached_property
    def subject(self) -> frozenset[str]:
        """Its own words or, for a change that has none, those of the figure that it is a change in."""
        context = self.claim.context
        own = frozenset(term for term in _telling(context.own.terms - context.own.against) if _may_be_name(term))
        is_bare = self.claim.role.is_change and context.subjects and not own - _OF_CHANGE
        return (_telling(context.subjects[0].terms) if is_bare else own) - _OF_CHANGE - {self.unit}

    @cached_property
    def accounts(self) -> frozenset[str]:
        """Which of sales, profit and cost it is a figure of."""
        return frozenset(name for name, words in _ACCOUNTS.items() if words & self.subject)

    @cached_property
    def sentence(self) -> frozenset[str]:
        context = self.claim.context
        before = context.earlier[:1] if self.claim.sentence.follows_on else ()
        return _telling(context.sentence.terms.union(*(words.terms for words in before)))

    @cached_property
    def names(self) -> frozenset[str]:
        """Chinese has no capitals, so there any two characters that are not grammar may be a name."""
        context = self.claim.context
        for words in (context.own, *context.subjects):
            found = _telling(words.terms - words.against) - self.ordinary - _COMMON
            if names := frozenset(term for term in found if _may_be_name(term)):
                return names
        return frozenset()

    @cached_property
    def periods(self) -> tuple[Period, ...]:
        context, role = self.claim.context, self.claim.role
        inherited = () if role.is_baseline or context.own.say("previous", "last") else context.subjects
        found = next((words.periods for words in (context.own, *inherited) if words.periods), ())
        return found + context.rest.periods + (context.own.compared if found else ())

    @property
    def unit_of_fact(self) -> Unit:
        """A cell such as "87.6 (68.6)" leaves its % to the header."""
        is_headed = "%" in self.place and not self.words
        return "amount" if self.number.kind == "plain" and not is_headed else "percent"

    @cached_property
    def fact(self) -> Fact:
        number, role, text = self.number, self.claim.role, self.claim.sentence.text
        start, end = max(number.start - _QUOTED, 0), number.end + _QUOTED
        quoted = f"“{'…' if start else ''}{text[start:end].strip()}{'…' if end < len(text) else ''}”"
        is_movement = role.is_change and bool(role.direction or number.signed)
        value = number.value * (role.direction if is_movement and not number.signed else 1)
        place = f"{self.place}: {quoted}" if self.place else quoted
        fact = Fact(value, place, self.unit_of_fact, number.currency, gauge=number.gauge)
        return fact._replace(is_movement=is_movement, is_quoted=True)

    def likeness(self, other: "Saying") -> int:
        return 2 * len(self.words & other.words) + len(self.sentence & other.sentence)

    def timing(self, other: "Saying") -> int:
        """1 for the same period, -1 for different ones, and 0 if either has none."""
        if not (self.periods and other.periods):
            return 0
        return 1 if any(a.covers(b) or b.covers(a) for a in self.periods for b in other.periods) else -1


def _telling(found: frozenset[str]) -> frozenset[str]:
    return frozenset(term for term in found if len(term) > 1)


def _may_be_name(term: str) -> bool:
    return not (term.isdigit() or DIRECTION.search(term) or (is_han(term) and STOP_WORDS.intersection(term)))


class Prose:
    def __init__(self, source: Source, draft: str) -> None:
        self.source, self._draft = source, draft

    @cached_property
    def claims(self) -> list[tuple[Claim, str]]:
        digits = frozenset(re.findall(r"\d+", self._draft))
        return [
            (claim, passage.place)
            for passage in self.source.passages
            if not passage.is_one_of_many or digits.intersection(re.findall(r"\d+", passage.text))
            for claim in statements(passage.text, self.source.names)
        ]

    @cached_property
    def _ordinary(self) -> frozenset[str]:
        texts = (self._draft, *dict.fromkeys(claim.sentence.text for claim, _ in self.claims))
        return stems(frozenset(word for text in texts for word in re.findall(r"(?<![A-Za-z])[a-z]+", text)))

    @cached_property
    def _sayings(self) -> list[Saying]:
        """In order of size."""
        found = (Saying(c, c.figure, self._ordinary, place) for c, place in self.claims if isinstance(c.figure, Number))
        return sorted(found, key=lambda saying: abs(saying.number.value))

    def about(self, claim: Claim, number: Number) -> "Passages":
        return Passages(Saying(claim, number, self._ordinary), self._sayings)


class Passages:
    """What the source's sentences have to say about one claim."""

    def __init__(self, ours: Saying, sayings: list[Saying]) -> None:
        self.ours, self.sayings = ours, sayings

    @cached_property
    def fitting(self) -> list[Saying]:
        """Those that hold the number, the most alike first."""
        low, high = self.ours.number.bounds
        start = bisect_left(self.sayings, low, key=lambda saying: abs(saying.number.value))
        end = bisect_right(self.sayings, high, key=lambda saying: abs(saying.number.value))
        found = self.sayings[start:end]
        if (number := self.ours.number).gauge:
            found = [each for each in found if not each.number.gauge]
            found += [each for each in self.sayings if each.number.gauge and each.fact.fits(number)]
        return sorted(filter(self._is_same_kind, found), key=lambda each: -self.ours.likeness(each))

    def _is_same_kind(self, theirs: Saying) -> bool:
        ours, partner = self.ours, self.ours.claim.partner
        if ours.number.kind == "points" and theirs.unit == "point":
            return True
        if (ours.number.kind == "plain") != (theirs.unit_of_fact == "amount"):
            return False
        others = [each.value for each in theirs.claim.context.numbers if each is not theirs.number]
        others = [theirs.claim.partner.value] if theirs.claim.partner else others
        if partner and partner.value not in others:
            return False
        if ours.number.gauge and theirs.number.gauge:
            return True
        # A small whole number turns up anywhere, so in Chinese its measure word has to agree.
        if ours.number.is_small and ours.unit in HAN_UNITS and not theirs.claim.sentence.text.isascii():
            return (
                ours.unit == theirs.unit or {ours.unit, theirs.unit} <= _ANY_THING or len(ours.words & theirs.words) > 3
            )
        is_of_another = is_han(ours.unit) and is_han(theirs.unit) and ours.unit != theirs.unit and not partner
        return not (ours.number.is_small and is_of_another and not ours.words & theirs.words)

    @cached_property
    def supporting(self) -> list[Saying]:
        found = (theirs for theirs in self.fitting if not (self._sibling(theirs) or self._is_mistaken(theirs)))
        return [theirs for theirs in found if not (self.rival and self._is_ruled_out(theirs, self.rival))]

    def _sibling(self, theirs: Saying) -> Saying | None:
        """In "home sales were 9 and export sales 4", the 4, for a claim that export sales were 9."""
        ours = self.ours
        for other in (each for each in self.sayings if each.claim.sentence is theirs.claim.sentence):
            mine, not_mine = other.subject - theirs.subject, theirs.subject - other.subject
            is_parallel = (
                (other.words & theirs.words or other.unit == theirs.unit != "")
                and not_mine
                and not (theirs.claim.context.turn or other.claim.context.is_aside)
            )
            if is_parallel and mine & ours.subject and not not_mine & ours.sentence and self._is_comparable(other):
                return other
        return None

    def _is_mistaken(self, theirs: Saying) -> bool:
        """ "Rose by 12" is not borne out by "stood at 12", nor a figure of sales by one of profit."""
        role, mine, other = self.ours.claim.role, self.ours.accounts, theirs.accounts
        if mine and other and mine.isdisjoint(other):
            return True
        return (
            role.is_change and bool(role.direction) and theirs.claim.role.is_destination and not theirs.number.is_small
        )

    @cached_property
    def rival(self) -> Saying | None:
        """The saying that is most surely about the same thing, with another number."""
        ours = self.ours
        ranked = sorted(filter(self._is_comparable, self.sayings), key=self._rank, reverse=True)
        if not ranked:
            return None
        if self.fitting and all(map(self._sibling, self.fitting)):
            return self._sibling(self.fitting[0])
        best = ranked[0]
        is_only_one = len({abs(each.number.value) for each in ranked}) == 1
        is_sure = (
            self._is_worded_alike(best)
            or (self._shares_name(best) and best.names <= ours.sentence | best.sentence and ours.unit == best.unit)
            or (ours.timing(best) > 0 and ours.names <= best.sentence and bool(ours.words & best.words or is_only_one))
            or (ours.claim.role.is_change and is_only_one and ours.names <= best.sentence)
        )
        return best if is_sure else None

    def _rank(self, theirs: Saying) -> tuple[int, int, bool, int, float]:
        ours = self.ours
        closeness = -distance(theirs.number.value, ours.number.value)
        is_unnamed = not theirs.names - ours.sentence
        return (
            len(ours.names & theirs.names),
            ours.timing(theirs),
            is_unnamed,
            len(ours.words & theirs.words),
            closeness,
        )

    def _is_comparable(self, theirs: Saying) -> bool:
        ours, mine, other = self.ours, self.ours.claim.role, theirs.claim.role
        return (
            ours.number.kind == theirs.number.kind
            and mine.is_change == other.is_change
            and (ours.timing(theirs) > 0 or (ours.timing(theirs) == 0 and mine.is_baseline == other.is_baseline))
            and (ours.unit == theirs.unit or not (ours.unit and theirs.unit))
            and not (theirs.number.may_be_year or ours.claim.partner or theirs.claim.partner)
            and not theirs.claim.sentence.text.startswith("-", theirs.number.end)
            and theirs not in self.fitting
        )

    def _is_worded_alike(self, theirs: Saying) -> bool:
        common = self.ours.words & theirs.words
        shared = len(common)
        return (
            bool(common - {self.ours.unit})
            and shared * 4 >= len(self.ours.words) * 3
            and shared * 2 >= len(theirs.words)
        )

    def _shares_name(self, theirs: Saying) -> bool:
        """The claim is of what `theirs` is of, and of little else."""
        shared = len(self.ours.names & theirs.names)
        return shared > 0 and shared * 2 >= len(self.ours.names) and shared * 3 >= len(theirs.names)

    def _is_ruled_out(self, theirs: Saying, rival: Saying) -> bool:
        """The number is in the source, but of another name, period or role than the claim's, which are the rival's."""
        ours, role = self.ours, self.ours.claim.role
        missed = (ours.names & rival.names) - theirs.sentence
        if missed and self._shares_name(rival) and not (theirs.names - rival.names) & ours.sentence:
            is_in_clause = bool(missed & ours.claim.context.clause.terms) and not role.is_baseline
            return bool(theirs.names - rival.names) or (is_in_clause and theirs.claim.context.own.say("total"))
        if {word for word in (ours.words & theirs.words) - rival.sentence if _may_be_name(word)}:
            return False  # the claim has a word that is particular to the saying which it fits
        is_explicit = bool(role.direction) and (role.is_change or role.is_destination)
        is_other_role = is_explicit and role.is_change != theirs.claim.role.is_change
        inherited = frozenset().union(*(subject.terms for subject in theirs.claim.context.subjects))
        is_other_thing = theirs.words - ours.words and not ours.words & rival.words <= theirs.words | inherited
        return ours.timing(theirs) < 0 or is_other_role or (self._is_worded_alike(rival) and bool(is_other_thing))
