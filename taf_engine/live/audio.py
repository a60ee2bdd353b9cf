"""Sound as an input. A recording and a microphone take the same path."""

import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np

from taf_engine.events import Emit, Tail
from taf_engine.live.session import Run
from taf_engine.protocols import SAMPLE_RATE, Floats
from taf_engine.speech import recording
from taf_engine.speech.gate import VoiceGate
from taf_engine.speech.listener import Listener, Speech


class Sound(Protocol):
    level: float
    """The peak of the latest audio, from 0 to 1. Any thread may read it."""

    def blocks(self, emit: Emit, stop: threading.Event) -> Iterator[Floats]:
        """16 kHz mono. Each block holds all the audio that has come since the last."""


@dataclass(frozen=True)
class AudioInput:
    speech: ClassVar[bool] = True
    sound: Sound

    def play(self, run: Run) -> None:
        assert run.models.recogniser
        listener = Listener(run.models.recogniser, VoiceGate())
        tail = ""

        def pass_on(speech: Speech) -> None:
            nonlocal tail
            if speech.tail != tail:
                run.emit(Tail(tail := speech.tail))
            run.engine.read(speech.words, speech.tail, last=speech.paused)

        try:
            for block in self.sound.blocks(run.emit, run.stop):
                for speech in listener.feed(block):
                    pass_on(speech)
        finally:
            pass_on(listener.flush())


class Recording:
    def __init__(self, path: Path, realtime: bool = False) -> None:
        """With `realtime`, the sound arrives on the wall clock, as from a microphone."""
        self.level = 0.0
        self._path = path
        self._realtime = realtime
        next(recording.decode(path, 0.05), None)  # a bad file is refused before any model loads

    def blocks(self, emit: Emit, stop: threading.Event) -> Iterator[Floats]:
        due = time.monotonic()
        waiting: list[Floats] = []
        for block in recording.decode(self._path, 0.05 if self._realtime else 1.0):
            due += len(block) / SAMPLE_RATE
            if stop.wait(max(due - time.monotonic(), 0) if self._realtime else 0):
                break
            self.level = float(np.abs(block).max())
            waiting.append(block)
            if not self._realtime or time.monotonic() < due + 0.05:
                yield np.concatenate(waiting)
                waiting.clear()
        if waiting:
            yield np.concatenate(waiting)
