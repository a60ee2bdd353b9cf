"""A bounded window of speech, recognised again as it grows.

A word is stable once two passes agree on it (local agreement: Liu et al., 2020), or at once if the
recogniser is sure of it and its attention has moved well past it. Stable words are forced in later
passes, and leave the window when it grows long.
"""

from collections import deque
from collections.abc import Sequence

import numpy as np

from taf_engine import loops
from taf_engine.errors import Supervise
from taf_engine.protocols import SAMPLE_RATE, Floats, Recogniser, SpokenWord

HOLD_S, DOUBT_S = 0.4, 1.0
"""The audio that must follow a certain word, and how much more must follow the least probable one."""
SURE = 0.9
"""A word this probable needs no second pass."""
OVERDUE_S = 2.2
"""After this much audio a word is stable, whatever the passes say."""
KEEP = True
TRIM_S = 6.5
"""A longer window gives up its stable words."""
FULL_S = 12.0
"""A window this long gives up all but its last `KEPT_S`, whether passes agree or not."""
KEPT_S = 2.0


class Utterance:
    def __init__(self, recogniser: Recogniser, supervise: Supervise) -> None:
        self.tail: list[str] = []
        self._recogniser = recogniser
        self._supervise = supervise
        self._audio: list[Floats] = []
        self._samples = 0
        self._stable: list[SpokenWord] = []
        self._earlier: deque[str] = deque(maxlen=32)

    @property
    def seconds(self) -> float:
        return self._samples / SAMPLE_RATE

    def add(self, audio: Floats) -> None:
        self._audio.append(audio)
        self._samples += len(audio)

    def recognise(self) -> list[str]:
        """Run one pass, and return the words that it made stable."""
        words = self._hear()
        count = self._stable_count(words)
        self._stable += words[:count]
        self.tail = _texts(words[count:])
        if self.seconds >= TRIM_S:
            self._trim()
        return _texts(words[:count])

    def close(self, recognise: bool, silence_s: float) -> list[str]:
        """The speech stopped `silence_s` ago. Return the rest of its words, and begin afresh."""
        words = self._hear() if recognise else []
        starts = [word.end_s for word in (*(self._stable[-1:] or [SpokenWord("", 0)]), *words)]
        # Whisper likes to run on into silence.
        latest_s = self.seconds - silence_s - 0.05
        texts = [word.text for word, start in zip(words, starts, strict=False) if start < latest_s]
        if KEEP:
            self._stable += words[: len(texts)]
            self.tail = []
            if self.seconds >= TRIM_S:
                self._trim()
            return texts
        self._earlier += [*_texts(self._stable), *texts]
        self._audio, self._samples, self._stable, self.tail = [], 0, [], []
        return texts

    def _hear(self) -> list[SpokenWord]:
        """The words after the stable ones, with any loop cut out."""
        forced = _texts(self._stable)
        heard: list[SpokenWord] = []
        with self._supervise("Speech recognition"):  # the audio stays in the window for the next pass
            heard = self._recogniser.hear(np.concatenate(self._audio), list(self._earlier), forced)
        self._stable[: len(heard)] = heard[: len(forced)]
        words: list[SpokenWord] = []
        for word in heard[len(forced) :]:
            words.append(word)
            if length := loops.loop_length([*self._earlier, *forced, *_texts(words)]):
                del words[-length:]
        return words

    def _stable_count(self, words: Sequence[SpokenWord]) -> int:
        for index, word in enumerate(words):
            after_s = self.seconds - word.end_s
            if after_s >= (KEPT_S / 2 if self.seconds >= FULL_S else OVERDUE_S):
                continue
            agreed = index < len(self.tail) and loops.plain(self.tail[index]) == loops.plain(word.text)
            held = after_s >= HOLD_S + DOUBT_S * (1 - word.probability)
            # The last word's punctuation is a guess.
            if index == len(words) - 1 or not held or not (agreed or word.probability >= SURE):
                return index
        return len(words)

    def _trim(self) -> None:
        # Punctuation marks a breath, where a cut is least likely to split a word.
        breaths = [
            index
            for index, word in enumerate(self._stable, start=1)
            if not word.text[-1].isalnum() and self.seconds - word.end_s < TRIM_S - 1
        ]
        count = breaths[-1] if breaths else max(len(self._stable) - 3, 0)
        cut_s = self._stable[count - 1].end_s if count else 0
        if self.seconds >= FULL_S and self.seconds - cut_s > FULL_S - KEPT_S:
            count, cut_s = len(self._stable), self.seconds - KEPT_S
        self._earlier += _texts(self._stable[:count])
        self._stable = [SpokenWord(word.text, word.end_s - cut_s) for word in self._stable[count:]]
        kept = np.concatenate(self._audio)[int(cut_s * SAMPLE_RATE) :]
        self._audio, self._samples = [kept], len(kept)


def _texts(words: Sequence[SpokenWord]) -> list[str]:
    return [word.text for word in words]
