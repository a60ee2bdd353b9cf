"""`--events`: every event of a run, as JSON Lines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import ClassVar

from app.outputs.full_disk import Writes
from app.outputs.output import Plan
from taf_engine.errors import TafError
from taf_engine.events import Emit, Event
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.event_lines import json_line


class EventLog:
    is_record: ClassVar[bool] = True

    def __init__(self, notify: Emit) -> None:
        self._notify = notify
        self._write: Callable[[str], None] | None = None

    @contextmanager
    def opened(self, plan: Plan, talk: Talk) -> Iterator[None]:
        """A full disk gives only a notice until the run ends, and then an error."""
        if not plan.events:
            yield
            return
        try:
            file = plan.events.open("w", encoding="utf-8")
        except OSError as error:
            raise TafError(f"Cannot write {plan.events}: {error.strerror}.") from error
        writes = Writes(plan.events, self._notify)
        self._write = partial(writes.attempt, partial(print, end="", file=file, flush=True))
        try:
            yield
        finally:
            self._write = None
            with suppress(OSError):  # which a write has met already
                file.close()
        if writes.failure:
            raise TafError(f"{writes.failure} It lacks the end of the run.")

    def take(self, t: float, event: Event) -> None:
        if self._write:
            self._write(json_line(t, event))
