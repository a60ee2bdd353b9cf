"""Keeping up with the speaker by doing less for each word."""

import time
from collections import deque
from collections.abc import Callable

from taf_engine import policies
from taf_engine.engine import Engine
from taf_engine.events import Emit, Lag

BEHIND_S, EASY_S = 1.8, 1.2
"""The lags above which work is shed, and below which it is taken up again."""
SHED_EVERY_S, RECOVER_AFTER_S = 2.0, 5.0
REPORT_EVERY_S = 1.0
SHED = {None: "", 2: "fewer futures", 0: "no futures"}
"""The most futures at each level, and what a `Lag` event calls it."""


class Governor:
    """Inputs take all waiting words in one step. Beyond that, this uses two futures, then none."""

    def __init__(
        self, engine: Engine, emit: Emit, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._level = 0
        self._engine = engine
        self._emit = emit
        self._clock = clock
        self._recent: deque[float] = deque([0.0], maxlen=2)
        self._worst = 0.0
        self._changed_at = self._strained_at = self._reported_at = clock()

    def note(self, lag_s: float) -> None:
        """Take the time that the oldest input of a step waited for its result."""
        now = self._clock()
        self._recent.append(lag_s)
        self._worst = max(self._worst, lag_s)
        levels = self._levels()
        level = self._next_level(now, last=len(levels) - 1)
        changed = level != self._level
        if changed:
            self._level = level
            self._changed_at = now
            self._engine.most_futures = levels[level]
        if changed or now - self._reported_at >= REPORT_EVERY_S:
            self._emit(Lag(round(self._worst, 2), SHED[levels[level]]))
            self._worst = 0.0
            self._reported_at = now

    def _levels(self) -> list[int | None]:
        """The most futures at each level of shedding."""
        options = self._engine.options
        if not policies.uses_futures(options):
            return [None]
        return [count for count in SHED if count is None or count < options.futures]

    def _next_level(self, now: float, last: int) -> int:
        level = min(self._level, last)
        # One slow step, such as the end of a long sentence, is no reason to change.
        lasting = min(self._recent)
        if lasting > EASY_S:
            self._strained_at = now
        if lasting > BEHIND_S and now - self._changed_at >= SHED_EVERY_S:
            return min(level + 1, last)
        if now - max(self._strained_at, self._changed_at) >= RECOVER_AFTER_S:
            return max(level - 1, 0)
        return level
