"""Audio that spells out its words, with a recogniser and a voice detector that can read it.

Word n is a stretch of the constant (n + 1) / 2**20, and silence is zero.
"""

from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from taf_engine.protocols import SAMPLE_RATE, SpokenWord
from taf_engine.speech.sliding import SlidingWindow
from taf_engine.speech.utterance import Utterance
from taf_engine.text.languages import LANGUAGES

UNIT = 2.0**-20


def silence(seconds):
    return np.zeros(int(seconds * SAMPLE_RATE), np.float32)


def speech(numbers, word_s=0.3):
    return np.repeat(
        np.float32(UNIT) * (np.array(numbers, np.float32) + 1), int(word_s * SAMPLE_RATE)
    )


def words(numbers):
    return [f"w{number}" for number in numbers]


def detect(frames):
    return frames.any(axis=1).astype(np.float32)


class ScriptedRecogniser:
    """Hears each word perfectly, unless `spoil` changes the new ones."""

    def __init__(self, spoil=lambda heard: heard, language="en"):
        self.spoil = spoil
        self.language = language
        self.passes = self.identifications = 0
        self.longest_window_s = self.most_words = 0

    def hear(self, audio, forced=()):
        self.passes += 1
        self.longest_window_s = max(self.longest_window_s, len(audio) / SAMPLE_RATE)
        self.most_words = max(self.most_words, len(forced))
        ends = [*np.flatnonzero(audio[1:] != audio[:-1]), len(audio) - 1]
        heard = [
            SpokenWord(f"w{round(audio[end] / UNIT) - 1}", (end + 1.5) / SAMPLE_RATE, 0.8)
            for end in ends
            if audio[end]
        ]
        return self.spoil(heard[len(forced) :])

    def window(self, supervise):
        return Utterance(self.hear, supervise)

    def expect(self, terms):
        self.terms = terms

    def identify(self, audio):
        self.identifications += 1
        return self.language, 0.99


class SlidingRecogniser(ScriptedRecogniser):
    """Gives all the words of each window, with their starts."""

    def window(self, supervise):
        def hear(audio, _):
            return self._with_starts(self.hear(audio))

        return SlidingWindow(hear, LANGUAGES[self.language], supervise)

    def _with_starts(self, heard):
        return [replace(word, start_s=word.end_s - 0.3) for word in heard]


@dataclass
class ScriptedSound:
    pieces: object
    live: bool = False
    level: float = 0

    def blocks(self, emit, controls):
        yield from takewhile(lambda _: not controls.stop.is_set(), self.pieces)
