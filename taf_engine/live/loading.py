"""Loading a run's models: at its start, and beside it when its options change."""

import queue
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from taf_engine.errors import Cancelled, TafError
from taf_engine.events import Emit, Event, Notice, Progress
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text.languages import AUTO
from taf_engine.transcripts.read.glossary_file import GlossaryFile, read_glossary_file


@dataclass(frozen=True)
class Change:
    options: Options
    models: Future[Models]


@dataclass(frozen=True)
class _Terms:
    file: GlossaryFile
    first_read_for: Options
    """A glossary with no header keeps those languages."""


class Loading:
    def __init__(self, speech: bool, loader: Loader, stop: threading.Event) -> None:
        self.changes: deque[Change] = deque()
        """Those that are not yet in force, oldest first."""
        self._speech = speech
        self._loader = loader
        self._stop = stop
        self._closed = False
        self._background = ThreadPoolExecutor(1, "taf-loader")
        self._reports: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._terms: _Terms | None = None
        self._counts = ""

    def close(self) -> None:
        self._closed = True
        self._background.shutdown(cancel_futures=True)

    def begin_change(self, options: Options) -> None:
        models = self._background.submit(self.load, options, self._reports.put)
        self.changes.append(Change(options, models))

    def finished_change(self, emit: Emit) -> Change | None:
        """The oldest change, if it has loaded or failed. What the loads said is emitted first."""
        finished = bool(self.changes) and self.changes[0].models.done()
        for _ in range(self._reports.qsize()):
            emit(self._reports.get())
        return self.changes.popleft() if finished else None

    def load_for_waiting_speech(self, options: Options, emit: Emit) -> Models:
        """In place of any changes. Even after Stop, that speech is worth a load, but no install."""
        self.changes.clear()
        return self._background.submit(self.load, options, emit, patient=True).result()

    def load(self, options: Options, emit: Emit, patient: bool = False) -> Models:
        def report(event: Event) -> None:
            installing = isinstance(event, Progress) and event.fraction is not None
            stopped = self._stop.is_set() and (installing or not patient)
            if stopped or self._closed:
                raise Cancelled
            emit(event)

        has_terms = options.glossary and options.source != AUTO
        terms = self._read_terms(options, emit) if has_terms else None
        models = self._loader.load(replace(options, glossary=""), report, self._speech)
        self._terms = terms  # only now, since a change that fails must leave no trace
        self._say_if_new(terms.file.report(options) if terms else "", emit)
        return replace(models, glossary=terms.file.glossary) if terms else models

    def for_engine(self, options: Options) -> Options:
        """Until the language is known, the engine has nothing to translate."""
        if options.source == AUTO and self._speech:
            return replace(options, source=options.targets[0], target=options.targets[0])
        return options

    def _read_terms(self, options: Options, emit: Emit) -> _Terms:
        """A file that was spoilt while it is in use must not stand in the way of other changes."""
        terms = self._terms
        if not terms or terms.first_read_for.glossary != options.glossary:
            return _Terms(read_glossary_file(options), options)
        try:
            return replace(terms, file=read_glossary_file(terms.first_read_for))
        except TafError as error:
            emit(Notice(f"{error} The old terms stay."))
            return terms

    def _say_if_new(self, counts: str, emit: Emit) -> None:
        if counts and counts != self._counts:
            emit(Notice(counts))
        self._counts = counts
