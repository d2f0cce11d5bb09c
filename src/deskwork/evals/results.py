"""What an evaluation found. As JSON it is also a baseline."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel

from deskwork.evals.statistics import LEVEL, pass_k, sign_flip, wilson
from deskwork.state.run import RunStatus, Usage


class Trial(BaseModel):
    """One run of one sample."""

    seed: int
    passed: bool
    failures: list[str]
    status: RunStatus
    unattended: bool
    """It succeeded, and no person was asked."""
    output: Any
    drafts: dict[str, Any]
    """For a run that did not pass, what each agent last wrote, by step."""
    models: list[str]
    usage: Usage
    judge_usage: Usage
    seconds: float


class Scored(BaseModel):
    name: str
    key: str
    input: Any
    trials: list[Trial]

    @property
    def passes(self) -> int:
        return sum(trial.passed for trial in self.trials)


class Comparison(BaseModel):
    """Over the samples and seeds that both sides ran."""

    samples: int
    difference: float
    """In pass rate."""
    p_value: float
    verdict: Literal["better", "worse", "noise"]
    broken: list[str]
    """Samples that passed on every seed, and now pass on none."""
    mended: list[str]

    @property
    def regressed(self) -> bool:
        return self.verdict == "worse" or bool(self.broken)


class Variant(BaseModel):
    name: str
    pass_rate: float
    interval: tuple[float, float]
    pass_k: list[float]
    unattended: float
    tokens: float
    """Like `cost` and `seconds`, the mean for one run."""
    cost: float
    seconds: float
    comparison: Comparison | None = None
    """With the project as it is."""
    samples: list[Scored]

    @property
    def trials(self) -> list[Trial]:
        return [trial for sample in self.samples for trial in sample.trials]


class Evaluation(BaseModel):
    format: Literal[1]
    name: str
    seeds: list[int]
    ok: bool
    """With a baseline, nothing regressed. Without one, every run of the project as it is passed."""
    baseline: Comparison | None
    variants: list[Variant]
    """The project as it is, then each thing that it was compared with."""


def total(usages: Iterable[Usage]) -> Usage:
    listed = list(usages)
    return Usage(**{name: sum(getattr(usage, name) for usage in listed) for name in Usage.model_fields})


def summarise(name: str, samples: list[Scored]) -> Variant:
    trials = [trial for sample in samples for trial in sample.trials]
    rate = fmean(trial.passed for trial in trials)
    return Variant(
        name=name,
        pass_rate=rate,
        interval=wilson(rate, len(samples)),
        pass_k=pass_k([sample.passes for sample in samples], len(samples[0].trials)),
        unattended=fmean(trial.unattended for trial in trials),
        tokens=fmean(trial.usage.input_tokens + trial.usage.output_tokens for trial in trials),
        cost=fmean(trial.usage.cost for trial in trials),
        seconds=fmean(trial.seconds for trial in trials),
        samples=samples,
    )


def compare(before: Sequence[Scored], after: Sequence[Scored], comparisons: int = 1) -> Comparison:
    """Among several `comparisons` one wins by luck more often, so the p-value is multiplied by their number."""
    earlier = {(sample.key, trial.seed): trial.passed for sample in before for trial in sample.trials}
    changes = [
        (sample.name, [trial.passed - earlier[sample.key, trial.seed] for trial in shared])
        for sample in after
        if (shared := [trial for trial in sample.trials if (sample.key, trial.seed) in earlier])
    ]
    difference = fmean(change for _, of_sample in changes for change in of_sample)
    p_value = min(sign_flip(sum(of_sample) for _, of_sample in changes) * comparisons, 1)
    return Comparison(
        samples=len(changes),
        difference=difference,
        p_value=p_value,
        verdict="noise" if p_value >= LEVEL else "better" if difference > 0 else "worse",
        broken=[name for name, of_sample in changes if set(of_sample) == {-1}],
        mended=[name for name, of_sample in changes if set(of_sample) == {1}],
    )
