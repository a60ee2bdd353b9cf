"""A window of speech for a recogniser that can be forced to open with given words, as Whisper can.

A word is stable once the recogniser's attention has moved well past it. A doubtful one must also
stand in two passes (local agreement). Stable words are forced in later passes, and leave the window
with their sound when it grows long. They are no prompt after that, or they would be written again.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from taf_engine.errors import Supervise
from taf_engine.protocols import SAMPLE_RATE, Floats, SpokenWord
from taf_engine.text import loops

type Hear = Callable[[Floats, Sequence[str]], list[SpokenWord]]
"""Gives the rest of the words in a window that opens with those given."""

HOLD_S, DOUBT_S = 0.25, 0.6
"""The audio that must follow a certain word, and how much more the least probable one needs."""
SURE = 0.6
"""A word this probable needs no second pass."""
OVERDUE_S = 1.5
"""After this much audio a word is stable, whatever the passes say."""
SHORTEST_WORD_S, MOST_REPEATS = 0.12, 6
STUCK_S = 2.0
"""If this much sound gives no word, the forced words are taken for the cause, and dropped.

Whisper does not write a phrase again that it has just written, even if it was said again.
"""
TRIM_S = 11.0
"""A longer window gives up its stable words."""
FULL_S, KEPT_S = 16.0, 3.0
"""A window this long keeps only this much, even if it gave no words."""


class Utterance:
    """A `SpeechWindow`."""

    def __init__(self, hear: Hear, supervise: Supervise) -> None:
        self.tail: list[str] = []
        self.wordless_s = 0.0
        self._hear_after = hear
        self._supervise = supervise
        self._audio: list[Floats] = []
        self._samples = 0
        self._stable: list[SpokenWord] = []
        self._earlier: deque[str] = deque(maxlen=(MOST_REPEATS + 1) * loops.LONGEST_PHRASE)
        """The words that have left the window since the last pause. A loop may outlast a window."""

    @property
    def seconds(self) -> float:
        return self._samples / SAMPLE_RATE

    @property
    def full(self) -> bool:
        return self.seconds >= FULL_S

    def add(self, audio: Floats) -> None:
        self._audio.append(audio)
        self._samples += len(audio)

    def recognise(self) -> list[SpokenWord]:
        words = self._hear()
        settled = self._settle(words, self._stable_count(words))
        if not self.tail and self._drop_if_stuck():
            settled += self.recognise()
        return settled

    def conclude(self, silence_s: float) -> list[SpokenWord]:
        """Every word becomes stable, but for those that the recogniser made up in the silence."""
        heard = self._hear()
        if not heard and loops.repeats_at_end(self._texts_with([])) >= MOST_REPEATS:
            self._cut(len(self._stable), self.seconds)  # it gives nothing but the loop
        starts_s = [self._stable_end_s, *(word.end_s for word in heard)]
        words = []
        for word, start_s in zip(heard, starts_s, strict=False):
            starts_in_silence = start_s >= self.seconds - silence_s - 0.05
            outlasts_it = silence_s > HOLD_S and word.end_s > self.seconds - 0.05
            if not (starts_in_silence or (outlasts_it and word.probability < SURE)):
                words.append(word)
        return self._settle(words, len(words))

    def clear(self) -> list[SpokenWord]:
        self._cut(len(self._stable), self.seconds)
        self._earlier.clear()
        return []

    @property
    def _stable_end_s(self) -> float:
        return self._stable[-1].end_s if self._stable else 0.0

    def _hear(self) -> list[SpokenWord]:
        """The words after the stable ones, with any loop cut out."""
        heard = self._pass()
        if not heard and self._drop_if_stuck():
            heard = self._pass()
        words: list[SpokenWord] = []
        for word in heard:
            words.append(word)
            window = [*self._stable, *words]
            texts = self._texts_with(words)
            length = loops.loop_length(texts)
            if length:
                # A speaker's repeat takes time. In a loop, attention stands still.
                began_s = window[-length - 1].end_s if length < len(window) else 0
                spoken = word.end_s - began_s >= length * SHORTEST_WORD_S
                if not spoken or loops.repeats_at_end(texts) > MOST_REPEATS:
                    del words[-length:]
        looping = loops.beyond_repeats(self._texts_with(words), MOST_REPEATS)
        return words[: max(len(words) - looping, 0)]

    def _texts_with(self, words: Sequence[SpokenWord]) -> list[str]:
        return [*self._earlier, *_texts(self._stable), *_texts(words)]

    def _drop_if_stuck(self) -> bool:
        stuck = bool(self._stable) and self.seconds - self._stable_end_s >= STUCK_S
        if stuck:
            self._cut(len(self._stable), self._stable_end_s)
        return stuck

    def _pass(self) -> list[SpokenWord]:
        audio = np.concatenate(self._audio)
        with self._supervise("Speech recognition"):
            return self._hear_after(audio, _texts(self._stable))
        return []  # it failed, and the audio stays in the window for the next pass

    def _stable_count(self, words: Sequence[SpokenWord]) -> int:
        for index, word in enumerate(words):
            after_s = self.seconds - word.end_s
            agreed = index < len(self.tail) and loops.plain(self.tail[index]) == loops.plain(
                word.text
            )
            held = after_s >= HOLD_S + DOUBT_S * (1 - word.probability)
            last = index == len(words) - 1  # whose punctuation is a guess
            if after_s < OVERDUE_S and (
                last or not held or not (agreed or word.probability >= SURE)
            ):
                return index
        return len(words)

    def _settle(self, words: Sequence[SpokenWord], count: int) -> list[SpokenWord]:
        settled = [replace(word, end_s=min(word.end_s - self.seconds, 0)) for word in words[:count]]
        self._stable += words[:count]
        self.tail = _texts(words[count:])
        if self.seconds >= FULL_S and self.seconds - self._stable_end_s > TRIM_S:
            self.wordless_s += self.seconds - KEPT_S - self._stable_end_s
            self._cut(len(self._stable), self.seconds - KEPT_S)
        elif self.seconds >= TRIM_S and self._stable:
            self._trim()
        return settled

    def _trim(self) -> None:
        words = list(enumerate(self._stable, start=1))
        recent = [count for count, word in words if self.seconds - word.end_s < TRIM_S - 1]
        # Punctuation marks a breath, where a cut is least likely to split a word.
        breaths = [count for count in recent if not self._stable[count - 1].text[-1].isalnum()]
        all_but_three = max(len(words) - 3, min(recent, default=len(words)))
        count = breaths[-1] if breaths else all_but_three
        self._cut(count, self._stable[count - 1].end_s)

    def _cut(self, count: int, cut_s: float) -> None:
        self._earlier += _texts(self._stable[:count])
        self._stable = [word.moved(-cut_s) for word in self._stable[count:]]
        kept = np.concatenate([np.zeros(0, np.float32), *self._audio])[round(cut_s * SAMPLE_RATE) :]
        self._audio, self._samples = [kept], len(kept)


def _texts(words: Sequence[SpokenWord]) -> list[str]:
    return [word.text for word in words]
