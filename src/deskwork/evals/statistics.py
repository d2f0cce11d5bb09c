"""The sample is the unit throughout: repeats of one sample are alike, so they never count as more samples."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean

LEVEL = 0.05
_Z = NormalDist().inv_cdf(1 - LEVEL / 2)


def wilson(rate: float, count: int) -> tuple[float, float]:
    """The 95% interval. A mean of rates varies no more than a mean of passes and fails, so it holds for those too."""
    pull = _Z**2 / count
    centre, reach = rate + pull / 2, sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return round(max((centre - reach) / (1 + pull), 0), 6), round(min((centre + reach) / (1 + pull), 1), 6)


def pass_k(passes: Sequence[int], repeats: int) -> list[float]:
    """For k from 1 to `repeats`, the unbiased estimate of the chance that k runs of a sample all pass."""
    return [fmean(comb(passed, k) / comb(repeats, k) for passed in passes) for k in range(1, repeats + 1)]


def sign_flip(differences: Iterable[int]) -> float:
    """The exact two-sided p-value: how often the total is this far from zero if each difference's sign is chance."""
    total, chances = 0, {0: 1.0}
    for difference in filter(None, differences):
        total += difference
        spread = defaultdict[int, float](float)
        for reached, chance in chances.items():
            spread[reached + difference] += chance / 2
            spread[reached - difference] += chance / 2
        chances = spread
    return min(sum(chance for reached, chance in chances.items() if abs(reached) >= abs(total)), 1)
