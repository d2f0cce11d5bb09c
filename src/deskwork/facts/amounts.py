"""The verdict on a number."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from deskwork.facts import arithmetic
from deskwork.facts.candidates import Candidates
from deskwork.facts.context import Claim
from deskwork.facts.counts import conditional_counts, counts
from deskwork.facts.fact import Fact, chance, distance
from deskwork.facts.lexicon import MOVEMENTS
from deskwork.facts.numbers import Number
from deskwork.facts.pairs import paired
from deskwork.facts.prose import Prose
from deskwork.facts.result import Verdict
from deskwork.facts.scope import Scope
from deskwork.facts.source import Source
from deskwork.facts.units import same_currency

_COINCIDENCE = 0.25
"""A fit that a wrong number would find this often is no evidence."""


class Amount:
    def __init__(self, claim: Claim, number: Number, source: Source, prose: Prose) -> None:
        self.claim, self.number, self.source, self.prose = claim, number, source, prose
        scopes = sorted((Scope(table, claim, number) for table in source.tables), key=lambda scope: -scope.strength)
        tables = [Candidates(scope, number) for scope in scopes]
        self.meant = {
            table: self._readable(table.meant())
            for table in tables
            if table.scope.strength or claim.is_change or len(tables) == 1
        }
        self.tables = [table for table in tables if not self._is_outranked(table.scope)]

    def _readable(self, facts: Iterable[Fact]) -> list[Fact]:
        return [fact for fact in facts if fact.readings(self.number)]

    def _is_outranked(self, scope: Scope) -> bool:
        """ "East sold 12" is not answered by a total when another table has a row for East."""
        for other, facts in self.meant.items():
            if facts and other.scope.is_strict and scope.matched < other.scope.matched:
                return True
            is_vague = any(measure.is_vague for measure in scope.table.measures)
            if facts and other.scope.is_counted and other.scope.strength == 3 and not (scope.is_counted or is_vague):
                return scope.table.size > 1
        return False

    def verdict(self) -> Verdict:
        objection = None
        for fact in self._fitting():
            if found := self._objection(fact):
                objection = objection or found
            elif not (objection and objection.advice) or fact.is_movement or fact.is_quoted:
                return Verdict("derived" if fact.formula else "supported", fact.evidence)
        return objection or self._correction()

    def _fitting(self) -> Iterator[Fact]:
        """The facts that the number fits, the most direct first."""
        if self.claim.partner and self.number.is_bare_integer:
            yield from self._paired(self.claim.partner)
            return
        for table in self.tables:
            yield from self._direct(table)
        yield from self._quoted()
        for table in self.tables:
            for facts in table.follows():
                yield from self._fits(facts, by_chance=table.scope.strength < 2 or len(facts) > 12)
            yield from self._counted(table.scope)
        for table in self.tables:
            for facts in table.unnamed():
                yield from self._fits(facts, by_chance=True, limit=_COINCIDENCE / 3)
        for facts in self.prose.follows(self.claim, self.number):
            yield from self._fits(facts, by_chance=True, limit=_COINCIDENCE / 5)

    def _paired(self, partner: Number) -> Iterator[Fact]:
        for table in self.tables:
            yield from paired(table.scope, self.number, partner)
        yield from self._quoted()
        # No pair fits. If only this half does, the other is the wrong one.
        alone = replace(self.claim, partner=None)
        if not Amount(replace(alone, figure=partner), partner, self.source, self.prose).is_written():
            is_telling = self.number.value > 60
            named = (
                table for table in self.tables if table.scope.named_measures or (table.scope.strength and is_telling)
            )
            yield from (fact for table in named for fact in self._direct(table))
            yield from (mention.fact for mention in self.prose.saying(alone, self.number) if self.number.value > 20)

    def is_written(self) -> bool:
        return any(next(self._direct(table), None) for table in self.tables if table.scope.strength)

    @property
    def is_measured(self) -> bool:
        """The noun after the figure is a measure of a row that the sentence names."""
        return any(
            table.scope.is_counted and (table.scope.strength == 3 or table.table.size == 1) for table in self.tables
        )

    def _fits(self, facts: list[Fact], *, by_chance: bool, limit: float = _COINCIDENCE) -> list[Fact]:
        found = [fact for fact in facts if fact.fits(self.number)]
        is_small = self.number.is_bare_integer and self.number.value < 100 and self.claim.context.noun
        if found and by_chance and chance(self.number, facts) > (limit / 3 if is_small else limit):
            return []
        return sorted(found, key=lambda fact: distance(fact.nearest(self.number), self.number.value))

    def _direct(self, table: Candidates) -> Iterator[Fact]:
        scope, claim, number = table.scope, self.claim, self.number
        is_row = all(len(group.rows) <= 4 for group in scope.tied)
        meant = self.meant.get(table, [])
        found = self._fits(meant, by_chance=not scope.strength or (len(meant) > 12 and not is_row))
        yield from (fact for fact in found if not self._is_stray_sum(scope, fact))
        found = self._fits(table.levels(), by_chance=not (scope.named_measures or is_row))
        found = [fact for fact in found if not self._is_stray_sum(scope, fact)]
        if not found and number.hedge in ("over", "under") and scope.strength:
            found = [fact for fact in meant if _within_bound(number, fact)]
        if not found and not is_row:
            cells = table.cells()
            found = self._fits(cells, by_chance=not scope.named_measures or len(cells) > 60)
            if not found and number.hedge in ("over", "under") and scope.named_measures and not scope.is_strict:
                found = [fact for fact in cells if _within_bound(number, fact)]
        # A level is not the change or the average that the words ask for, where that can be worked out.
        asked = MOVEMENTS if claim.is_change else ("average",) if claim.context.own.say("average") else ()
        is_worked_out = asked and self.meant.get(table)
        yield from (fact for fact in found if not is_worked_out or table.is_labelled(fact, *asked))

    def _is_stray_sum(self, scope: Scope, fact: Fact) -> bool:
        """Among many columns, some total will equal any small whole number."""
        is_small = self.number.is_bare_integer and self.number.value < 100
        return is_small and fact.formula == "sum" and not scope.named_measures and len(scope.table.measures) > 4

    def _quoted(self) -> Iterator[Fact]:
        support = self.prose.saying(self.claim, self.number)
        if support and not self.prose.rival(self.claim, self.number, support):
            is_tabled = any(facts and table.scope.strength == 3 for table, facts in self.meant.items())
            for mention in support:
                if not is_tabled or self.prose.likeness(self.claim, mention) or not mention.claim.context.own.terms:
                    yield mention.fact

    def _counted(self, scope: Scope) -> Iterator[Fact]:
        if self.number.kind != "plain" or self.number.currency or self.claim.is_change or self.claim.partner:
            return
        is_cell = any(len(group.rows) == 1 for group in scope.tied) or scope.strength < 3
        if not (self.is_measured and is_cell) or self.claim.context.noun[0] in scope.table.title:
            if not scope.is_counted or all(measure.unit == "count" for measure in scope.named_measures):
                yield from self._fits(list(counts(scope)), by_chance=False)
            yield from self._fits(list(conditional_counts(scope)), by_chance=False)

    def _objection(self, fact: Fact) -> Verdict | None:
        """The size is right, but the direction or the currency may not be."""
        number = self.number
        said = (1 if number.value > 0 else -1) if number.signed else self.claim.direction * self.claim.is_change
        if fact.is_movement and said * fact.value < 0 and not self.claim.context.own.say("between"):
            right, wrong = ("fall", "rise") if fact.value < 0 else ("rise", "fall")
            size = number.rewritten(abs(fact.nearest(number)))
            advice = f"Write that it {'fell' if fact.value < 0 else 'rose'} by {size}"
            signed = f"{'-' if fact.value < 0 else '+'}{size}"
            return Verdict("contradicted", f"a {right}, not a {wrong}: {fact.evidence}", signed, advice)
        if against := self._moved_other_way(fact):
            moved, word = ("fell", "rose") if against.value < 0 else ("rose", "fell")
            advice = f"Write that it {moved} to {self.claim.text}"
            return Verdict("contradicted", f"it {moved}, not {word}: {against.evidence}", self.claim.text, advice)
        if right := self._other_currency(fact):
            expected = number.in_currency(right).rewritten(fact.nearest(number))
            return Verdict("contradicted", f"the source's currency is {right[1:] or right}: {fact.evidence}", expected)
        return None

    def _moved_other_way(self, level: Fact) -> Fact | None:
        """The change that makes "rose to 12" untrue, where the text gives no starting point of its own."""
        claim = self.claim
        if not (claim.direction and claim.is_destination) or len(claim.context.numbers) > 1:
            return None
        moves = [
            arithmetic.difference(new, old, in_time=True)
            for table in self.tables
            for new, old, in_time in table.pairs
            if in_time and (new.value, new.place) == (level.value, level.place)
        ]
        return (
            moves[0] if moves and all(move.is_movement and move.value * claim.direction < 0 for move in moves) else None
        )

    def _other_currency(self, fact: Fact) -> str | None:
        if not self.number.currency:
            return None
        named = [fact.currency] if fact.currency else self.source.currencies
        return None if not named or any(same_currency(self.number.currency, each) for each in named) else named[0]

    def _correction(self) -> Verdict:
        number = self.number
        fact = self._intended()
        if fact is None:
            return Verdict("unsupported", "not in the source, and does not follow from it")
        value = fact.nearest(number)
        if right := self._other_currency(fact):
            number = number.in_currency(right)
        is_worded = self.claim.is_change and not number.signed and value * self.claim.direction >= 0
        expected = replace(number, hedge="").rewritten(abs(value) if is_worded else value)
        advice = None
        if fact.is_movement and self.claim.is_change and value * self.claim.direction < 0:
            advice = f"Write that it {'fell' if value < 0 else 'rose'} by {expected.lstrip('-')}"
        return Verdict("contradicted", fact.evidence, expected, advice)

    def _intended(self) -> Fact | None:
        """The one fact that the words point to, if there is one."""
        number = self.number
        for table in self.tables:
            facts = self.meant.get(table, [])
            values = {round(fact.value, 6) for fact in facts}
            if facts:
                best = min(facts, key=lambda fact: distance(fact.nearest(number), number.value))
                is_near = distance(best.nearest(number), number.value) < 1.2
                if best.formula == "sum" and not is_near and self._looks_like_cell(table):
                    break
                if (len(values) == 1 and table.scope.is_firm) or (len(values) <= 4 and is_near and table.scope.is_firm):
                    return best
        rival = self.prose.rival(self.claim, number, self.prose.saying(self.claim, number))
        return rival.fact if rival and rival.fact.readings(number) else None

    def _looks_like_cell(self, table: Candidates) -> bool:
        """A figure of the size of single rows is not meant as their total."""
        sizes = [abs(fact.nearest(self.number)) for fact in self._readable(table.cells())]
        return bool(sizes) and abs(self.number.value) <= max(sizes) and not self.claim.context.own.say("total")


def _within_bound(number: Number, fact: Fact) -> bool:
    """ "More than 3,000" is true of 3,900, where the words say which value is meant."""
    size = abs(number.value)
    low, high = (size, size * 3) if number.hedge == "over" else (size / 3, size)
    return any(low <= abs(reading) <= high for reading in fact.readings(number))
