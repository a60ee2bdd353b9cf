"""Carrying on when a model fails in the middle of a talk."""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from taf_engine.errors import TafError, first_line
from taf_engine.events import Emit, Notice

QUIET_S = 10.0
"""How long the same kind of failure goes without another notice."""


class Supervisor:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._noticed_at: dict[str, float] = {}

    @contextmanager
    def __call__(self, work: str) -> Iterator[None]:
        try:
            yield
        except OSError, TafError:
            raise  # a view's output has closed, which is no fault of a model
        except Exception as error:
            logging.getLogger(__name__).debug("%s failed", work, exc_info=True)
            if time.monotonic() - self._noticed_at.get(work, -math.inf) >= QUIET_S:
                self._noticed_at[work] = time.monotonic()
                self._emit(Notice(f"{work} failed, and the run goes on: {first_line(error)}"))
