"""The figures that a text asserts, each with the words that say what it is."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise, takewhile

from deskwork.facts.context import Claim, Context, Words
from deskwork.facts.layout import Sentence, sentences
from deskwork.facts.lexicon import (
    CARDINALS,
    DISCOURSE,
    FALL,
    HAN,
    HAN_NAMING,
    HAN_UNITS,
    NAMING,
    RISE,
    STOP_WORDS,
    WEEKDAYS,
    either,
)
from deskwork.facts.numbers import Number, numbers
from deskwork.facts.periods import Moment, Period, moments
from deskwork.facts.words import Neighbours, is_han, neighbours, stem, stems, terms

_BOUNDARY = re.compile(
    r"[,;(),；，、—|]|\s[-–]\s|\b(?:and|but|while|whereas|with|to|from|on(?= \d)|compared|versus|vs|against|or|than|which)\b"
    r"|[而较]|(?<![同环占])比(?![例重率])",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[,;，；—]|\b(?:but|while|whereas|which)\b|而")
_JOINED = re.compile(r" ?[-–/~至到比] ?|[- ](?:for|of|out of|to)[- ]")
_PAIRED = re.compile(r" ?[-–/] ?|比|-(?:for|of)-")
_NOUN = re.compile(rf"[- ]?((?:[A-Za-z\d][A-Za-z]*[- ]?){{1,3}}|[{HAN}]{{1,4}})")
_DIRECTION = re.compile(rf"(?<![a-z])(?:(?P<fall>{FALL})|(?P<rise>{RISE}))(?![a-z])", re.IGNORECASE)
_FILLER = r"(?:\s|about|around|approximately|roughly|nearly|almost|over|more than|just|only|[了约近为达超过逾:])*"
_BY = re.compile(
    rf"(?:(?<![a-z])(?:{RISE}|{FALL})(?: of| by)?|\bby|比[^，]{{1,12}}[多少高低]){_FILLER}$", re.IGNORECASE
)
_THAN = re.compile(
    rf" ?(?:(?:[A-Za-z]+ )?(?:difference|improvement)|{RISE}|{FALL}|more|less|fewer|above|below|ahead|behind)\b(?! (?:from|to|by) | \W?\d)(?![至到])|的?[增降涨跌]幅"
)
_TO = re.compile(rf"(?:\b(?:to|at|reach\w*)|[至到]){_FILLER}$", re.IGNORECASE)
_DESCRIBED = re.compile(
    rf"(?:\b(?:change|difference|growth|gap|increase|decrease|decline|reduction|improvement)\b(?! (?:to|by|until)\b)"
    r"(?:[^;]*\b(?:was|is)|[^,;]*(?:\bof|:))"
    rf"|(?:变化|变动|差额|相差|增长率|增速)[为是]?){_FILLER}$",
    re.IGNORECASE,
)
_RESTATED = re.compile(r",? ?(?:or|\() ?|，?(?:即|增幅|降幅)为?")
_COMPARED = r"(?:\b(?:from|than|versus|vs\.?|against|compar\w+ (?:to|with)|since|over|(?:up|down) on)\b|[较从由]|(?<![同环占])比)"
_BASELINE = re.compile(
    rf"{_COMPARED}(?: [^ ,;]+){{0,4}} ?$|[较从由比][^，；]{{0,12}}$|^ (?:out )?of (?:the |a |all )?$", re.IGNORECASE
)
_COMPARED_PERIOD = re.compile(rf"(?:{_COMPARED}|与)(?: the| fiscal| year| ended| that of| in)* ?$", re.IGNORECASE)
_AGAINST = re.compile(
    r"(?i:\b(?:than|versus|vs\.?|unlike|compared (?:to|with)|relative to|ahead of|behind|(?<=[a-z]s )over|outperform\w*)"
    r" )[^,;，；]*[,;，；]|与[^,;，；]*相比"
)
_RESPECTIVELY = re.compile("respectively|分别")
_NAMED = re.compile(
    rf"(?<![a-z])(?:(?:{either(NAMING)})\.?:? ?|(?<![目之此以代]){'(?:' + either(HAN_NAMING) + ')'}[: ]?)$", re.I
)
_KEYED_ID = re.compile(r"(?:[\W_]|^)(?:id|no|code|sku|zip|phone|ref)\W*: *$", re.IGNORECASE)
_SERIAL = re.compile(
    r"(?<![\d.,])(?:24/7|0\d{2,}|\(?\d{3}\)?[- ]\d{3,4}-\d{4}|\d+(?:\.\d{1,2}){2,}(?!\d)|[\w.]+@[\w.]+)", re.ASCII
)
_HAN_UNIT = re.compile(either(HAN_UNITS))
_SCALE_TOP = re.compile(r"(?: out of |\d/)$")
_DAY = "(mon|tues?|wed|thu(?:rs)?|fri|sat|sun)(?:[a-z]*days?|\\b)"
_DAYS = re.compile(rf"\b{_DAY} ?(?:to|through|thru|until|[-–]) ?{_DAY}|\b(weekday|weekend)", re.IGNORECASE)
_DAY_LIST = re.compile(rf"\b(?:from )?{_DAY}(?:,? ?(?:and|to|[-–,]) ?{_DAY})+", re.IGNORECASE)
_LISTED = re.compile(r"[a-z ]{0,12}(?:,? and |, ?)(?:[a-z]+ )?|.?[、和及与]")
_STATED = re.compile(r"[A-Za-z] (?:of|was|were|is|are) (?:about |approximately )?$")
_DISCOURSE = stems(DISCOURSE)
_MAY_HOLD_FIGURE = re.compile(rf"\d|[{HAN}]|(?i:{either(CARDINALS)}|dozen|hundred|thousand|illion)")
_REMEMBERED = 6


def claims(text: str, names: Container[Neighbours] = ()) -> Iterator[Claim]:
    """The claims of a text that has been through `narrow`. Digits that are part of `names` are not claims."""
    earlier: tuple[Words, ...] = ()
    headings: tuple[Words, ...] = ()
    for sentence in sentences(text):
        reader = _Reader(sentence, names)
        if sentence.is_heading:
            earlier, headings = (), (reader.whole, *headings[:1], *headings[1:][-1:])
            continue
        yield from reader.claims(earlier + headings)
        if sentence.labels is None:
            earlier = (reader.whole, *earlier[: _REMEMBERED - 1])


def mentions(text: str) -> Iterator[Claim]:
    """Every figure of a source's text, even those that a draft would not be held to."""
    for sentence in sentences(text):
        if _MAY_HOLD_FIGURE.search(sentence.text):
            yield from _Reader(sentence, keep_all=True).claims(())


