"""The journal of each run that keeps one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from app.folders import journal_folder
from app.outputs.output import Plan
from taf_engine.events import Emit, Event, Notice, Ready, Withdrawn
from taf_engine.live.journalling import Journal
from taf_engine.transcripts.journal import purge, read_journal
from taf_engine.transcripts.journal.past_runs import past_runs
from taf_engine.transcripts.talk import Record, Talk


def recover(path: Path, notify: Emit) -> Iterator[Record]:
    """A journal's events. One in the user's folder first loses any withdrawn text that it has.

    A crash leaves such text, as did earlier releases. A copy elsewhere is never changed.
    """
    for run in past_runs(journal_folder()):
        if run.path.resolve() == path.resolve():
            purge(run.path, notify)
    return read_journal(path, notify)


class Journals:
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

    def wait(self) -> None:
        """Until every withdrawal has reached the disk."""
        for _, journal in self._runs:
            if journal:
                journal.wait()

    def _holding(self, sentence: int) -> Journal | None:
        """A sentence may be withdrawn long after its run."""
        for first, journal in reversed(self._runs):
            if first <= sentence:
                return journal
        return None
