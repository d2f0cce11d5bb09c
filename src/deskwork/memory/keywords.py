"""Ranking by keyword, with BM25. Chinese has no spaces, so its terms are characters and pairs of them."""

import math
import re
from array import array
from collections import Counter
from operator import add
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_RUNS = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
SATURATION, LENGTH_WEIGHT = 1.2, 0.75
MOST_TERMS = 48
"""Of a long query, only the rarest terms are looked up."""


def terms_of(text: str) -> list[str]:
    terms = []
    for unspaced, word in _RUNS.findall(normalize("NFKC", text).casefold()):
        if word:
            terms.append(word.removesuffix("s") if len(word) > 3 else word)
        else:
            terms += [*unspaced, *map(add, unspaced, unspaced[1:])]
    return terms


class Keywords:
    """Texts are known by the order in which they were added."""

    def __init__(self) -> None:
        self._postings: dict[str, array[int]] = {}
        """For each term, pairs of a text that has it and how often."""
        self._lengths = array("I")

    def add(self, text: str) -> None:
        terms, number = terms_of(text), len(self._lengths)
        self._lengths.append(len(terms))
        for term, count in Counter(terms).items():
            if term not in self._postings:
                self._postings[term] = array("I")
            self._postings[term].extend((number, count))

    def scores(self, query: str) -> NDArray[np.float32]:
        """For each text: 0 if it shares no term with the query, and about 1 if it has them all."""
        lengths = np.array(self._lengths, np.float32)
        scores = np.zeros_like(lengths)
        rarity = {term: self._rarity(term) for term in terms_of(query)}
        known = sorted((term for term in rarity if term in self._postings), key=rarity.__getitem__, reverse=True)
        if not known:
            return scores
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / lengths.mean())
        for term in known[:MOST_TERMS]:
            texts, counts = np.array(self._postings[term]).reshape(-1, 2).T
            scores[texts] += rarity[term] * (SATURATION + 1) * counts / (counts + damping[texts])
        return scores / np.float32(sum(rarity[term] for term in known[:MOST_TERMS]))

    def _rarity(self, term: str) -> float:
        having = len(self._postings.get(term, ())) / 2
        return math.log(1 + (len(self._lengths) - having + 0.5) / (having + 0.5))
