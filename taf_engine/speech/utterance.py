"""A bounded window of speech, recognised again as it grows.

A word is stable once two passes agree on it (local agreement: Liu et al., 2020). Stable words are
forced in later passes, and leave the window when it grows long.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from taf_engine import loops
from taf_engine.protocols import SAMPLE_RATE, Floats, Hearing, Recogniser

TRIM_S = 6.0
"""A longer window gives up its stable words."""
FULL_S = 12.0
"""A window this long gives up all but its last `KEPT_S`, whether passes agree or not."""
KEPT_S = 2.0
REPEATS = 3
"""A speaker may say "no, no, no". More than that is a loop."""


class Utterance:
    def __init__(self, recogniser: Recogniser) -> None:
        self.tail: list[str] = []
        self._recogniser = recogniser
        self._audio: list[Floats] = []
        self._samples = 0
        self._stable: list[str] = []
        self._earlier: deque[str] = deque(maxlen=32)

    @property
    def seconds(self) -> float:
        return self._samples / SAMPLE_RATE

    def add(self, audio: Floats) -> None:
        self._audio.append(audio)
        self._samples += len(audio)

    def recognise(self) -> list[str]:
        """Run one pass, and return the words that it made stable."""
        hearing, words = self._hear()
        # The last word may be cut short, and its punctuation is a guess.
        count = _agreed(self.tail, words[:-1])
        ends = hearing.ends_s() if self.seconds >= TRIM_S else []
        if self.seconds >= FULL_S:
            new_ends = ends[len(self._stable) :][: len(words)]
            count = max(count, sum(end <= self.seconds - KEPT_S / 2 for end in new_ends))
        self._stable += words[:count]
        self.tail = words[count:]
        if self.seconds >= TRIM_S:
            self._trim(ends)
        return words[:count]

    def close(self, recognise: bool) -> list[str]:
        """The speech has stopped. Return the rest of its words, and begin afresh."""
        words = self._hear()[1] if recognise else []
        self._earlier += [*self._stable, *words]
        self._audio, self._samples, self._stable, self.tail = [], 0, [], []
        return words

    def _hear(self) -> tuple[Hearing, list[str]]:
        hearing = self._recogniser.hear(np.concatenate(self._audio), list(self._earlier), self._stable)
        return hearing, loops.before_loop(hearing.words, REPEATS, self._stable)

    def _trim(self, ends: Sequence[float]) -> None:
        # Punctuation marks a breath, where a cut is least likely to split a word.
        breaths = [index for index, word in enumerate(self._stable, start=1) if not word[-1].isalnum()]
        count = breaths[-1] if breaths and self.seconds - ends[breaths[-1] - 1] < TRIM_S - 1 else len(self._stable) - 3
        cut_s = ends[count - 1] if count > 0 else 0
        if self.seconds - cut_s > FULL_S - KEPT_S and self.seconds >= FULL_S:
            count, cut_s = len(self._stable), self.seconds - KEPT_S
        if count > 0:
            self._earlier += self._stable[:count]
            del self._stable[:count]
        kept = np.concatenate(self._audio)[int(cut_s * SAMPLE_RATE) :]
        self._audio, self._samples = [kept], len(kept)


def _agreed(before: Sequence[str], now: Sequence[str]) -> int:
    same = (loops.plain(old) == loops.plain(new) for old, new in zip(before, now, strict=False))
    return next((index for index, equal in enumerate(same) if not equal), min(len(before), len(now)))
