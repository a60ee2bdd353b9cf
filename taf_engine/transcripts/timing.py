"""Cues, and when each of their words was spoken."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from taf_engine.events import TimedWord
from taf_engine.text.words import words_of

WORDS_PER_MINUTE = 150
RATES = (30, 1000)
"""The pace of untimed text, and the limits within which it may be set."""
MAX_S = 1000 * 3600
"""No input runs this long, so a later time is a mistake."""


@dataclass(frozen=True, slots=True)
class Cue:
    start_s: float
    end_s: float
    text: str
    speaker: str = ""
    marks: Sequence[tuple[int, float]] = ()
    """Known times inside it, each with the size of the text after it. Names and repeats come off the front."""


def size(text: str) -> int:
    """A length that does not depend on how the text is spaced."""
    return len(re.sub(r"\s", "", text))


class Scale:
    """The time of any place in a text, between the places whose times are known."""

    def __init__(self, known: Iterable[tuple[float, float]]) -> None:
        """`known` holds places and their times, in order. A pause is two times at one place."""
        self._places: list[float] = []
        self._times: list[float] = []
        for place, time_s in known:
            self._places.append(place)
            self._times.append(max([time_s, *self._times[-1:]]))

    def start_s(self, place: float) -> float:
        """When the text after this place begins."""
        return self._between(bisect_right(self._places, place), place)

    def end_s(self, place: float) -> float:
        """When the text before this place has ended."""
        return self._between(bisect_left(self._places, place), place)

    def _between(self, index: int, place: float) -> float:
        if not 0 < index < len(self._places):
            return self._times[-1 if index else 0]
        (before, after), (earlier, later) = (
            self._places[index - 1 : index + 1],
            self._times[index - 1 : index + 1],
        )
        return earlier + (later - earlier) * (place - before) / (after - before)


def timed_words(cues: Sequence[Cue]) -> Iterator[list[TimedWord]]:
    """Each cue's words. Their times never go back, and are guessed to end before the next cue begins."""
    reached_s = 0.0
    for cue, following in pairwise([*cues, None]):
        assert cue
        start_s = max(cue.start_s, reached_s)
        overlaps = following and not cue.marks and start_s < following.start_s < cue.end_s
        end_s = following.start_s if following and overlaps else max(cue.end_s, start_s)
        words = words_of(cue.text)
        total = sum(map(len, words))
        inner = [
            (total - rest, time_s)
            for rest, time_s in cue.marks
            if rest <= total and start_s <= time_s <= end_s
        ]
        scale = Scale([(0, start_s), *inner, (total, end_s)])
        place, timed = 0, []
        for word in words:
            timed.append(
                TimedWord(
                    word, round(scale.start_s(place), 3), round(scale.end_s(place + len(word)), 3)
                )
            )
            place += len(word)
        reached_s = timed[-1].end if timed else reached_s
        yield timed
