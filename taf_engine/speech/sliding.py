"""A window that slides over the speech, for a recogniser that hears all of it afresh each time.

Each pass gives the words of the last several seconds, and those after the stable ones are new.

The recogniser closes with a full stop wherever the sound ends, even in a hesitation. So the last
word of a pass comes bare, and its punctuation follows once the next words or a pause confirm it.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from taf_engine.errors import Supervise
from taf_engine.protocols import SAMPLE_RATE, Floats, SpokenWord
from taf_engine.speech import seam
from taf_engine.text import spoken_numbers
from taf_engine.text.languages import Language
from taf_engine.text.loops import plain
from taf_engine.text.words import closing_marks

type Hear = Callable[[Floats, float], list[SpokenWord]]
"""Takes a window, and the time in it at which the words that are not yet stable begin."""

LONGEST_S, SLIDE_S = 10.0, 3.2
"""A longer window gives up this much. In large steps, the decoder can reuse its work."""
CONTEXT_S = 2.0
"""The sound that is kept before the words that are not yet stable."""
FULL_S, KEPT_S = 16.0, 3.0
"""A window this long must be heard now. If it gives no words, it keeps only this much."""
AGREED_HOLD_S = 0.5
"""The sound that must follow a word on which two passes agree."""
SURE, SURE_HOLD_S = 0.9, 1.2
"""A word this probable needs no second pass, once this much sound has followed it."""
OVERDUE_S = 2.0
"""After this much sound a word is stable, whatever the passes say."""
LONGEST_NUMBER_S = 4.0
"""One pass writes "twenty two" and the next "22", so a number waits this long for its end."""
SKIPPED_S = 2.5
"""No pause in a window is this long, so a longer stretch with no words may have been skipped."""
QUIET, EDGE_S = 0.05, 0.15
"""Sound below this share of the peak counts as silence, but for so long beside louder sound."""


class SlidingWindow:
    """A `SpeechWindow`. Inside it, times run from the first sound that it was given."""

    def __init__(self, hear: Hear, language: Language, supervise: Supervise) -> None:
        self.wordless_s = 0.0
        self._hear = hear
        self._language = language
        self._supervise = supervise
        self._audio: list[Floats] = []
        self._start_s = self._end_s = 0.0
        self._stable: deque[SpokenWord] = deque(maxlen=seam.LETTERS)
        self._tail: list[SpokenWord] = []
        self._late_mark = ""
        """The punctuation that the latest pass gave the last stable word, if that has none."""

    @property
    def tail(self) -> list[str]:
        return [word.text for word in self._tail]

    @property
    def full(self) -> bool:
        return self._end_s - self._start_s >= FULL_S

    def add(self, audio: Floats) -> None:
        self._audio.append(audio)
        self._end_s += len(audio) / SAMPLE_RATE

    def recognise(self) -> list[SpokenWord]:
        words = self._new_words()
        stable = words[: self._stable_count(words)]
        return self._settle(words, len(stable) - self._open_number(stable))

    def conclude(self, silence_s: float) -> list[SpokenWord]:
        words = self._new_words()
        return self._settle(words, len(words))

    def clear(self) -> list[SpokenWord]:
        words = self._settle(self._tail, len(self._tail))
        words += self._confirm_mark()
        self._audio = []
        self._start_s = self._end_s
        self._stable.clear()
        return words

    @property
    def _stable_end_s(self) -> float:
        return max(self._stable[-1].end_s, self._start_s) if self._stable else self._start_s

    def _new_words(self) -> list[SpokenWord]:
        """Those after the stable ones."""
        self._slide()
        with self._supervise("Speech recognition"):
            heard = self._pass(self._start_s)
            old, new = seam.split_at_seam(heard, self._stable, self._language)
            self._note_mark(old)
            new = self._heard_again(new)
            return [*seam.skipped(self._tail, new), *new]
        return self._tail  # it failed, and the sound stays in the window for the next pass

    def _note_mark(self, heard_again: Sequence[SpokenWord]) -> None:
        if heard_again and not closing_marks(self._stable[-1].text):
            self._late_mark = closing_marks(heard_again[-1].text)

    def _confirm_mark(self) -> list[SpokenWord]:
        mark, self._late_mark = self._late_mark, ""
        if not mark:
            return []
        last = self._stable.pop()
        self._stable.append(replace(last, text=last.text + mark))
        return [SpokenWord(mark, last.end_s, start_s=last.end_s).moved(-self._end_s)]

    def _heard_again(self, words: list[SpokenWord]) -> list[SpokenWord]:
        """After a change of voice or of loudness, the recogniser may skip a whole sentence.

        It hears that sentence once the sound before it is gone.
        """
        stable_end_s = self._stable_end_s
        next_s = seam.middle_s(words[0]) if words else self._end_s
        if next_s - stable_end_s < SKIPPED_S or stable_end_s == self._start_s:
            return words
        again = self._pass(stable_end_s)
        if len(again) <= len(words):
            return words
        self._cut(stable_end_s)
        return again

    def _pass(self, from_s: float) -> list[SpokenWord]:
        """A short phrase between silences may give no words, until the silences are gone."""
        audio = self._audio_from(from_s)
        words = self._hear(audio, self._stable_end_s - from_s)
        if not words:
            start, end = _loud_part(audio)
            if end - start < len(audio):
                from_s += start / SAMPLE_RATE
                words = self._hear(audio[start:end], self._stable_end_s - from_s)
        return [word.moved(from_s) for word in words]

    def _slide(self) -> None:
        while self._end_s - self._start_s > LONGEST_S:
            if self._start_s + SLIDE_S + CONTEXT_S > self._stable_end_s:
                break
            self._cut(self._start_s + SLIDE_S)

    def _cut(self, at_s: float) -> None:
        self._audio = [self._audio_from(at_s)]
        self._start_s = at_s

    def _audio_from(self, from_s: float) -> Floats:
        return np.concatenate(self._audio)[round((from_s - self._start_s) * SAMPLE_RATE) :]

    def _open_number(self, words: Sequence[SpokenWord]) -> int:
        """How many of the last words must wait for the rest of their number."""
        count = spoken_numbers.may_go_on([word.text for word in words], self._language)
        return count if count and self._end_s - words[-count].end_s < LONGEST_NUMBER_S else 0

    def _stable_count(self, words: Sequence[SpokenWord]) -> int:
        earlier = [plain(word.text) for word in self._tail]
        for index, word in enumerate(words):
            after_s = self._end_s - word.end_s
            agreed = earlier[index : index + 1] == [plain(word.text)] and after_s >= AGREED_HOLD_S
            sure = word.probability >= SURE and after_s >= SURE_HOLD_S
            last = index == len(words) - 1  # whose ending and punctuation are made up
            if after_s < OVERDUE_S and (last or not (agreed or sure)):
                return index
        return len(words)

    def _settle(self, words: Sequence[SpokenWord], count: int) -> list[SpokenWord]:
        late = self._confirm_mark() if count or len(words) > 1 else []
        settled = list(words[:count])
        self._tail = list(words[count:])
        if settled and not self._tail:
            text = settled[-1].text
            self._late_mark = closing_marks(text)
            settled[-1] = replace(settled[-1], text=text.removesuffix(self._late_mark))
        self._stable += settled
        self._slide()
        if self.full:
            self.wordless_s += max(self._end_s - KEPT_S - self._stable_end_s, 0)
            self._cut(self._end_s - KEPT_S)
        return [*late, *(word.moved(-self._end_s) for word in settled)]


def _loud_part(audio: Floats) -> tuple[int, int]:
    """Its first sample, and the one after its last."""
    levels = np.abs(audio)
    loud = np.flatnonzero(levels >= QUIET * levels.max(initial=0))
    if not len(loud):
        return 0, 0
    edge = round(EDGE_S * SAMPLE_RATE)
    return max(int(loud[0]) - edge, 0), min(int(loud[-1]) + edge, len(audio))
