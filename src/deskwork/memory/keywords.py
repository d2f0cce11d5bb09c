"""Ranking by keyword, with BM25. Chinese has no spaces, so its terms are characters and pairs of them.

Every process builds its own index, so texts are split thousands at a time, as arrays of code points.
"""

from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

SATURATION, LENGTH_WEIGHT = 1.2, 0.75
MOST_TERMS = 48
"""Of a long query, only the rarest terms are looked up."""
_UNSPACED = [0x0E00, 0x0E80, 0x3040, 0x3100, 0x3400, 0xA000, 0xF900, 0xFB00, 0x20000, 0x40000]
"""Where Thai, kana and the ranges of Chinese characters start and end."""
_MIX = np.uint64(0x9E3779B97F4A7C15)
_TEXT = np.uint64(0xFFFFFFFF)
_POWERS = np.cumprod(np.full(64, _MIX))

Postings = NDArray[np.uint64]
"""Each holds the hash of a term in its upper half, and the number of a text in its lower."""


def _postings(texts: Sequence[str]) -> Postings:
    folded = [f"{normalize('NFKC', text).casefold()} " for text in texts]
    codes = np.frombuffer("".join(folded).encode("utf-32-le", "replace"), "<u4")
    kinds = np.zeros(codes.max() + 1, np.uint8)
    for code in np.flatnonzero(np.bincount(codes)).tolist():
        kinds[code] = chr(code).isalnum()
    for start, end in zip(_UNSPACED[::2], _UNSPACED[1::2], strict=True):
        kinds[start:end] *= 2
    unspaced = kinds[codes] == 2
    singles, pairs = np.flatnonzero(unspaced), np.flatnonzero(unspaced[:-1] & unspaced[1:])
    starts, words = _words(codes, kinds[codes] == 1)
    terms = [words, codes[singles] * _MIX, (codes[pairs] * _MIX + codes[pairs + 1]) * _MIX]
    numbers = np.repeat(np.arange(len(texts), dtype=np.uint32), list(map(len, folded)))
    postings: Postings = np.concatenate(terms) & ~_TEXT | numbers[np.concatenate([starts, singles, pairs])]
    return postings


def _words(codes: NDArray[np.uint32], in_word: NDArray[np.bool_]) -> tuple[NDArray[Any], Postings]:
    """Where each word starts, and its hash. A plural counts as its singular."""
    starts, ends = np.flatnonzero(np.diff(in_word, prepend=False)).reshape(-1, 2).T
    lengths = ends - starts
    lengths -= (lengths > 3) & (codes[ends - 1] == ord("s"))
    firsts = np.cumsum(lengths) - lengths
    offsets = np.arange(lengths.sum()) - np.repeat(firsts, lengths)
    letters = codes[np.repeat(starts, lengths) + offsets] * _POWERS[offsets % len(_POWERS)]
    return starts, np.add.reduceat(letters, firsts)


class Keywords:
    """Texts are known by the order in which they were added."""

    def __init__(self) -> None:
        self._parts: list[tuple[Postings, NDArray[np.float32]]] = []
        """Sorted postings with their counts. Parts of like size are merged, so they stay few."""
        self._lengths = np.zeros(0, np.float32)

    def add(self, texts: Sequence[str]) -> None:
        if not texts:
            return
        found = _postings(texts)
        postings, repeats = np.unique(found + np.uint64(len(self._lengths)), return_counts=True)
        counts = repeats.astype(np.float32)
        while self._parts and len(self._parts[-1][0]) <= 2 * len(postings):
            older, older_counts = self._parts.pop()
            postings, counts = np.concatenate([older, postings]), np.concatenate([older_counts, counts])
            order = np.argsort(postings, kind="stable")
            postings, counts = postings[order], counts[order]
        self._parts.append((postings, counts))
        lengths = np.bincount((found & _TEXT).astype(np.intp), minlength=len(texts))
        self._lengths = np.concatenate([self._lengths, lengths], dtype=np.float32)

    def scores(self, query: str) -> NDArray[np.float32]:
        """For each text: 0 if it shares no term with the query, and about 1 if it has them all."""
        scores, terms = np.zeros_like(self._lengths), np.unique(_postings([query]))
        spans = [(part.searchsorted(terms), part.searchsorted(terms | _TEXT)) for part, _ in self._parts]
        having = sum((ends - starts for starts, ends in spans), np.zeros(len(terms)))
        known = [term for term in np.argsort(having, kind="stable") if having[term]][:MOST_TERMS]
        if not known:
            return scores
        rarity = np.log1p((len(scores) - having + 0.5) / (having + 0.5))
        weights = (rarity / rarity[known].sum() * (SATURATION + 1)).astype(np.float32)
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * self._lengths / self._lengths.mean())
        for (postings, counts), (starts, ends) in zip(self._parts, spans, strict=True):
            for term in known:
                span = slice(starts[term], ends[term])
                texts = (postings[span] & _TEXT).view(np.int64)
                np.add.at(scores, texts, weights[term] * counts[span] / (counts[span] + damping[texts]))
        return scores
