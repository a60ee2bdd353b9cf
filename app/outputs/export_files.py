"""`-o`: subtitles and texts, which are made from the talk when its run ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from app.outputs.full_disk import Writes
from app.outputs.output import Plan
from taf_engine.events import Emit, Event
from taf_engine.transcripts.exports import exporting
from taf_engine.transcripts.talk import Talk


class ExportFiles:
    """Until the run ends, each file's draft gets the sentences, so that a crash loses none."""

    is_record: ClassVar[bool] = False

    def __init__(self, notify: Emit) -> None:
        self._notify = notify
        self._drafts: list[tuple[Writes, Emit]] = []

    @contextmanager
    def opened(self, plan: Plan, talk: Talk) -> Iterator[None]:
        files = plan.exports
        writes = [Writes(path, self._notify) for path in files]
        with exporting(talk, files) as drafts:
            self._drafts = list(zip(writes, drafts, strict=True))
            try:
                yield
            finally:
                self._drafts = []

    def take(self, t: float, event: Event) -> None:
        for writes, draft in self._drafts:
            writes.attempt(draft, event)
