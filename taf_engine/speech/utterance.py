"""A bounded window of speech, recognised again as it grows.

A word is stable once the recogniser's attention has moved well past it. A doubtful one must also
stand in two passes (local agreement). Stable words are forced in later passes, and leave the window
when it grows long.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from taf_engine.errors import Supervise
from taf_engine.protocols import SAMPLE_RATE, Floats, Recogniser, SpokenWord
from taf_engine.text import loops

HOLD_S, DOUBT_S = 0.25, 0.6
"""The audio that must follow a certain word, and how much more must follow the least probable one."""
SURE = 0.6
"""A word this probable needs no second pass."""
OVERDUE_S = 1.5
"""After this much audio a word is stable, whatever the passes say."""
SHORTEST_WORD_S, MOST_REPEATS = 0.12, 6
STUCK_S = 4.0
"""If this much voice gives no word, the earlier words are taken for the cause, and dropped as context."""
TRIM_S = 11.0
"""A longer window gives up its stable words."""
FULL_S, KEPT_S = 16.0, 3.0
"""A window this long keeps only this much, even if it gave no words."""


class Utterance:
    def __init__(self, recogniser: Recogniser, supervise: Supervise) -> None:
        self.tail: list[str] = []
        self.wordless_s = 0.0
        """How much sound has been given up with no words for it."""
        self._recogniser = recogniser
        self._supervise = supervise
        self._audio: list[Floats] = []
        self._samples = 0
        self._stable: list[SpokenWord] = []
        self._earlier: deque[str] = deque(maxlen=80)

    @property
    def seconds(self) -> float:
        return self._samples / SAMPLE_RATE

    def add(self, audio: Floats) -> None:
        self._audio.append(audio)
        self._samples += len(audio)

    def recognise(self) -> list[SpokenWord]:
        """Run one pass, and return the words that it made stable. Their times count back from the newest audio."""
        words = self._hear()
        return self._settle(words, self._stable_count(words))

    def conclude(self, silence_s: float) -> list[SpokenWord]:
        """The speech stopped `silence_s` ago. Run one pass, and make all its words stable."""
        words = self._hear()
        # Whisper likes to run on into silence: a made-up word starts there, or is doubtful and outlasts it.
        starts = [self._stable_end_s, *(word.end_s for word in words)]
        words = [
            word
            for word, start in zip(words, starts, strict=False)
            if start < self.seconds - silence_s - 0.05
            and not (
                silence_s > HOLD_S and word.end_s > self.seconds - 0.05 and word.probability < SURE
            )
        ]
        return self._settle(words, len(words))

    def clear(self) -> None:
        """Begin an empty window. The words so far remain as context."""
        self._cut(len(self._stable), self.seconds)

    @property
    def _stable_end_s(self) -> float:
        return self._stable[-1].end_s if self._stable else 0.0

    def _hear(self) -> list[SpokenWord]:
        """The words after the stable ones, with any loop cut out."""
        heard = self._pass()
        if (
            not heard
            and self.seconds - self._stable_end_s >= STUCK_S
            and (self._stable or self._earlier)
        ):
            self._cut(len(self._stable), self._stable_end_s)
            self._earlier.clear()
            heard = self._pass()
        words: list[SpokenWord] = []
        for word in heard:
            words.append(word)
            window = [*self._stable, *words]
            if length := loops.loop_length(_texts(window)):
                # A speaker's repeat takes time, as in a sound check. In a loop, attention stands still.
                spoken = word.end_s - window[-length - 1].end_s >= length * SHORTEST_WORD_S
                if not spoken or loops.repeats_at_end(_texts(window)) > MOST_REPEATS:
                    del words[-length:]
        return words

    def _pass(self) -> list[SpokenWord]:
        audio = np.concatenate(self._audio)
        with self._supervise("Speech recognition"):
            return self._recogniser.hear(audio, list(self._earlier), _texts(self._stable))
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
        recent = [
            count
            for count, word in enumerate(self._stable, 1)
            if self.seconds - word.end_s < TRIM_S - 1
        ]
        # Punctuation marks a breath, where a cut is least likely to split a word.
        breaths = [count for count in recent if not self._stable[count - 1].text[-1].isalnum()]
        count = (
            breaths[-1]
            if breaths
            else max(len(self._stable) - 3, min(recent, default=len(self._stable)))
        )
        self._cut(count, self._stable[count - 1].end_s)

    def _cut(self, count: int, cut_s: float) -> None:
        self._earlier += _texts(self._stable[:count])
        self._stable = [SpokenWord(word.text, word.end_s - cut_s) for word in self._stable[count:]]
        kept = np.concatenate([np.zeros(0, np.float32), *self._audio])[round(cut_s * SAMPLE_RATE) :]
        self._audio, self._samples = [kept], len(kept)


def _texts(words: Sequence[SpokenWord]) -> list[str]:
    return [word.text for word in words]
