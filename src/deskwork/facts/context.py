"""A claim: one figure of a text, and the words that say what it is."""

from dataclasses import dataclass

from deskwork.facts.layout import Sentence
from deskwork.facts.numbers import Number
from deskwork.facts.periods import Moment, Period
from deskwork.facts.words import stem


@dataclass(frozen=True)
class Words:
    """A stretch of text, reduced to what can be matched with labels."""

    terms: frozenset[str] = frozenset()
    periods: tuple[Period, ...] = ()
    compared: tuple[Period, ...] = ()
    """Periods named only for comparison, as in "up on October"."""
    against: frozenset[str] = frozenset()
    """The terms that are there only for comparison, as in "better than West"."""

    def __or__(self, other: "Words") -> "Words":
        return Words(
            self.terms | other.terms,
            self.periods + other.periods,
            self.compared + other.compared,
            self.against | other.against,
        )

    def say(self, *words: str) -> bool:
        return any(stem(word) in self.terms for word in words)


@dataclass(frozen=True)
class Context:
    """The words about a figure, from the nearest outwards."""

    noun: tuple[str, ...] = ()
    """Straight after it, as in "12 new orders"."""
    clause: Words = Words()
    own: Words = Words()
    """From the figure before it to the end of its clause."""
    rest: Words = Words()
    """Words further on that may be about it too."""
    subjects: tuple[Words, ...] = ()
    """What led up to each earlier figure of the sentence, the nearest first."""
    sentence: Words = Words()
    earlier: tuple[Words, ...] = ()
    """Earlier sentences and headings, the nearest first."""
    numbers: tuple[Number, ...] = ()
    """All the numbers of the sentence."""
    has_subject: bool = False
    """Its own words say what it is, as in "and costs were 12"."""
    is_aside: bool = False
    """It stands alone in brackets."""
    turn: tuple[int, int] | None = None
    """Its place in a list that ends "respectively", and the length of the list."""


@dataclass(frozen=True)
class Claim:
    figure: Number | Moment
    context: Context
    sentence: Sentence
    direction: int = 0
    """1 for a rise, -1 for a fall."""
    is_change: bool = False
    """As in "rose by 12", and not "rose to 12"."""
    is_baseline: bool = False
    """As in "up from 12": the figure belongs to something other than the sentence's subject."""
    is_destination: bool = False
    """As in "rose to 12"."""
    is_faint: bool = False
    """A "one" that is a figure only if what it counts is in the source."""
    partner: Number | None = None
    """The other half of "9-of-17" or "4-3"."""

    @property
    def text(self) -> str:
        return self.sentence.text[self.figure.start : self.figure.end]