def words_of(text: str) -> Words:
    return _Reader(Sentence(0, text)).whole


class _Reader:
    """Shares out a sentence's words among its figures. Places are counted from the start of the sentence."""

    def __init__(self, sentence: Sentence, names: Container[Neighbours] = (), *, keep_all: bool = False) -> None:
        self.sentence = sentence
        self.text = text = sentence.text
        self.moments = moments(text)
        masked = _blank(_SERIAL.sub(lambda serial: "_" * len(serial[0]), text), self.moments, "_")
        self.numbers = []
        for number in numbers(masked):
            if not keep_all and (self._is_name(number) or self._is_part_of(names, number)):
                continue
            if number.may_be_year and not self._is_quantity(number):
                self.moments.append(Moment(number.start, number.end, (Period(int(number.value)),)))
            elif keep_all or self._is_asserted(number):
                self.numbers.append(number)
        self.moments.sort()
        self.prose = _blank(text, [*self.numbers, *self.moments], " ")
        self.breaks = _DAY_LIST.sub(lambda days: "_" * len(days[0]), self.prose)
        """The text in which clauses are told apart. A list of days is one thing."""
        self.labels = words_of(sentence.labels) if sentence.labels else Words()
        self.whole = self._words(0, len(text))

    def _noun(self, end: int) -> list[str]:
        match = _NOUN.match(self.text, end)
        if not match or is_han(match[1]):
            return [match[1]] if match else []
        found: list[str] = []
        for word in re.findall(r"[a-z]+|\d", match[1].lower()):
            if word in STOP_WORDS or word.isdigit() or _BOUNDARY.fullmatch(word):
                break
            found.append(word)
        return found

    def _is_quantity(self, number: Number) -> bool:
        """Whether 2000 counts something here, and so is not a year."""
        before = self.text[max(number.start - 12, 0) : number.start].lower()
        if re.search(r"\b(?:in|since|fiscal|year|during|the|for|its|our) $", before):
            return False
        noun = self._noun(number.end)
        counted = bool(noun) and (is_han(noun[0]) or noun[0].endswith("s"))
        stated = re.search(r"(?:\b(?:was|were|is|are|sold|than|at) |: ?|[为达是])$", before)
        return bool(counted or stated or number.hedge or self.sentence.labels is not None)

    def _is_name(self, number: Number) -> bool:
        if not number.is_bare_integer and not re.search(
            r"(?i)(?:table|section|figure|version) $", self.text[: number.start]
        ):
            return False
        if _KEYED_ID.search(self.text, max(number.start - 20, 0), number.start) or self.text[number.end :][:1] == "号":
            return True
        named = _NAMED.search(self.text, max(number.start - 12, 0), number.start)
        if not named or "," in number.digits:
            return False
        if named[0].lower().startswith(("top", "bottom", "第", "前")):
            return number.value <= 10 or not named[0].startswith("第")
        noun = self._noun(number.end)
        counted = noun and (_HAN_UNIT.match(noun[0]) or re.fullmatch("[a-z]+[^is]s", noun[0]))
        return not counted and not number.spelled

    def _is_part_of(self, names: Container[Neighbours], number: Number) -> bool:
        before, digits, after = neighbours(self.text, number.start, number.end)
        return any(name in names for name in ((before, digits, after), ("", digits, after), (before, digits, "")))

    def _is_asserted(self, number: Number) -> bool:
        if number.value in (5, 10, 100) and _SCALE_TOP.search(self.text, 0, number.start):
            return not re.search(r"(?i)star|rat(?:ing|ed)|scor|[分星]", self.text)
        if not (number.spelled and number.is_bare_integer):
            return True
        # "One" is mostly a pronoun or an article, and "three-way" an adjective.
        noun = self._noun(number.end)
        adjective = self.text[number.end : number.end + 1] == "-" or self.text[number.start - 1 : number.start] == "-"
        is_known = number.value == 2 and self.text[: number.start].lower().endswith(("the ", "these "))
        return not (
            adjective or is_known or (number.value <= 1 and not noun) or _DISCOURSE.intersection(map(stem, noun))
        )

    def _words(self, start: int, end: int) -> Words:
        named, compared = [], []
        for moment in self.moments:
            if start <= moment.start < end:
                is_compared = _COMPARED_PERIOD.search(self.text, max(moment.start - 50, 0), moment.start)
                (compared if is_compared else named).extend(moment.periods)
        found = terms(self.prose[start:end], characters=True) + _weekdays(self.prose[start:end])
        for moment in self.moments:
            if start <= moment.start < end and any(period.quarter for period in moment.periods):
                found += terms(self.text[moment.start : moment.end])
        against = frozenset(terms(" ".join(_AGAINST.findall(self.prose, start, end))))
        if against:
            against -= frozenset(terms(_AGAINST.sub(" ", self.prose[start:end])))
        return Words(frozenset(found), tuple(named), tuple(compared), against) | self.labels

    def _clusters(self) -> list[list[Number | Moment]]:
        """Figures that share their words, as a range or a score does. Dates are words here, since they say when."""
        clusters: list[list[Number | Moment]] = []
        times = [moment for moment in self.moments if moment.minutes]
        figures: list[Number | Moment] = [*self.numbers, *times]
        for figure in sorted(figures, key=lambda figure: figure.start):
            last = clusters[-1][-1] if clusters else None
            joined = last and _JOINED.fullmatch(self.text, last.end, figure.start)
            moved = joined and "to" in joined[0] and _DIRECTION.search(self.text) and isinstance(figure, Number)
            if joined and not moved and not (joined[0] in "至到" and _DIRECTION.search(self.text)):
                clusters[-1].append(figure)
            else:
                clusters.append([figure])
        return clusters

    def claims(self, earlier: tuple[Words, ...]) -> Iterator[Claim]:
        clusters = self._clusters()
        subjects: tuple[Words, ...] = ()
        head, last = 0, None
        for place, cluster in enumerate(clusters):
            start, end = cluster[0].start, cluster[-1].end
            limit = clusters[place + 1][0].start if place + 1 < len(clusters) else len(self.text)
            tail, next_head = self._tail(end, limit)
            opening = max((match.end() for match in _CLAUSE.finditer(self.breaks, head, start)), default=head)
            listed = _RESPECTIVELY.search(self.text)
            is_pair = len(cluster) == 2 and _PAIRED.fullmatch(self.text, cluster[0].end, cluster[1].start)
            is_open = limit == len(self.text) or not _BOUNDARY.match(self.breaks, tail)
            context = Context(
                noun=tuple(self._noun(end)),
                clause=self._words(opening, tail),
                own=self._words(head, tail),
                rest=self.whole
                if listed or (is_pair and self.text[start - 1 : start] != "(")
                else self._words(tail, limit)
                if is_open
                else Words(),
                is_aside=self.text[start - 1 : start] + self.text[end : end + 1] == "()",
                has_subject=bool(_STATED.search(self.text, head, start)),
                turn=self._turn(clusters, place) if listed else None,
                subjects=subjects,
                sentence=self.whole,
                earlier=earlier,
                numbers=tuple(self.numbers),
            )
            for figure in cluster:
                last = self._claim(figure, cluster, context, head, last)
                yield last
            subjects = (self._words(head, start), *subjects[: _REMEMBERED - 1])
            head = next_head
        context = Context(clause=self.whole, own=self.whole, sentence=self.whole, earlier=earlier)
        for moment in self.moments:
            if moment.periods and re.search(r"\d|[月年]", self.text[moment.start : moment.end]):
                yield Claim(moment, context, self.sentence)

    def _tail(self, end: int, limit: int) -> tuple[int, int]:
        """Where a figure's clause ends, and where the words of the next figure begin."""
        if boundary := _BOUNDARY.search(self.breaks, end, limit):
            return boundary.start(), boundary.start()
        if limit == len(self.text):
            return limit, limit
        # With nothing between two figures to part them, only a noun is sure to be the first one's.
        noun = re.match(r"[- ]?[a-z]+", self.text[end:limit])
        return (end + noun.end(),) * 2 if noun and noun[0].strip() not in STOP_WORDS else (end, end)

    def _turn(self, clusters: list[list[Number | Moment]], place: int) -> tuple[int, int]:
        joined = [bool(_LISTED.fullmatch(self.text, a[-1].end, b[0].start)) for a, b in pairwise(clusters)]
        before, after = len(list(takewhile(bool, reversed(joined[:place])))), len(list(takewhile(bool, joined[place:])))
        return before, before + after + 1

    def _claim(
        self, figure: Number | Moment, cluster: list[Number | Moment], context: Context, head: int, last: Claim | None
    ) -> Claim:
        start, end = cluster[0].start, cluster[-1].end
        before = self.text[head:start]
        if last and last.is_change and _RESTATED.fullmatch(self.text, last.figure.end, start):
            return Claim(figure, context, self.sentence, last.direction, is_change=True)
        after = _THAN.match(self.text, end)
        is_baseline = bool(_BASELINE.search(before)) and not _BY.search(before) and not _TO.search(before)
        stated = bool(_BY.search(before) or after)
        described = _DESCRIBED.search(before) or (self.sentence.labels and self.labels.say("change"))
        directions = {1 if match["rise"] else -1 for match in _DIRECTION.finditer(after[0] if after else before)}
        if after and not directions and not after[0].endswith(("difference", "improvement")):
            directions = {1 if after[0].strip() in ("more", "above", "ahead") else -1}
        others = [other for other in cluster if other is not figure and isinstance(other, Number)]
        paired = len(cluster) == 2 and others and _PAIRED.fullmatch(self.text, cluster[0].end, cluster[1].start)
        return Claim(
            figure,
            context,
            self.sentence,
            direction=sum(directions),
            is_change=stated or bool(described),
            is_baseline=is_baseline and not (stated or described),
            is_destination=bool(_TO.search(before)),
            is_faint=isinstance(figure, Number) and figure.spelled and figure.is_bare_integer and figure.value <= 1,
            partner=others[0] if paired and others[0].is_bare_integer else None,
        )


def _blank(text: str, spans: "list[Moment] | list[Number | Moment]", filler: str) -> str:
    characters = list(text)
    for span in spans:
        characters[span.start : span.end] = filler * (span.end - span.start)
    return "".join(characters)


def _weekdays(text: str) -> list[str]:
    """The days that "Monday to Thursday" and "weekends" leave unsaid."""
    short = [day[:3] for day in WEEKDAYS]
    days: list[str] = []
    for first, last, group in _DAYS.findall(text.lower()):
        if group:
            days += WEEKDAYS[:5] if group == "weekday" else WEEKDAYS[5:]
        else:
            start = short.index(first[:3])
            days += (WEEKDAYS * 2)[start : start + (short.index(last[:3]) - start) % 7 + 1]
    return days
