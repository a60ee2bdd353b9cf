"""Loading a run's models: at its start, and beside it when its options change."""

import queue
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

from taf_engine.errors import Cancelled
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


class Loading:
    def __init__(
        self, options: Options, speech: bool, loader: Loader, stop: threading.Event
    ) -> None:
        self.changes: deque[Change] = deque()
        """Those that are not yet in force, oldest first."""
        self._speech = speech
        self._loader = loader
        self._stop = stop
        self._closed = False
        self._background = ThreadPoolExecutor(1, "taf-loader")
        self._reports: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._glossary_options = options
        self._glossary_report = ""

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

        file = self._read_glossary(options)
        models = self._loader.load(replace(options, glossary=""), report, self._speech)
        counts = file.report(options) if file else ""
        if counts and counts != self._glossary_report:
            emit(Notice(counts))
        self._glossary_report = counts
        return replace(models, glossary=file.glossary) if file else models

    def _read_glossary(self, options: Options) -> GlossaryFile | None:
        # A glossary with no header keeps the languages that it was first read for.
        first = self._glossary_options
        if options.glossary != first.glossary or first.source == AUTO:
            self._glossary_options = options
        if options.source == AUTO or not options.glossary:
            return None
        return read_glossary_file(self._glossary_options)

    def for_engine(self, options: Options) -> Options:
        """Until the language is known, the engine has nothing to translate."""
        if options.source == AUTO and self._speech:
            return replace(options, source=options.targets[0], target=options.targets[0])
        return options
