"""`--events`: every event of a run, as JSON Lines."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.outputs.full_disk import GrowingFile
from app.outputs.output import Plan
from taf_engine.errors import TafError
from taf_engine.events import Emit, Event, Notice, Progress
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.event_lines import json_line


class EventLog:
    """An older log stays whole until the run has begun."""

    def __init__(self, notify: Emit) -> None:
        self._notify = notify
        self._file: GrowingFile | None = None
        self._has_begun = False
        self._unwritten = ""

    @contextmanager
    def opened(self, plan: Plan, talk: Talk) -> Iterator[None]:
        """A full disk gives only a notice until the run ends, and then an error."""
        if not plan.events:
            yield
            return
        is_new = not plan.events.exists(follow_symlinks=False)
        file = self._file = GrowingFile(plan.events, self._notify)
        self._has_begun = False
        self._unwritten = ""
        try:
            yield
        finally:
            self._file = None
            file.close()
            if is_new and not self._has_begun:
                file.delete()
        if file.failure:
            raise TafError(f"{file.failure} It lacks the end of the run.")

    def take(self, t: float, event: Event) -> None:
        if not self._file:
            return
        self._unwritten += json_line(t, event)
        if not self._has_begun and not isinstance(event, Notice | Progress):
            self._has_begun = True
            self._file.empty()
        if self._has_begun:
            self._file.add(self._unwritten)
            self._unwritten = ""
