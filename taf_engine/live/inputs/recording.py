"""A recording as sound, at its own pace or as fast as it can be heard."""

import threading
from collections.abc import Generator
from pathlib import Path

import numpy as np

from taf_engine.events import Emit, Notice
from taf_engine.live.playhead import Playhead
from taf_engine.protocols import SAMPLE_RATE, Floats
from taf_engine.speech.recording import decode, duration_s

BLOCK_S, LIVE_BLOCK_S = 1.0, 0.05


class Recording:
    def __init__(
        self, path: Path, realtime: bool = False, playhead: Playhead | None = None
    ) -> None:
        """With `realtime`, the sound arrives as the `playhead` passes it, as from a microphone."""
        self.level = 0.0
        self.duration_s = duration_s(path)
        self._realtime = realtime
        self._playhead = playhead or Playhead()
        self._path = path
        next(decode(path, 0.05), None)  # a bad file is refused before any model loads

    @property
    def live(self) -> bool:
        return self._realtime and self._playhead.moving

    def blocks(self, emit: Emit, stop: threading.Event) -> Generator[Floats]:
        due_s = 0.0
        waiting: list[Floats] = []
        for block in decode(self._path, LIVE_BLOCK_S if self._realtime else BLOCK_S):
            due_s += len(block) / SAMPLE_RATE
            if not self._wait_for(due_s, stop):
                break
            self.level = float(np.abs(block).max())
            waiting.append(block)
            more_is_due = self._realtime and self._playhead.now() >= due_s + LIVE_BLOCK_S
            is_enough = not self.live and len(waiting) * LIVE_BLOCK_S >= BLOCK_S
            if is_enough or not more_is_due:
                yield np.concatenate(waiting)
                waiting.clear()
        else:
            self._check_length(due_s, emit)
        if waiting:
            yield np.concatenate(waiting)

    def idle(self, seconds: float) -> None:
        self.level = 0.0
        self._playhead.hold()

    def _wait_for(self, due_s: float, stop: threading.Event) -> bool:
        """False if the run was stopped first."""
        return self._playhead.wait_for(due_s, stop) if self._realtime else not stop.is_set()

    def _check_length(self, heard_s: float, emit: Emit) -> None:
        """Only a notice: a file's length may be a guess, and its picture may outlast its sound."""
        if heard_s < 0.9 * self.duration_s - 1:
            lengths = f"it has sound for {heard_s:.0f} s of {self.duration_s:.0f}"
            emit(Notice(f"{self._path} may be cut short: {lengths}."))
