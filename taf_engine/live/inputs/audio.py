"""Sound as an input. A recording and a microphone take the same path."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar, Protocol

import numpy as np

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice, Tail
from taf_engine.live.controls import Controls
from taf_engine.live.governor import Governor
from taf_engine.live.inputs.recording import Recording
from taf_engine.live.run import Run
from taf_engine.protocols import SAMPLE_RATE, Floats
from taf_engine.speech.gate import Gate
from taf_engine.speech.identify import Placed, identify
from taf_engine.speech.listener import PAUSE_S, Listener, Speech
from taf_engine.text.languages import AUTO
from taf_engine.text.words import joined

MAX_BACKLOG_S = 120
"""Live sound that has waited longer is skipped, with a notice."""


class Sound(Protocol):
    @property
    def live(self) -> bool:
        """Whether it comes on the wall clock, and so does not wait for the models."""

    @property
    def level(self) -> float:
        """The peak of the latest audio, from 0 to 1. Any thread may read it."""

    def blocks(self, emit: Emit, controls: Controls) -> Generator[Floats]:
        """16 kHz mono. Each block holds all the audio that has come since the last.

        In a pause a room gives silence, since its clock goes on.
        """


@dataclass(frozen=True)
class AudioInput:
    speech: ClassVar[bool] = True
    sound: Sound

    @property
    def duration_s(self) -> float:
        return self.sound.duration_s if isinstance(self.sound, Recording) else 0.0

    def play(self, run: Run) -> None:
        with closing(self.sound.blocks(run.emit, run.controls)) as sound:
            blocks = self._attended(sound, run)
            if run.options.source == AUTO:
                blocks = self._identified(blocks, run)
            has_words = self._listen(blocks, run)
        if isinstance(self.sound, Recording) and not has_words and not run.stop.is_set():
            run.emit(Notice(f"No words were heard in {self.sound.path}."))

    def _attended(self, blocks: Iterable[Floats], run: Run) -> Iterator[Placed]:
        reached_s = 0.0
        for block in blocks:
            yield block, reached_s
            reached_s += len(block) / SAMPLE_RATE
            run.serve()
            if isinstance(self.sound, Recording) and run.paused.is_set():
                silence = np.zeros(int((PAUSE_S + 0.5) * SAMPLE_RATE), np.float32)
                yield silence, reached_s  # which finishes the sentence
                run.attend(self.sound.hold)

    def _identified(self, blocks: Iterator[Placed], run: Run) -> Iterator[Placed]:
        """Find the language now. The speech that this took comes first in what is returned."""
        assert run.models.recogniser
        found = identify(blocks, run.models.recogniser, Gate())
        if not found:
            return blocks
        language, speech = found
        run.settle_language(language)
        return chain(speech, blocks)

    def _listen(self, blocks: Iterable[Placed], run: Run) -> bool:
        """Whether any word was heard."""
        hearing = _Hearing(self.sound, run)
        try:
            for block, start_s in blocks:
                hearing.hear(block, start_s)
        except TafError:
            hearing.flush()  # a recording that breaks off still gets its last words
            raise
        hearing.flush()
        return hearing.has_words


class _Hearing:
    """From blocks of sound to the engine, by way of the run's recogniser."""

    def __init__(self, sound: Sound, run: Run) -> None:
        self.has_words = False
        self._sound = sound
        self._run = run
        self._governor = Governor(run.engine, run.emit)
        self._tail: Sequence[str] = ()
        self._begin()

    def hear(self, block: Floats, start_s: float) -> None:
        run = self._run
        if run.models.recogniser is not self._recogniser:  # the language has changed
            self.flush()
            self._begin()
        skipped_s = len(block) / SAMPLE_RATE - MAX_BACKLOG_S
        if skipped_s > 0:
            skipping = f"skipped {skipped_s:.0f} s of sound"
            run.emit(Notice(f"This computer is not keeping up, and {skipping}."))
            block = block[-MAX_BACKLOG_S * SAMPLE_RATE :]
            start_s += skipped_s
        # When the oldest sound that is still to be heard came in.
        waiting_since = time.monotonic() - len(block) / SAMPLE_RATE
        for speech in self._listener.feed(block, start_s):
            self._pass_on(speech)
            if self._sound.live and not run.paused.is_set():
                self._governor.note(time.monotonic() - waiting_since - speech.from_s)
        if self._sound.live and self._listener.idle:
            self._governor.note(0)

    def flush(self) -> None:
        self._pass_on(self._listener.flush())

    def _begin(self) -> None:
        self._recogniser = self._run.models.recogniser
        assert self._recogniser
        self._listener = Listener(self._recogniser, Gate(), self._run.supervise)

    def _pass_on(self, speech: Speech) -> None:
        run = self._run
        if speech.tail != self._tail:
            self._tail = speech.tail
            run.emit(Tail(joined(speech.tail)))
        if speech.wordless_s:
            run.emit(Notice(f"No words could be made out in {speech.wordless_s:.0f} s of sound."))
        if speech.mark:
            run.engine.punctuate(speech.mark)
        self.has_words |= bool(speech.words)
        run.engine.read_timed(speech.words, speech.tail, last=speech.paused)
