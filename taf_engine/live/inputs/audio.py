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
from taf_engine.live.governor import Governor
from taf_engine.live.playhead import Playhead
from taf_engine.live.run import Run
from taf_engine.protocols import SAMPLE_RATE, Floats
from taf_engine.speech import recording
from taf_engine.speech.gate import Gate
from taf_engine.speech.identify import identify
from taf_engine.speech.listener import PAUSE_S, Listener, Speech
from taf_engine.text.languages import AUTO

MAX_BACKLOG_S = 120
"""Live sound that has waited longer is skipped, with a notice."""
BLOCK_S, LIVE_BLOCK_S = 1.0, 0.05

type Placed = tuple[Floats, float]
"""A block, and where in the input it starts."""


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

    @property
    def duration_s(self) -> float:
        return self.sound.duration_s if isinstance(self.sound, Recording) else 0.0

    def play(self, run: Run) -> None:
        with closing(self.sound.blocks(run.emit, run.stop)) as sound:
            blocks = self._attended(sound, run)
            self._listen(
                blocks if run.options.source != AUTO else self._identified(blocks, run), run
            )

    def _attended(self, blocks: Iterable[Floats], run: Run) -> Iterator[Placed]:
        reached_s = 0.0

        def idle(seconds: float) -> None:
            nonlocal reached_s
            reached_s += (
                0 if isinstance(self.sound, Recording) else seconds
            )  # a room's clock goes on
            self.sound.idle(seconds)

        for block in blocks:
            yield block, reached_s
            reached_s += len(block) / SAMPLE_RATE
            if run.paused.is_set():
                yield (
                    np.zeros(int((PAUSE_S + 0.5) * SAMPLE_RATE), np.float32),
                    reached_s,
                )  # which finishes the sentence
            run.attend(idle)

    def _identified(self, blocks: Iterator[Placed], run: Run) -> Iterator[Placed]:
        """Find the language now. The speech that this took comes first in what is returned."""
        reached_s = 0.0

        def sound() -> Iterator[Floats]:
            nonlocal reached_s
            for block, start_s in blocks:
                reached_s = start_s + len(block) / SAMPLE_RATE
                yield block

        assert run.models.recogniser
        if not (found := identify(sound(), run.models.recogniser, Gate())):
            return blocks
        run.settle_language(found[0])
        return chain([(found[1], reached_s - len(found[1]) / SAMPLE_RATE)], blocks)

    def _listen(self, blocks: Iterable[Placed], run: Run) -> None:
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
                run.emit(
                    Notice(f"No words could be made out in {speech.wordless_s:.0f} s of sound.")
                )
            run.read(speech.timed, speech.tail, last=speech.paused)

        def hear(block: Floats, start_s: float) -> None:
            if (skipped_s := len(block) / SAMPLE_RATE - MAX_BACKLOG_S) > 0:
                run.emit(
                    Notice(
                        f"This computer is not keeping up, and skipped {skipped_s:.0f} s of sound."
                    )
                )
                block, start_s = block[-MAX_BACKLOG_S * SAMPLE_RATE :], start_s + skipped_s
            # When the oldest sound that is still to be heard came in.
            waiting_since = time.monotonic() - len(block) / SAMPLE_RATE
            for speech in listener.feed(block, start_s):
                pass_on(speech)
                if self.sound.live and not run.paused.is_set():
                    governor.note(time.monotonic() - waiting_since - speech.from_s)
            if self.sound.live and listener.idle:
                governor.note(0)

        try:
            for block, start_s in blocks:
                if (
                    run.models.recogniser and run.models.recogniser is not recogniser
                ):  # the language has changed
                    pass_on(listener.flush())
                    listener = Listener(recogniser := run.models.recogniser, Gate(), run.supervise)
                hear(block, start_s)
        except TafError:
            pass_on(listener.flush())  # a recording that breaks off still gets its last words
            raise
        pass_on(listener.flush())


class Recording:
    def __init__(
        self, path: Path, realtime: bool = False, playhead: Playhead | None = None
    ) -> None:
        """With `realtime`, the sound arrives as the `playhead` passes it, as from a microphone."""
        self.level = 0.0
        self.duration_s = recording.duration_s(path)
        self._realtime = realtime
        self._playhead = playhead or Playhead()
        self._path = path
        next(recording.decode(path, 0.05), None)  # a bad file is refused before any model loads

    @property
    def live(self) -> bool:
        return self._realtime and self._playhead.moving

    def blocks(self, emit: Emit, stop: threading.Event) -> Generator[Floats]:
        due_s = 0.0
        waiting: list[Floats] = []
        for block in recording.decode(self._path, LIVE_BLOCK_S if self._realtime else BLOCK_S):
            due_s += len(block) / SAMPLE_RATE
            if not self._playhead.wait_for(due_s, stop) if self._realtime else stop.is_set():
                break
            self.level = float(np.abs(block).max())
            waiting.append(block)
            more_is_due = self._realtime and self._playhead.now() >= due_s + LIVE_BLOCK_S
            if not more_is_due or (not self.live and len(waiting) * LIVE_BLOCK_S >= BLOCK_S):
                yield np.concatenate(waiting)
                waiting.clear()
        else:
            # Only a notice, since a file's length may be a guess, and its picture may outlast its sound.
            if due_s < 0.9 * self.duration_s - 1:
                emit(
                    Notice(
                        f"{self._path} may be cut short: it has sound for {due_s:.0f} s of {self.duration_s:.0f}."
                    )
                )
        if waiting:
            yield np.concatenate(waiting)

    def idle(self, seconds: float) -> None:
        self.level = 0.0
        self._playhead.hold()
