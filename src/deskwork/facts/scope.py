"""The part of a table that a claim is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from deskwork.facts.axes import Names, Periods
from deskwork.facts.context import Claim, Words
from deskwork.facts.lexicon import GENERIC, ORDINALS, either
from deskwork.facts.numbers import Number
from deskwork.facts.periods import Period
from deskwork.facts.tables import Measure, Table
from deskwork.facts.words import abbreviates, is_han, stem, stems, terms

Filter = tuple[Names | Periods, Any]

_GENERIC = stems(GENERIC)
_MOST_GROUPS = 24


class Group(NamedTuple):
    """The rows that some labels pick out."""

    filters: tuple[Filter, ...]
    rows: frozenset[int]

    @property
    def name(self) -> str:
        return ", ".join(dict.fromkeys(str(key) for _, key in self.filters))

    @property
    def period(self) -> Period | None:
        return next((key for _, key in self.filters if isinstance(key, Period)), None)


class _Tie(NamedTuple):
    axis: Names | Periods
    keys: list[Any]
    remoteness: int
    """0 for the figure's own words, then one more for each figure back."""
    words: frozenset[str]


def group_of(table: Table, filters: tuple[Filter, ...]) -> Group:
    if filters not in table.selections:
        sets = sorted((axis.at(key) for axis, key in filters), key=len) or [table.rows]
        table.selections[filters] = sets[0].intersection(*sets[1:]) if len(sets) > 1 else sets[0]
    return Group(filters, table.selections[filters])


