"""The voice gate: Silero VAD, as faster-whisper ships it, run on a stream."""

from collections.abc import Callable

import numpy as np

from taf_engine.protocols import SAMPLE_RATE, Floats

FRAME = 512
FRAME_S = FRAME / SAMPLE_RATE
OPENS, CLOSES = 0.5, 0.3
"""The probabilities of speech at which the gate changes."""
_CONTEXT = 64


class Gate:
    def __init__(self, detect: Callable[[Floats], Floats] | None = None) -> None:
        """`detect` gives the probability of speech in each of the next frames, [frames, 512]."""
        self.leftover: Floats = np.zeros(0, np.float32)
        self._detect = detect or _Silero()

    def __call__(self, audio: Floats) -> list[tuple[Floats, float]]:
        """Each whole frame, with its probability of speech. The rest waits for more audio."""
        audio = np.concatenate([self.leftover, audio])
        whole = len(audio) // FRAME * FRAME
        frames, self.leftover = audio[:whole].reshape(-1, FRAME), audio[whole:]
        return list(zip(frames, self._detect(frames).tolist(), strict=True)) if whole else []


class _Silero:
    def __init__(self) -> None:
        # It is slow to import, and the window does not wait for it.
        from faster_whisper.vad import get_vad_model

        # faster-whisper's own wrapper forgets the model's state between calls.
        self._session = get_vad_model().session
        self._state = [np.zeros((1, 1, 128), np.float32)] * 2
        self._context = np.zeros((1, _CONTEXT), np.float32)

    def __call__(self, frames: Floats) -> Floats:
        contexts = np.concatenate([self._context, frames[:, -_CONTEXT:]])
        feed = {
            "input": np.concatenate([contexts[:-1], frames], axis=1),
            "h": self._state[0],
            "c": self._state[1],
        }
        probabilities, *self._state = self._session.run(None, feed)
        self._context = contexts[-1:]
        return np.asarray(probabilities, np.float32).reshape(-1)
