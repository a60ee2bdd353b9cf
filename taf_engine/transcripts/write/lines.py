"""Breaking a sentence into cues of one or two lines, at the ends of phrases."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import budoux

from taf_engine.text.languages import Language
from taf_engine.text.words import is_unspaced

COLUMNS = 42
UNSPACED_COLUMNS = 32
"""Sixteen full-width characters."""
LONGEST_S = 7.0

_NEVER_FIRST = (
    "、。，．！？：；）」』》〉】〕］｝”’…・ー々ぁぃぅぇぉっゃゅょァィゥェォッャュョ,.!?:;%)]}،؛؟"
)
_NEVER_LAST = "（「『《〈【〔［｛“‘([{"
_STOP = re.compile(r"[.!?…؟。！？][\"'”’»)）」』]*$")
_PAUSE = re.compile(r"[,;:–—،؛、，；：][\"'”’»)）」』]*$")

# What a break costs, by its place.
_AT_STOP = 0
_AT_PAUSE = 1
_AT_CLAUSE = 3
_AT_WORD = 6
_AFTER_SMALL_WORD = 10
_IN_A_PHRASE = 20
_AFTER_HYPHEN = 20
_ANYWHERE = 100
_FORBIDDEN = 1000

# What a cue costs, and each of its faults.
_CUE = 6
_LOPSIDED = 6
_SCRAP = 12
_EACH_SECOND_OVER = 30

type Span = tuple[int, int]


class _Layout(NamedTuple):
    """The best way to set the text up to a break."""

    cost: float
    previous: int
    """The break before its last cue."""
    line_ends: tuple[int, ...]
    """Those of its last cue."""


def columns(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def line_width(language: Language) -> int:
    if not language.spaced:
        return UNSPACED_COLUMNS
    # A right-to-left line spends two characters on saying so.
    return COLUMNS - 2 if language.right_to_left else COLUMNS


def break_up(
    text: str, language: Language, seconds: Callable[[int, int], float]
) -> Iterator[tuple[Span, list[str]]]:
    """Each cue's place in the text, and its lines.

    `seconds` tells how long a part of the text took to say.
    """
    width = line_width(language)
    edges = [0, *accumulate(map(columns, text))]
    costs = {0: 0, **dict(_breaks(text, language)), len(text): 0}
    places = list(costs)

    def length(start: int, end: int) -> int:
        leading_space = 1 if text[start] == " " else 0
        return edges[end] - edges[start] - leading_space

    def cue(first: int, last: int) -> tuple[float, tuple[int, ...]]:
        """The cost of the best cue between two breaks, and where its lines end."""
        start, end = places[first], places[last]
        whole = length(start, end)
        cost: float = _CUE + 2 * costs[end]
        if whole < width / 3:
            cost += _SCRAP
        cost += _EACH_SECOND_OVER * min(max(seconds(start, end) - LONGEST_S, 0), 2)
        if whole <= width:
            return cost, (end,)
        splits = []
        for middle in places[first + 1 : last]:
            upper, lower = length(start, middle), length(middle, end)
            if upper <= width and lower <= width:
                lopsided = _LOPSIDED * abs(upper - lower) / width
                splits.append((cost + costs[middle] + lopsided, (middle, end)))
        return min(splits, default=(math.inf, ()))

    best = [_Layout(0, 0, ())]
    for last in range(1, len(places)):
        layout = _Layout(math.inf, 0, ())
        for first in reversed(range(last)):
            if length(places[first], places[last]) > 2 * width + 1:
                break
            cost, line_ends = cue(first, last)
            total = best[first].cost + cost
            if total <= layout.cost:
                layout = min(layout, _Layout(total, first, line_ends))
        best.append(layout)

    chosen = []
    last = len(places) - 1
    while last:
        _, last, line_ends = best[last]
        lines = [text[start:end].strip() for start, end in pairwise((places[last], *line_ends))]
        chosen.append(((places[last], line_ends[-1]), lines))
    return reversed(chosen)


def _breaks(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """The places at which a line may end, and the cost of each.

    None is further than a short line from the next.
    """
    phrase_ends = _phrase_ends(text, language)
    latest = 0
    for place in range(1, len(text)):
        before, after = text[max(place - 40, 0) : place], text[place : place + 40]
        if before[-1] == " ":
            continue
        at_space = after[0] == " "
        if at_space:
            cost = _between_words(before.rpartition(" ")[2], after[1:].partition(" ")[0], language)
        else:
            cost = _between_letters(before, after[0], place in phrase_ends)
        # A bad break is only a last resort, for a word that no line can hold.
        overdue = place - latest >= (10 if cost == _ANYWHERE else 14)
        if at_space or cost < _ANYWHERE or overdue:
            latest = place
            yield place, cost


def _phrase_ends(text: str, language: Language) -> set[int]:
    if language.spaced:
        return set()
    phrases = _phrase_finder(language.phrase_model).parse(text)
    return set(accumulate(map(len, phrases)))


def _between_letters(before: str, letter: str, ends_phrase: bool) -> int:
    if letter in _NEVER_FIRST or before[-1] in _NEVER_LAST:
        return _FORBIDDEN
    if unicodedata.category(letter)[0] in "MC":  # a combining mark or a control
        return _FORBIDDEN
    if is_unspaced(before[-1] + letter):
        return _after_punctuation(before, _AT_WORD if ends_phrase else _IN_A_PHRASE)
    return _AFTER_HYPHEN if before[-1] in "-/" else _ANYWHERE


def _between_words(before: str, after: str, language: Language) -> int:
    # French sets its punctuation off with spaces.
    closes = all(letter in _NEVER_FIRST + "»" for letter in after)
    if closes or before in ("«", *_NEVER_LAST):
        return _FORBIDDEN
    if before.lower() in language.abbreviations.split() or before.rstrip(".").isdecimal():
        return _IN_A_PHRASE
    conjunctions = language.conjunctions.split()
    if after in conjunctions:
        return _after_punctuation(before, _AT_CLAUSE)
    # In most languages the shortest words are articles and prepositions, which belong to what
    # follows.
    is_small = before in conjunctions or (len(before) <= 3 and before.isalpha())
    return _after_punctuation(before, _AFTER_SMALL_WORD if is_small else _AT_WORD)


def _after_punctuation(before: str, otherwise: int) -> int:
    if _STOP.search(before):
        return _AT_STOP
    return _AT_PAUSE if _PAUSE.search(before) else otherwise


@cache
def _phrase_finder(model: str) -> budoux.Parser:
    parser: budoux.Parser = getattr(budoux, f"load_default_{model}_parser")()
    return parser