@dataclass
class Scope:
    table: Table
    claim: Claim
    number: Number | None

    def _tie(self, axis: Names | Periods) -> _Tie | None:
        """The labels of an axis that the figure has to belong to."""
        context = self.claim.context
        is_apart = self.claim.is_baseline or context.own.say("other") or context.own.compared
        is_timed = isinstance(axis, Periods)
        is_new = context.has_subject and not self.named_measures and not is_timed
        stretches = [context.own, *(() if (is_apart and is_timed) or is_new else context.subjects)]
        if is_timed and context.own.say("previous", "last") and not self.claim.is_change:
            stretches = stretches[:1] if not context.own.compared else []
        if not is_timed and self.claim.sentence.follows_on:
            stretches += context.earlier[:1]
        if key := self._in_turn(axis):
            return _Tie(axis, [key], 0, frozenset())
        for remoteness, words in enumerate(stretches):
            if isinstance(axis, Periods):
                if axis.named(words) and not (self.claim.is_baseline and words.periods and self._opens_with(words)):
                    return _Tie(axis, axis.hinted(words | context.rest), remoteness, frozenset())
            elif keys := axis.named(Words(words.terms - words.against)):
                every = list(dict.fromkeys(keys + axis.named(context.rest)))
                return _Tie(axis, every, remoteness, axis.matched(keys, words))
        return None

    def _opens_with(self, words: Words) -> bool:
        """In "3月销售额从43万增至56万", the period that opens the sentence is not the starting point's."""
        opening = self.claim.sentence.text[: self.claim.figure.start]
        return (
            re.search(r"[从由较比](?!.*[年月日周度])|\bfrom \W?$", opening) is not None and not self._ends_with_period()
        )

    def _ends_with_period(self) -> bool:
        after = self.claim.sentence.text[self.claim.figure.end :]
        return re.match(r" (?:[a-z]+ )?(?:in|for|on|at|as of) ", after) is not None

    def _in_turn(self, axis: Names | Periods) -> Any:
        """In "East and West sold 12 and 9 respectively", the label whose turn it is."""
        if not (turn := self.claim.context.turn):
            return None
        keys: list[Any] = axis.named(self.claim.context.sentence)
        if isinstance(axis, Names):
            order = terms(self.claim.sentence.text)
            ends = {key: [at for at, term in enumerate(order) if axis.by_term.get(term) == [key]] for key in keys}
            keys = sorted(keys, key=ends.__getitem__) if all(ends.values()) else []
        return keys[turn[0]] if len(keys) == turn[1] > 1 else None

    @cached_property
    def ties(self) -> list[_Tie]:
        axes: list[Names | Periods] = [*self.table.names, *self.table.periods] if self.table.size > 1 else []
        found = list(filter(None, map(self._tie, axes)))
        # "Paul George" is one name, and says nothing of a column of first names that holds George.
        found = [tie for tie in found if not any(tie.words and tie.words < other.words for other in found)]
        return sorted(found, key=lambda tie: (tie.remoteness, min(len(tie.axis.at(key)) for key in tie.keys)))

    @cached_property
    def tied(self) -> list[Group]:
        """The rows that the words rule in. With nothing named, that is all of them."""
        groups = [group_of(self.table, ())]
        for tie in self.ties:
            wider, groups = groups, []
            for group in wider:
                narrower = self._narrowed(group, tie.axis, tie.keys)
                # Once a row or two is picked out, a name that does not fit them is about something else.
                is_settled = len(group.rows) <= 3 or isinstance(tie.axis, Names) or self.table.size <= 100
                groups += narrower or ([group] if is_settled else [])
        return groups[:_MOST_GROUPS]

    def _narrowed(self, group: Group, axis: Names | Periods, keys: list[Any]) -> list[Group]:
        found = (group_of(self.table, (*group.filters, (axis, key))) for key in keys)
        return [narrower for narrower in found if narrower.rows]

    @cached_property
    def groups(self) -> list[Group]:
        """`tied`, and the parts of it that the sentence hints at or that the text was speaking of before."""
        groups = list(self.tied)
        context = self.claim.context
        bound = [tie.axis for tie in self.ties]
        axes: list[Names | Periods] = [*self.table.periods, *self.table.names] if self.table.size > 1 else []
        for axis in axes:
            if axis not in bound:
                earlier = next(filter(None, (axis.named(words) for words in context.earlier)), [])
                keys: list[Any] = [*axis.hinted(context.sentence), *earlier[:3]]
                if isinstance(axis, Periods):
                    keys = keys or axis.usual()[-1:]
                    if self.claim.is_baseline or context.own.say("previous", "last"):
                        keys += [before for key in keys for before in axis.before(key)]
                groups += [
                    narrow for group in groups for narrow in self._narrowed(group, axis, list(dict.fromkeys(keys)))
                ]
        return groups[: 2 * _MOST_GROUPS]

    def rivals(self, group: Group) -> Iterator[Group]:
        """What the group may be compared with: the same rows but for one label."""
        sentence = self.claim.context.sentence
        for place, (axis, key) in enumerate(group.filters):
            others: list[Any] = [other for other in axis.hinted(sentence) if other != key]
            if isinstance(axis, Periods):
                others = [other for other in others if not other.covers(key) and not key.covers(other)] or axis.before(
                    key
                )
            for other in others:
                filters = (*group.filters[:place], (axis, other), *group.filters[place + 1 :])
                rival = group_of(self.table, filters)
                if rival.rows or (rival := group_of(self.table, ((axis, other),))).rows.__len__() == 1:
                    yield rival

    def wholes(self, group: Group) -> Iterator[Group]:
        """What the group may be a share of: the same rows without one label, or without any name."""
        kept = [(*group.filters[:place], *group.filters[place + 1 :]) for place in range(len(group.filters))]
        dated = tuple(each for each in group.filters if isinstance(each[0], Periods))
        for filters in dict.fromkeys([dated, *kept]):
            if len((whole := group_of(self.table, filters)).rows) > len(group.rows):
                yield whole

    @cached_property
    def is_strict(self) -> bool:
        """The figure's own clause names its rows, so it is not a total that they are part of."""
        clause = self.claim.context.clause
        names = [tie for tie in self.ties if isinstance(tie.axis, Names) and tie.remoteness == 0]
        return not self.claim.is_baseline and any(len(tie.axis.named(clause)) == 1 for tie in names)

    def _with_abbreviations(self, words: Words, spelled: list[str]) -> Words:
        short = {term for term in self.table.headers.by_term if abbreviates(term, spelled)} if spelled else set()
        known = words.terms.intersection(self.table.headers.by_term)
        is_named = known and self._usable(self.table.headers.named(words))
        return words if is_named else Words(words.terms | short)

    @cached_property
    def _counted_words(self) -> Words | None:
        """The noun after the figure, if it names a measure, with any words before that make the name longer."""
        headers, noun = self.table.headers, list(self.claim.context.noun)
        if not noun or is_han(noun[0]):
            return None
        counted = self._with_abbreviations(Words(frozenset(terms(" ".join(noun))) | self._unit), noun)
        if not self._usable(headers.named(counted)):
            return None
        wider = counted | self.claim.context.clause
        longer = [
            label for label in headers.named(wider) if headers.matched([label], counted) - self.table.shared_terms
        ]
        return Words(counted.terms | headers.matched(longer, wider))

    @property
    def _unit(self) -> frozenset[str]:
        return frozenset({stem("percent")} if self.number and self.number.kind != "plain" else ())

    @cached_property
    def _header_words(self) -> Words:
        """The nearest words that name a measure."""
        change = {stem("change")} if self.claim.is_change else set()
        said = self.claim.context.clause.terms
        # "The third quarter" names qtr3. Elsewhere in a clause, a short header fits too many words by chance.
        numbered = re.findall(rf"(?i)\b(?:{either(ORDINALS)}) ([a-z]+)", self.claim.sentence.text)
        short = {
            term
            for term in self.table.headers.by_term
            for word in numbered
            if stem(word) in said and abbreviates(term, [word])
        }
        return self._counted_words or Words(said | self._unit | change | short)

    def _usable(self, labels: list[str]) -> list[Measure]:
        places = sorted(place for label in labels for place in self.table.headers.at(label))
        found = [self.table.measures[place] for place in places]
        is_amount = self.number and (self.number.currency or self.number.value % 1) and self.number.kind == "plain"
        is_averaged = self.claim.context.own.say("average", "per")
        unsuited = {"count"} if is_amount and not is_averaged else set()
        if self.claim.partner and self.number and self.number.kind == "plain":
            unsuited.add("rate")
        return [measure for measure in found if measure.unit not in unsuited]

    @cached_property
    def named_measures(self) -> list[Measure]:
        """The measures that the figure's clause names."""
        key = self._in_turn(self.table.headers)
        return self._usable([key] if key else self.table.headers.named(self._header_words))

    @cached_property
    def hinted_measures(self) -> list[Measure]:
        """The measures that the rest of the sentence names."""
        return self._usable(self.table.headers.named(self.claim.context.sentence))

    @cached_property
    def measures(self) -> list[Measure]:
        """The measures that the figure may be, whatever their period."""
        headers, context = self.table.headers, self.claim.context
        if not self.named_measures:
            return self.table.measures
        found = list(self.named_measures)
        if not self.is_counted and not self._in_turn(headers):
            found += self._usable(headers.hinted(self._header_words) + headers.named(context.own | context.rest))
            # A header such as "value" or "previous" does not say what it holds, so no word rules it out.
            vague = [measure for measure in self.table.measures if measure.is_vague]
            is_counted = all(measure.unit != "plain" or measure.is_vague for measure in self.named_measures)
            found += [measure for measure in vague if is_counted or not measure.terms & _GENERIC]
        return [measure for measure in self.table.measures if measure in found]

    @cached_property
    def dated_measures(self) -> list[Measure]:
        """`measures`, less those of another period than the figure's."""
        tie = self._tie(self.table.header_periods)
        if not tie:
            return self.measures
        named = [self.table.measures[place] for key in tie.keys for place in tie.axis.at(key)]
        return [measure for measure in self.measures if measure in named or not measure.period] or named

    @cached_property
    def matched(self) -> frozenset[str]:
        """The words of the claim that this table accounts for."""
        context = self.claim.context
        found = {term for measure in self.named_measures for term in measure.terms & self._header_words.terms}
        found = (found - self.table.shared_terms) | context.own.terms.intersection(terms(self.table.title))
        for axis in self.table.names:
            found |= axis.matched(axis.named(context.own), context.own)
        return frozenset(found) - _GENERIC

    @property
    def is_counted(self) -> bool:
        """The word after the figure names a measure, as in "12 orders"."""
        return self._counted_words is not None

    @property
    def is_firm(self) -> bool:
        """The words leave no doubt about the rows or about the measure."""
        has_rows = (
            self.table.size == 1 or any(group.filters for group in self.tied) or self.claim.context.own.say("total")
        )
        is_of_something_else = any(re.fullmatch("[a-z]+[^isu]s", word) for word in self.claim.context.noun)
        return has_rows and (self.is_counted or not is_of_something_else)

    @property
    def strength(self) -> int:
        return 2 * any(group.filters for group in self.tied) + bool(self.named_measures)
