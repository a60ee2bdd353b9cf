"""The queue between a sound device's thread and the worker."""

import queue
import threading
import time
from collections.abc import Iterator

import numpy as np
import soxr

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice
from taf_engine.protocols import SAMPLE_RATE, Floats

STALL_S = 3.0
MUTE_S = 5.0


class Capture:
    """Takes a device's audio at its own rate and channel count, and gives 16 kHz mono."""

    def __init__(self, rate: float) -> None:
        self.level = 0.0
        self._resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        self._blocks: queue.SimpleQueue[Floats] = queue.SimpleQueue()
        self._loudness: Floats | float = 0.0

    def put(self, audio: Floats) -> None:
        """Take [samples, channels] from the device's thread."""
        # A plain mean would bury a voice on one channel of eight, so each counts by its recent loudness.
        self._loudness = 0.8 * self._loudness + np.abs(audio).mean(axis=0) + 1e-9
        mono = (audio * (self._loudness / np.sum(self._loudness))).sum(axis=1, dtype=np.float32)
        self.level = float(np.abs(mono).max())
        self._blocks.put(self._resampler.resample_chunk(mono))

    def blocks(self, emit: Emit, stop: threading.Event) -> Iterator[Floats]:
        started = arrived = time.monotonic()
        checked = False
        while True:
            stopping = stop.wait(0.02)
            if waiting := [self._blocks.get() for _ in range(self._blocks.qsize())]:
                block = np.concatenate(waiting)
                checked = checked or bool(block.any())
                if not checked and time.monotonic() - started > MUTE_S:
                    checked = True
                    emit(Notice("The microphone gives pure silence. Check that it is not muted, and may be used."))
                yield block
                arrived = time.monotonic()
            if stopping:
                return
            if time.monotonic() - arrived > STALL_S:
                raise TafError("The microphone has stopped giving sound.")
