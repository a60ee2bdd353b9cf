"""A recording as sound, at its own pace or as fast as it can be heard."""

import threading
from collections.abc import Generator
from functools import partial
from pathlib import Path

import numpy as np

from taf_engine.events import Emit, Notice
from taf_engine.live.controls import Controls
from taf_engine.live.playhead import Playhead
from taf_engine.protocols import SAMPLE_RATE, Floats
from taf_engine.speech.recording import decode, duration_s, tracks_of
from taf_engine.speech.tracks import choose_track
from taf_engine.text.languages import AUTO
from taf_engine.transcripts.timing import clock

BLOCK_S, LIVE_BLOCK_S = 1.0, 0.05
NEW_DAMAGE_S = 10.0
"""Damage gets a notice of its own only this long after the last one."""


class Recording:
    def __init__(
        self,
        path: Path,
        realtime: bool = False,
        playhead: Playhead | None = None,
        source: str = AUTO,
        track: int | None = None,
    ) -> None:
        """With `realtime`, the sound arrives as the `playhead` passes it, as from a microphone.

        With no `track`, the `source` language chooses among several.
        """
        self.path = path
        self.level = 0.0
        self.duration_s = duration_s(path)
        self._realtime = realtime
        self._playhead = playhead or Playhead()
        self._tracks = tracks_of(path)
        self._track = choose_track(self._tracks, source, track)
        self._next_damage_s = 0.0
        next(decode(path, 0.05, self._track.number), None)  # refused before any model loads

    @property
    def live(self) -> bool:
        return self._realtime and self._playhead.moving

    def blocks(self, emit: Emit, controls: Controls) -> Generator[Floats]:
        if len(self._tracks) > 1:
            tracks = f"the sound tracks {', '.join(map(str, self._tracks))}"
            emit(Notice(f"{self.path} has {tracks}. Track {self._track} is captioned."))
        due_s = 0.0
        waiting: list[Floats] = []
        block_s = LIVE_BLOCK_S if self._realtime else BLOCK_S
        for block in decode(self.path, block_s, self._track.number, partial(self._damaged, emit)):
            due_s += len(block) / SAMPLE_RATE
            if not self._wait_for(due_s, controls.stop):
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

    def hold(self) -> None:
        """Let a moment of a pause go by."""
        self.level = 0.0
        self._playhead.hold()

    def _wait_for(self, due_s: float, stop: threading.Event) -> bool:
        """False if the run was stopped first."""
        return self._playhead.wait_for(due_s, stop) if self._realtime else not stop.is_set()

    def _damaged(self, emit: Emit, at_s: float) -> None:
        if at_s >= self._next_damage_s:
            self._next_damage_s = at_s + NEW_DAMAGE_S
            where = clock(at_s, decimals=1, hour_digits=1)
            emit(Notice(f"{self.path} is damaged at {where}. What cannot be read is skipped."))

    def _check_length(self, heard_s: float, emit: Emit) -> None:
        """Only a notice: a file's length may be a guess, and its picture may outlast its sound."""
        if heard_s < 0.9 * self.duration_s - 1:
            lengths = f"it has sound for {heard_s:.0f} s of {self.duration_s:.0f}"
            emit(Notice(f"{self.path} may be cut short: {lengths}."))
