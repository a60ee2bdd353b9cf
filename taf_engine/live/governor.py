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


class Governor:
    """Inputs already take all waiting words in one step. Beyond that, this uses two futures, then none."""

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
        options = self._engine.options
        levels = [
            None,
            *(
                count
                for count in (2, 0)
                if policies.uses_futures(options) and count < options.futures
            ),
        ]
        now, level = self._clock(), min(self._level, len(levels) - 1)
        self._recent.append(lag_s)
        self._worst = max(self._worst, lag_s)
        # One slow step, such as the end of a long sentence, is no reason to change.
        lasting = min(self._recent)
        if lasting > EASY_S:
            self._strained_at = now
        if lasting > BEHIND_S and now - self._changed_at >= SHED_EVERY_S:
            level = min(level + 1, len(levels) - 1)
        elif now - max(self._strained_at, self._changed_at) >= RECOVER_AFTER_S:
            level = max(level - 1, 0)
        if changed := level != self._level:
            self._level, self._changed_at = level, now
            self._engine.most_futures = levels[level]
        if changed or now - self._reported_at >= REPORT_EVERY_S:
            shed = "" if not level else "fewer futures" if levels[level] else "no futures"
            self._emit(Lag(round(self._worst, 2), shed))
            self._worst, self._reported_at = 0.0, now
