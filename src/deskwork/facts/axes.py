"""The labels along one side of a table, and which of them some words name."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from deskwork.facts.context import Words
from deskwork.facts.periods import Period, split_period
from deskwork.facts.words import stems, terms

Key = TypeVar("Key", bound=Hashable)

# A writer may leave these out of a label without meaning another one.
_OPTIONAL = stems(frozenset({"total", "previous", "current", "last", "percent", "value", "amount", "number"}))
_ASIDE = re.compile(r"\([^)]*\)|(?<=[a-z]) \d$")


class Mention(NamedTuple):
    label: str
    matched: frozenset[str]
    coverage: float


class Axis(Generic[Key]):
    def __init__(self, name: str, positions: dict[Key, list[int]]) -> None:
        self.name = name
        self.positions = positions
        self._found: dict[Key, frozenset[int]] = {}

    def at(self, key: Key) -> frozenset[int]:
        if key not in self._found:
            self._found[key] = frozenset(self._positions(key))
        return self._found[key]

    def _positions(self, key: Key) -> Iterable[int]:
        return self.positions[key]


def positions_of(labels: Sequence[Any]) -> dict[Any, list[int]]:
    found = defaultdict(list)
    for position, label in enumerate(labels):
        found[label].append(position)
    found.pop(None, None)
    return dict(found)


class Names(Axis[str]):
    """Regions, products, people or column headers."""

    def __init__(self, name: str, positions: dict[str, list[int]], nameable: Sequence[str] | None = None) -> None:
        super().__init__(name, positions)
        self.nameable = list(positions) if nameable is None else nameable
        self._mentions: dict[frozenset[str], list[Mention]] = {}

    @cached_property
    def _labels(self) -> dict[str, tuple[frozenset[str], frozenset[str]]]:
        """Each label's terms, and those of them that a writer has to use."""
        found = {}
        for label in self.nameable:
            every = frozenset(terms(split_period(label)[0] if len(label) > 14 else label) or terms(label))
            needed = frozenset(terms(_ASIDE.sub(" ", label))) & every
            found[label] = every, needed - _OPTIONAL or needed or every
        return found

    @cached_property
    def by_term(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for label, (every, _) in self._labels.items():
            for term in sorted(every):
                index[term].append(label)
        return dict(index)

    def _weight(self, found: frozenset[str]) -> float:
        """A term that most labels share says little about which one is meant."""
        return math.fsum(math.log((len(self._labels) + 1.2) / len(self.by_term[term])) for term in found)

    def mentions(self, said: frozenset[str]) -> list[Mention]:
        """The labels that share words with a text, the best first, without those that a better one explains."""
        said = said.intersection(self.by_term)
        if said not in self._mentions:
            found = []
            for label in dict.fromkeys(label for term in sorted(said) for label in self.by_term[term]):
                every, needed = self._labels[label]
                matched = every & said
                if needed <= said or not all(term.isdigit() for term in matched):
                    found.append(Mention(label, matched, self._weight(needed & said) / self._weight(needed)))
            found.sort(key=lambda mention: (-round(mention.coverage * self._weight(mention.matched), 9), mention.label))
            sure = [mention for mention in found[:50] if self._is_sure(mention)]
            self._mentions[said] = [mention for mention in found[:50] if not any(_explains(s, mention) for s in sure)]
        return self._mentions[said]

    def _is_sure(self, mention: Mention) -> bool:
        if len(self.positions) > 60:
            return mention.coverage > 0.85
        is_surname = mention.label.istitle() and len(self._labels[mention.label][0]) == 2
        return mention.coverage > 0.62 or (is_surname and mention.coverage >= 0.5)

    def named(self, words: Words) -> list[str]:
        """The labels that the words surely name, with any that they may mean as well."""
        found = self.mentions(words.terms)
        if not any(map(self._is_sure, found)):
            return []
        claimed = frozenset().union(*(mention.matched for mention in found if self._is_sure(mention)))
        least = 0.85 if len(self.positions) > 60 else 0.45
        return [
            mention.label
            for mention in found
            if mention.coverage >= least or (mention.coverage >= least - 0.2 and mention.matched - claimed)
        ]

    def hinted(self, words: Words) -> list[str]:
        """The labels that the words come nearest to naming."""
        least = 0.6 if len(self.positions) > 60 else 0.1
        return [mention.label for mention in self.mentions(words.terms) if mention.coverage >= least][:6]

    def matched(self, labels: Iterable[str], words: Words) -> frozenset[str]:
        return frozenset(term for label in labels for term in self._labels[label][0] & words.terms)


def _explains(better: Mention, other: Mention) -> bool:
    if other.matched == better.matched:
        return better.coverage == 1 and other.coverage < 1
    return other.matched < better.matched and (better.coverage > 0.75 or better.coverage >= other.coverage)


class Periods(Axis[Period]):
    """Dates or longer periods. A key may be longer than the labels: November finds each of its days."""

    def __init__(self, name: str, positions: dict[Period, list[int]]) -> None:
        super().__init__(name, positions)
        self._grains: dict[tuple[bool, ...], dict[Period, list[Period]]] = {}

    def grain(self, like: Period) -> dict[Period, list[Period]]:
        """The periods of the same length as `like`, in order of time, each with its labels."""
        shape = tuple(map(bool, like[1:]))
        if shape not in self._grains:
            groups = defaultdict(list)
            for label in self.positions:
                if (longer := label.coarsened(like)) and any(longer):
                    groups[longer].append(label)
            self._grains[shape] = dict(sorted(groups.items()))
        return self._grains[shape]

    def _positions(self, key: Period) -> Iterable[int]:
        return (position for label in self.grain(key)[key] for position in self.positions[label])

    def find(self, periods: Iterable[Period]) -> list[Period]:
        found: list[Period] = []
        for period in periods:
            known = self.grain(period)
            same = [period] if period in known else [key for key in known if period.covers(key)]
            # "31 December 2019" also names a column headed 2019.
            found += same or [label for label in self.positions if not label.day and label.covers(period)]
        return list(dict.fromkeys(found))

    def named(self, words: Words) -> list[Period]:
        return self.find(words.periods)

    def hinted(self, words: Words) -> list[Period]:
        return self.find(words.periods + words.compared)

    def before(self, key: Period) -> list[Period]:
        """What a period is compared with when the text does not say: the one before, and a year earlier."""
        known = self.grain(key)
        last = [other for other in known if other < key][-1:]
        return list(dict.fromkeys([*last, *known.keys() & {key._replace(year=key.year - 1)}]))

    def usual(self) -> list[Period]:
        """The periods that a report would speak of: months, where the labels are the days of many."""
        labels = list(self.positions)
        months = self.grain(Period(month=1))
        return list(months if labels[0].day and len(labels) > 2 * len(months) > 2 else self.grain(labels[0]))
