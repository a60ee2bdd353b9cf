"""A sound device as an input. It may be unplugged, plugged in again or exchanged in mid-run."""

import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Protocol

import numpy as np
import soxr

from taf_engine.errors import TafError, first_line
from taf_engine.events import Emit, Notice, SilenceNotice
from taf_engine.live.controls import Controls
from taf_engine.protocols import SAMPLE_RATE, Floats
from taf_engine.speech.downmix import Downmix

RETRY_S = 0.5
GAP_S = 1.0
"""A longer time with no audio counts as silence, so that the open sentence gets finished."""
MUTE_S = 5.0


class Device(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def rate(self) -> float: ...

    def record(self) -> Generator[Floats]:
        """Blocks of [samples, channels] for as long as the device works, then a `TafError`."""


class Capture:
    live = True

    def __init__(self, find: Callable[[str], Device], name: str = "") -> None:
        """`find` looks a device up afresh. A missing one is refused now, before any model loads."""
        find(name)
        self.level = 0.0
        self._find = find
        self._name = name
        self._arrivals: queue.SimpleQueue[Floats | Notice | TafError] = queue.SimpleQueue()
        self._has_worked = False

    def switch(self, name: str) -> None:
        """Go on with another device. Any thread may call this."""
        self._name = name

    def blocks(self, emit: Emit, controls: Controls) -> Generator[Floats]:
        stop = controls.stop
        while not stop.is_set():
            name = self._name
            closed = threading.Event()
            # A driver can hang, so its thread must keep neither the run nor the process waiting.
            read = partial(self._read, name, closed, controls.paused)
            reader = threading.Thread(target=read, name="taf-capture", daemon=True)
            reader.start()
            arrived = time.monotonic()
            try:
                while not stop.wait(0.02) and name == self._name:
                    now = time.monotonic()
                    block = self._waiting(emit)
                    if not len(block) and now - arrived > GAP_S:
                        block = np.zeros(int(GAP_S * SAMPLE_RATE), np.float32)
                    if len(block):
                        yield block
                        arrived = now
            finally:
                closed.set()
                reader.join(1)
        yield self._waiting(emit)

    def _waiting(self, emit: Emit) -> Floats:
        blocks = [np.zeros(0, np.float32)]
        for _ in range(self._arrivals.qsize()):
            arrival = self._arrivals.get()
            match arrival:
                case TafError():
                    raise arrival
                case Notice():
                    emit(arrival)
                case _:
                    blocks.append(arrival)
        return np.concatenate(blocks)

    def _read(self, name: str, closed: threading.Event, paused: threading.Event) -> None:
        """A pause mutes the sound here, as it arrives, however far behind the recogniser is."""
        lost = False
        began_in_pause = paused.is_set()
        while not closed.is_set():
            try:
                device = self._find(name)
                mixer = Mixer(device.rate, self._arrivals.put)
                with closing(device.record()) as blocks:
                    for block in blocks:
                        if closed.is_set():
                            break
                        if lost:
                            self._arrivals.put(Notice(f"Listening to {device.name} again."))
                        lost = False
                        self._has_worked = True
                        mono = mixer(block)
                        self._arrivals.put(np.zeros_like(mono) if began_in_pause else mono)
                        began_in_pause = paused.is_set()
                        self.level = float(np.abs(mono).max(initial=0))
            except Exception as cause:  # whatever a driver does, this thread must not end unnoticed
                error = _as_error(cause)
                self.level = 0.0
                if not self._has_worked:
                    self._arrivals.put(error)
                    return
                if not lost:
                    self._arrivals.put(Notice(f"{error} Captions go on as soon as it is back."))
                lost = True
                closed.wait(RETRY_S)


def _as_error(cause: Exception) -> TafError:
    if isinstance(cause, TafError):
        return cause
    return TafError(f"The input failed: {first_line(cause)}.")


class Mixer:
    """Turns a device's audio, at its own rate and channel count, into 16 kHz mono."""

    def __init__(self, rate: float, notify: Callable[[Notice], None]) -> None:
        self._resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        self._notify = notify
        self._rate = rate
        self._downmix: Downmix | None = None
        self._zeros_allowed: float = MUTE_S * rate

    def __call__(self, audio: Floats) -> Floats:
        # A denied permission gives zeros from the start, and no error. No real room does.
        self._zeros_allowed = np.inf if audio.any() else self._zeros_allowed - len(audio)
        if self._zeros_allowed < 0:
            self._zeros_allowed = np.inf
            advice = "Check that it is not muted, and may be used."
            self._notify(SilenceNotice(f"The input gives pure silence. {advice}"))
        self._downmix = self._downmix or Downmix(self._rate, channels=audio.shape[1])
        mono = np.ascontiguousarray(self._downmix(audio))
        return np.asarray(self._resampler.resample_chunk(mono), np.float32)
