"""The journal of each run that keeps one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import ClassVar

from app.folders import journal_folder
from app.outputs.output import Plan
from taf_engine.events import Emit, Event, Notice, Ready, Withdrawn
from taf_engine.live.journalling import Journal
from taf_engine.transcripts.talk import Talk


class Journals:
    is_record: ClassVar[bool] = True

    def __init__(self, notify: Emit) -> None:
        self.newest: Journal | None = None
        """That of the newest run, if it keeps one."""
        self._notify = notify
        self._unnamed = False
        self._runs: list[tuple[int, Journal | None]] = []
        """Each run's first sentence, and its journal."""

    @contextmanager
    def opened(self, plan: Plan, talk: Talk) -> Iterator[None]:
        journal = Journal(journal_folder(), self._notify) if plan.journal else None
        self.newest = journal
        self._unnamed = plan.names_journal
        self._runs.append((talk.first_sentence, journal))
        if journal:
            with closing(journal):
                yield
        else:
            yield

    def take(self, t: float, event: Event) -> None:
        journal = self._holding(event.sentence) if isinstance(event, Withdrawn) else self.newest
        if not journal:
            return
        if self._unnamed and isinstance(event, Ready):
            self._unnamed = False
            self._notify(Notice(f"Journal: {journal.path}"))
        journal.write(t, event)

    def stop(self) -> None:
        """End the newest journal, though its run may go on."""
        if self.newest:
            self.newest.close()
            self.newest = None

    def _holding(self, sentence: int) -> Journal | None:
        """A sentence may be withdrawn long after its run."""
        for first, journal in reversed(self._runs):
            if first <= sentence:
                return journal
        return None
