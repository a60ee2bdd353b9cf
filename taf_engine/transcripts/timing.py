"""Cues, and when each of their words was spoken."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from taf_engine.events import TimedWord
from taf_engine.text.sentences import has_ending
from taf_engine.text.words import words_of

WORDS_PER_MINUTE = 150
RATES = (30, 1000)
"""The pace of untimed text, and the limits within which it may be set."""
WORD_S = 60 / WORDS_PER_MINUTE
"""What a word is taken to last where a cue has no end."""
LONGEST_WORD_S = 1.0
"""A stamp tells only when words start. Any more time before the next is a pause."""
HOUR_S = 3600
MAX_S = 1000 * HOUR_S
"""No input runs this long, so a later time is a mistake."""


@dataclass(frozen=True, slots=True)
class Cue:
    start_s: float
    end_s: float
    text: str
    speaker: str = ""
    marks: Sequence[tuple[int, float]] = ()
    """Known times inside it, each with the size of the text after it.

    They count from the end because names and repeats come off the front.
    """

    @property
    def ends_a_sentence(self) -> bool:
        return has_ending(self.text.rstrip()[-8:])


def size(text: str) -> int:
    """A length that does not depend on how the text is spaced."""
    return len(re.sub(r"\s", "", text))


def clock(seconds: float, decimals: int = 3, hour_digits: int = 2) -> str:
    """A time as 00:01:02.500."""
    whole, part = divmod(round(seconds * 10**decimals), 10**decimals)
    fraction = f".{part:0{decimals}}" if decimals else ""
    return f"{whole // 3600:0{hour_digits}}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"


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
        before, after = self._places[index - 1 : index + 1]
        earlier, later = self._times[index - 1 : index + 1]
        return earlier + (later - earlier) * (place - before) / (after - before)


def timed_words(cues: Sequence[Cue]) -> Iterator[list[TimedWord]]:
    """Each cue's words.

    Their times never go back, and are guessed to end before the next cue begins.
    """
    reached_s = 0.0
    for cue, following in zip_longest(cues, cues[1:]):
        start_s = max(cue.start_s, reached_s)
        end_s = max(cue.end_s, start_s)
        if following and not cue.marks and start_s < following.start_s < cue.end_s:
            end_s = following.start_s
        timed = _spread(cue, start_s, end_s)
        if timed:
            reached_s = timed[-1].end
        yield timed


def _spread(cue: Cue, start_s: float, end_s: float) -> list[TimedWord]:
    """The cue's words between these times, each with a share that fits its length."""
    words = words_of(cue.text)
    total = sum(map(len, words))
    known: list[tuple[float, float]] = [(0, start_s)]
    for rest, time_s in cue.marks:
        if rest <= total and start_s <= time_s <= end_s:
            known.append((total - rest, time_s))
    scale = Scale([*known, (total, end_s)])
    timed = []
    place = 0
    for word in words:
        from_s, to_s = scale.start_s(place), scale.end_s(place + len(word))
        timed.append(TimedWord(word, round(from_s, 3), round(to_s, 3)))
        place += len(word)
    return timed
