"""The clock on which a file plays."""

import threading
import time
from collections.abc import Callable

POLL_S = 0.02


class Playhead:
    """A place in the input, which moves with the wall clock.

    The input follows it, and any thread may steer it.
    """

    def __init__(self) -> None:
        self.reached_s = 0.0
        """How far the input has been let through."""
        self.awaited_s: float | None = None
        """What the input is waiting for, if it has caught up."""
        self.seeking = True
        """After a jump, the clock stands until the input has got there, so that is not late."""
        self.playing = True
        self.speed = 1.0
        self._lock = threading.RLock()
        self._at_s, self._since = 0.0, time.monotonic()

    @property
    def moving(self) -> bool:
        return self.playing and not self.seeking

    def now(self) -> float:
        with self._lock:
            if not self.moving:
                return self._at_s
            return self._at_s + (time.monotonic() - self._since) * self.speed

    def steer(
        self, playing: bool | None = None, speed: float | None = None, seeking: bool | None = None
    ) -> None:
        with self._lock:
            self._at_s, self._since = self.now(), time.monotonic()
            self.playing = self.playing if playing is None else playing
            self.speed = speed or self.speed
            self.seeking = self.seeking if seeking is None else seeking

    def seek(self, to_s: float) -> None:
        with self._lock:
            self._at_s, self.seeking = to_s, True

    def hold(self) -> None:
        """Stand still until the input next waits."""
        self.steer(seeking=True)

    def late_s(self, due_s: float) -> float:
        """How long ago, on the wall clock, this place went by. Zero while the clock stands."""
        return (self.now() - due_s) / self.speed if self.moving else 0.0

    def wait_for(
        self, due_s: float, stop: threading.Event, attend: Callable[[], None] = lambda: None
    ) -> bool:
        """Returns False if the run was stopped first."""
        while True:
            attend()
            if stop.is_set():
                return False
            with self._lock:
                ahead_s = due_s - self.now()
                if ahead_s <= 0:
                    self.reached_s, self.awaited_s = due_s, None
                    return True
                self.awaited_s = due_s
                self.steer(seeking=False)
            stop.wait(min(ahead_s / self.speed, POLL_S) if self.playing else POLL_S)
