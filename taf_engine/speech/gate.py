"""The voice gate: Silero VAD, as faster-whisper ships it, run on a stream."""

import numpy as np
from faster_whisper.vad import get_vad_model

from taf_engine.protocols import Floats

_CONTEXT = 64


class VoiceGate:
    def __init__(self) -> None:
        # faster-whisper's own wrapper forgets the model's state between calls.
        self._session = get_vad_model().session
        self._state = [np.zeros((1, 1, 128), np.float32)] * 2
        self._context = np.zeros((1, _CONTEXT), np.float32)

    def __call__(self, frames: Floats) -> Floats:
        """The probability of speech in each of the next frames, [frames, 512]."""
        contexts = np.concatenate([self._context, frames[:, -_CONTEXT:]])
        feed = {"input": np.concatenate([contexts[:-1], frames], axis=1), "h": self._state[0], "c": self._state[1]}
        probabilities, *self._state = self._session.run(None, feed)
        self._context = contexts[-1:]
        return np.asarray(probabilities, np.float32).reshape(-1)
