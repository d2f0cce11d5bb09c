"""The two ways in: figures for a reader, findings for a writer."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from deskwork.errors import InputError
from deskwork.facts.amounts import Amount
from deskwork.facts.citations import citations
from deskwork.facts.claims import claims
from deskwork.facts.context import Claim
from deskwork.facts.dates import Calendar
from deskwork.facts.fact import Fact
from deskwork.facts.numbers import Number, numbers
from deskwork.facts.periods import Moment, Period
from deskwork.facts.prose import Prose
from deskwork.facts.result import Figure, Verdict, Verification
from deskwork.facts.source import Source
from deskwork.facts.words import narrow, terms
from deskwork.state.findings import Finding

_AROUND = 40


def verify(text: str, source: Any, *, allow: Sequence[str | float] = ()) -> Verification:
    """Trace each figure in `text` to `source`, which is any JSON value, text or `Path`, or a list or dict of them.

    `allow` lists what the writer may make up: a number allows that value, and a word the figures that it labels.
    """
    return Verification(
        [
            Figure(start, end, text[start:end], verdict.status, verdict.evidence, verdict.expected)
            for start, end, verdict in _verdicts(text, source, allow)
        ]
    )


def findings(text: str, source: Any, allow: Sequence[str | float] = ()) -> list[Finding]:
    """What a writer must mend: a contradicted figure is P0, an unsupported one P1."""
    return [
        _finding(text, start, end, verdict)
        for start, end, verdict in _verdicts(text, source, allow)
        if verdict.status in ("contradicted", "unsupported")
    ]


def _verdicts(text: str, value: Any, allow: Sequence[str | float]) -> list[tuple[int, int, Verdict]]:
    if not isinstance(text, str):
        raise InputError(f"the text to verify is not a string but {type(text).__name__}", "pass the text itself")
    text = narrow(text)
    source = Source(value, text)
    allowed = [allow] if isinstance(allow, str | int | float) else allow
    return sorted([*_figures(text, source, allowed), *citations(text, source)], key=lambda found: found[:2])


def _figures(text: str, source: Source, allow: Sequence[str | float]) -> Iterator[tuple[int, int, Verdict]]:
    prose = Prose(source, text)
    calendar = Calendar(source, prose)
    known: deque[Fact] = deque(maxlen=4)
    for claim in claims(text, source.names):
        figure, offset = claim.figure, claim.sentence.start
        if isinstance(figure, Number):
            amount = Amount(claim, figure, prose, tuple(known))
            if claim.is_faint and not amount.is_measured:
                continue
            verdict = amount.verdict()
            if figure.is_fraction and verdict.status == "unsupported" and not amount.is_of_a_table:
                continue  # "half of the lid was cracked" is a manner of speaking
            if figure.is_multiple and verdict.status == "unsupported":
                continue  # so is "we doubled our efforts"
            if not amount.basis and (converted := amount.in_other_unit()):
                amount, verdict = converted
            known.extend([amount.basis.as_written(figure)] if amount.basis else [])
            if verdict.status == "unsupported" and figure.may_be_year:
                verdict = calendar.verdict(claim, Moment(figure.start, figure.end, (Period(int(figure.value)),)))
        else:
            verdict = calendar.verdict(claim, figure)
        if verdict.status in ("contradicted", "unsupported"):
            entry = next((entry for entry in allow if _allows(entry, claim)), None)
            if entry is not None:
                verdict = Verdict("supported", f"allowed: {entry}")
                known.extend([Fact(figure.value, "allowed").as_written(figure)] if isinstance(figure, Number) else [])
        yield offset + figure.start, offset + figure.end, verdict


def _allows(entry: str | float, claim: Claim) -> bool:
    written = narrow(str(entry)).strip()
    values = [number.value for number in numbers(written) if number.end - number.start == len(written)]
    if values:
        said = [claim.figure] if isinstance(claim.figure, Number) else numbers(claim.text)
        return len(said) == 1 and abs(abs(said[0].value) - abs(values[0])) < 1e-9
    words = frozenset(terms(written))
    return written == claim.text or (bool(words) and words <= claim.context.clause.terms)


def _finding(text: str, start: int, end: int, verdict: Verdict) -> Finding:
    written = text[start:end]
    before = text[max(start - _AROUND, 0) : start].rpartition("\n")[2]
    after = text[end : end + _AROUND // 2].partition("\n")[0]
    if verdict.status == "contradicted":
        reason, _, evidence = verdict.evidence.partition(": ")
        # A small model copies whatever numbers it is shown, so the working of a derived value is left out.
        where = "" if " ÷ " in evidence or " − " in evidence or " + " in evidence else f" ({verdict.evidence})"
        problem = (
            f"It is {reason}" if verdict.advice else f"{written} is wrong; the source gives {verdict.expected}{where}"
        )
        advice = f"Write {verdict.expected} instead of {written}"
    else:
        problem = f"{written} is not in the source"
        advice = f"Remove {written}, or use a figure from the source"
    return Finding(
        severity="P0" if verdict.status == "contradicted" else "P1",
        check="consistency",
        location=f"{before}{written}{after}".strip(),
        problem=f"{problem}.",
        suggestion=f"{verdict.advice or advice}.",
    )
