"""Sound as an input. A recording and a microphone take the same path."""

import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import ClassVar, Protocol

import numpy as np

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice, Tail
from taf_engine.languages import AUTO
from taf_engine.live.governor import Governor
from taf_engine.live.run import Run
from taf_engine.protocols import SAMPLE_RATE, Floats
from taf_engine.speech import recording
from taf_engine.speech.gate import Gate
from taf_engine.speech.identify import identify
from taf_engine.speech.listener import PAUSE_S, Listener, Speech

MAX_BACKLOG_S = 120
"""Live sound that has waited longer is skipped, with a notice."""


class Sound(Protocol):
    @property
    def live(self) -> bool:
        """Whether it comes on the wall clock, and so does not wait for the models."""

    @property
    def level(self) -> float:
        """The peak of the latest audio, from 0 to 1. Any thread may read it."""

    def blocks(self, emit: Emit, stop: threading.Event) -> Generator[Floats]:
        """16 kHz mono. Each block holds all the audio that has come since the last."""

    def idle(self, seconds: float) -> None:
        """Let a moment of a pause go by: a microphone's sound is thrown away, and a recording waits."""


@dataclass(frozen=True)
class AudioInput:
    speech: ClassVar[bool] = True
    sound: Sound

    def play(self, run: Run) -> None:
        assert run.models.recogniser
        with closing(self.sound.blocks(run.emit, run.stop)) as sound:
            blocks = self._attended(sound, run)
            if run.options.source != AUTO:
                self._listen(blocks, run)
            elif found := identify(blocks, run.models.recogniser, Gate()):
                run.settle_language(found[0])
                self._listen(chain([found[1]], blocks), run)

    def _attended(self, blocks: Iterable[Floats], run: Run) -> Iterator[Floats]:
        for block in blocks:
            yield block
            if run.paused.is_set():
                yield np.zeros(int((PAUSE_S + 0.5) * SAMPLE_RATE), np.float32)  # which finishes the sentence
            run.attend(self.sound.idle)

    def _listen(self, blocks: Iterable[Floats], run: Run) -> None:
        recogniser = run.models.recogniser
        assert recogniser
        listener = Listener(recogniser, Gate(), run.supervise)
        governor = Governor(run.engine, run.emit)
        tail = ""

        def pass_on(speech: Speech) -> None:
            nonlocal tail
            if speech.tail != tail:
                run.emit(Tail(tail := speech.tail))
            if speech.wordless_s:
                run.emit(Notice(f"No words could be made out in {speech.wordless_s:.0f} s of sound."))
            run.engine.read(speech.words, speech.tail, last=speech.paused)

        def hear(block: Floats) -> None:
            if (skipped_s := len(block) / SAMPLE_RATE - MAX_BACKLOG_S) > 0:
                run.emit(Notice(f"This computer is not keeping up, and skipped {skipped_s:.0f} s of sound."))
                block = block[-MAX_BACKLOG_S * SAMPLE_RATE :]
            # When the oldest sound that is still to be heard came in.
            waiting_since = time.monotonic() - len(block) / SAMPLE_RATE
            for speech in listener.feed(block):
                pass_on(speech)
                if self.sound.live and not run.paused.is_set():
                    governor.note(time.monotonic() - waiting_since - speech.from_s)
            if self.sound.live and listener.idle:
                governor.note(0)

        try:
            for block in blocks:
                if run.models.recogniser and run.models.recogniser is not recogniser:  # the language has changed
                    pass_on(listener.flush())
                    listener = Listener(recogniser := run.models.recogniser, Gate(), run.supervise)
                hear(block)
        except TafError:
            pass_on(listener.flush())  # a recording that breaks off still gets its last words
            raise
        pass_on(listener.flush())


class Recording:
    def __init__(self, path: Path, realtime: bool = False) -> None:
        """With `realtime`, the sound arrives on the wall clock, as from a microphone."""
        self.level = 0.0
        self.live = realtime
        self._path = path
        self._due = 0.0
        next(recording.decode(path, 0.05), None)  # a bad file is refused before any model loads

    def blocks(self, emit: Emit, stop: threading.Event) -> Generator[Floats]:
        self._due = time.monotonic()
        waiting: list[Floats] = []
        for block in recording.decode(self._path, 0.05 if self.live else 1.0):
            self._due += len(block) / SAMPLE_RATE
            if stop.wait(max(self._due - time.monotonic(), 0) if self.live else 0):
                break
            self.level = float(np.abs(block).max())
            waiting.append(block)
            if not self.live or time.monotonic() < self._due + 0.05:
                yield np.concatenate(waiting)
                waiting.clear()
        if waiting:
            yield np.concatenate(waiting)

    def idle(self, seconds: float) -> None:
        self.level = 0.0
        self._due += seconds
