"""Breaking a sentence into cues of one or two lines, at the ends of phrases."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate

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
# What each choice costs.
_AT_PAUSE, _AT_CLAUSE, _AT_WORD, _AFTER_SMALL_WORD, _IN_A_PHRASE, _ANYWHERE = 1, 3, 6, 10, 20, 100
_CUE, _LOPSIDED, _SCRAP, _EACH_SECOND_OVER = 6, 6, 12, 30

type Span = tuple[int, int]


def columns(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def line_width(language: Language) -> int:
    """A right-to-left line spends two characters on saying so."""
    return COLUMNS - 2 * language.right_to_left if language.spaced else UNSPACED_COLUMNS


def break_up(
    text: str, language: Language, seconds: Callable[[int, int], float]
) -> Iterator[tuple[Span, list[str]]]:
    """Each cue's place in the text, and its lines. `seconds` tells how long a part of the text took to say."""
    width = line_width(language)
    edges = [0, *accumulate(map(columns, text))]
    costs = {0: 0, **dict(_breaks(text, language)), len(text): 0}
    places = list(costs)

    def length(start: int, end: int) -> int:
        return edges[end] - edges[start] - (text[start] == " ")

    def cue(first: int, last: int) -> tuple[float, tuple[int, ...]]:
        """The cost of the best cue between two breaks, and where its lines end."""
        start, end = places[first], places[last]
        whole = length(start, end)
        cost = _CUE + 2 * costs[end] + _SCRAP * (whole < width / 3)
        cost_s = _EACH_SECOND_OVER * min(max(seconds(start, end) - LONGEST_S, 0), 2)
        if whole <= width:
            return cost + cost_s, (end,)
        splits = (
            (cost + cost_s + costs[middle] + _LOPSIDED * abs(upper - lower) / width, (middle, end))
            for middle in places[first + 1 : last]
            if (upper := length(start, middle)) <= width and (lower := length(middle, end)) <= width
        )
        return min(splits, default=(math.inf, ()))

    # For each break: the least cost of the text before it, the break before its last cue, and that cue's line ends.
    best: list[tuple[float, int, tuple[int, ...]]] = [(0, 0, ())]
    for last in range(1, len(places)):
        best.append((math.inf, 0, ()))
        for first in reversed(range(last)):
            if length(places[first], places[last]) > 2 * width + 1:
                break
            cost, ends = cue(first, last)
            best[last] = min(best[last], (best[first][0] + cost, first, ends))
    chosen, last = [], len(places) - 1
    while last:
        _, last, ends = best[last]
        lines = [
            text[start:end].strip() for start, end in zip((places[last], *ends), ends, strict=False)
        ]
        chosen.append(((places[last], ends[-1]), lines))
    return reversed(chosen)


def _breaks(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """The places at which a line may end, and the cost of each. None is further than a short line from the next."""
    phrases = (
        set()
        if language.spaced
        else set(accumulate(map(len, _phrase_finder(language.phrase_model).parse(text))))
    )
    latest = 0
    for place in range(1, len(text)):
        before, after = text[max(place - 40, 0) : place], text[place : place + 40]
        if before[-1] == " ":
            continue
        if after[0] == " ":
            cost = _between_words(before.rpartition(" ")[2], after[1:].partition(" ")[0], language)
        elif (
            after[0] in _NEVER_FIRST
            or before[-1] in _NEVER_LAST
            or unicodedata.category(after[0])[0] in "MC"
        ):
            cost = 10 * _ANYWHERE
        elif is_unspaced(before[-1] + after[0]):
            cost = _after_punctuation(before, _AT_WORD if place in phrases else _IN_A_PHRASE)
        else:
            cost = _AFTER_SMALL_WORD * 2 if before[-1] in "-/" else _ANYWHERE
        # A bad break is only a last resort, for a word that no line can hold.
        if (
            cost < _ANYWHERE
            or after[0] == " "
            or place - latest >= (10 if cost == _ANYWHERE else 14)
        ):
            latest = place
            yield place, cost


def _between_words(before: str, after: str, language: Language) -> int:
    if all(letter in _NEVER_FIRST + "»" for letter in after) or before in (
        "«",
        *_NEVER_LAST,
    ):  # as French has it
        return 10 * _ANYWHERE
    if before.lower() in language.abbreviations.split() or before.rstrip(".").isdecimal():
        return _IN_A_PHRASE
    conjunctions = language.conjunctions.split()
    # In most languages the shortest words are articles and prepositions, which belong to what follows.
    leans_on = before in conjunctions or (len(before) <= 3 and before.isalpha())
    return _after_punctuation(
        before, _AT_CLAUSE if after in conjunctions else _AFTER_SMALL_WORD if leans_on else _AT_WORD
    )


def _after_punctuation(before: str, otherwise: int) -> int:
    return 0 if _STOP.search(before) else _AT_PAUSE if _PAUSE.search(before) else otherwise


@cache
def _phrase_finder(model: str) -> budoux.Parser:
    parser: budoux.Parser = getattr(budoux, f"load_default_{model}_parser")()
    return parser
