"""Cutting a stream of audio into utterances, and deciding when to recognise them."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from taf_engine.protocols import SAMPLE_RATE, Floats, Recogniser
from taf_engine.speech.utterance import FULL_S, Utterance

FRAME = 512
FRAME_S = FRAME / SAMPLE_RATE

OPENS, CLOSES = 0.5, 0.3
"""The probabilities of speech at which the gate changes."""
LEAD_S = 0.4
"""Audio kept from before the gate opened, which holds the first word's onset."""
SHORTEST_S = 0.2
"""Less voice than this is a click or a cough."""
STEP_S = 0.5
"""New audio that is worth another pass."""
BREAK_S = 0.6
"""Silence after which every word is stable."""
PAUSE_S = 1.6
"""Silence that ends a sentence, whatever its punctuation."""


@dataclass(frozen=True)
class Speech:
    words: str = ""
    """New words that will not change."""
    tail: str = ""
    """The guess at what follows them, which may."""
    paused: bool = False


class Listener:
    def __init__(self, recogniser: Recogniser, gate: Callable[[Floats], Floats]) -> None:
        self._gate = gate
        self._utterance = Utterance(recogniser)
        self._leftover: Floats = np.zeros(0, np.float32)
        self._lead: deque[Floats] = deque(maxlen=round(LEAD_S / FRAME_S))
        self._voice_s = self._silence_s = self._unheard_s = 0.0
        self._paused = True

    def feed(self, audio: Floats) -> Iterator[Speech]:
        """Take any amount of 16 kHz audio. However much has piled up, it costs as few passes as it can."""
        audio = np.concatenate([self._leftover, audio])
        whole = len(audio) // FRAME * FRAME
        frames, self._leftover = audio[:whole].reshape(-1, FRAME), audio[whole:]
        for frame, probability in zip(frames, self._gate(frames) if whole else [], strict=True):
            yield from self._take(frame, float(probability))
        if self._unheard_s >= STEP_S and self._voice_s >= SHORTEST_S:
            yield self._recognise()

    def flush(self) -> Speech:
        """The audio has ended: everything that is left becomes stable."""
        return Speech(self._close().words, paused=True)

    def _take(self, frame: Floats, probability: float) -> Iterator[Speech]:
        voiced = probability >= (CLOSES if self._voice_s else OPENS)
        self._silence_s = 0 if voiced else self._silence_s + FRAME_S
        self._voice_s += FRAME_S * voiced
        self._lead.append(frame)
        if not self._voice_s:
            if self._silence_s >= PAUSE_S and not self._paused:
                self._paused = True
                yield Speech(paused=True)
            return
        self._paused = False
        self._unheard_s += FRAME_S
        while self._lead:
            self._utterance.add(self._lead.popleft())
        if self._silence_s >= BREAK_S:
            yield self._close()
        elif self._utterance.seconds >= FULL_S:
            yield self._recognise()

    def _recognise(self) -> Speech:
        self._unheard_s = 0
        words = self._utterance.recognise()
        return Speech(" ".join(words), " ".join(self._utterance.tail))

    def _close(self) -> Speech:
        words = self._utterance.close(recognise=self._voice_s >= SHORTEST_S)
        self._voice_s = self._unheard_s = 0
        return Speech(" ".join(words))
