"""What an input plays into, and how an operator steers it while it plays."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from taf_engine.engine import Engine
from taf_engine.errors import Cancelled, TafError, first_line
from taf_engine.events import Emit, Event, Heard, Notice, Ready, Spoken, TimedWord
from taf_engine.live.supervision import Supervisor
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text.languages import AUTO, language
from taf_engine.text.words import joined
from taf_engine.transcripts.read.glossary_file import read_glossary
from taf_engine.transcripts.timing import size

WATCH_S = 0.5


@dataclass(frozen=True)
class Controls:
    """Any thread may use these."""

    stop: threading.Event = field(default_factory=threading.Event)
    """What has been heard is still translated."""
    paused: threading.Event = field(default_factory=threading.Event)
    requests: queue.SimpleQueue[Options | int] = field(default_factory=queue.SimpleQueue)
    """Options to go on with, or the number of a sentence to withdraw."""


class Run:
    def __init__(
        self, options: Options, speech: bool, loader: Loader, controls: Controls, emit: Emit
    ) -> None:
        self.emit = emit
        self.stop, self.paused, self._requests = controls.stop, controls.paused, controls.requests
        self.supervise = Supervisor(emit)
        self._speech = speech
        self._loader = loader
        self._closed = False
        # Other models load beside the run, which goes on meanwhile. Their events wait for its thread.
        self._background = ThreadPoolExecutor(1, "taf-loader")
        self._changes: deque[tuple[Options, Future[Models]]] = deque()
        self._reports: queue.SimpleQueue[Event] = queue.SimpleQueue()
        self._glossary_options = options
        self._watched_at, self._glossary_stamp = time.monotonic(), _stamp(options.glossary)
        self._noticed: set[Notice] = set()
        self._unheard: deque[TimedWord] = deque()
        models = self._load(options, emit)
        self.engine = Engine(
            self._usable(options), models, self._add_times, supervise=self.supervise
        )
        self._apply(options, models)

    def close(self) -> None:
        self._closed = True
        self._background.shutdown(cancel_futures=True)

    def read(self, words: Sequence[TimedWord], tail: str = "", last: bool = False) -> None:
        """As `Engine.read`. Each `Heard` event is followed by a `Spoken` one, with the times of its words."""
        self._unheard = deque(words)
        self.engine.read(joined(word.text for word in words), tail, last)

    def settle_language(self, source: str) -> None:
        self.emit(Notice(f"The speech is in {language(source).name}."))
        options = replace(self._changes[-1][0] if self._changes else self.options, source=source)
        self._changes.clear()
        loading = self._background.submit(self._load, options, self.emit, patient=True)
        self._apply(options, loading.result())

    def attend(self, idle: Callable[[float], None] = lambda _: None) -> None:
        """Carry out the operator's requests. In a pause this waits, and tells `idle` of each moment that passes."""
        self._serve()
        while self.paused.is_set() and not self.stop.is_set():
            before = time.monotonic()
            self.stop.wait(0.02)
            self._serve()
            idle(time.monotonic() - before)

    def _add_times(self, event: Event) -> None:
        self.emit(event)
        if isinstance(event, Heard) and self._unheard:
            words, left = [], size(event.text)
            while left > 0 and self._unheard:
                words.append(self._unheard.popleft())
                left -= size(words[-1].text)
            self.emit(Spoken(event.sentence, tuple(words)))

    def _serve(self) -> None:
        for _ in range(self._requests.qsize()):
            if isinstance(request := self._requests.get(), int):
                self.engine.withdraw(request)
            else:
                self._change(
                    replace(request, source=self.options.source)
                    if request.source == AUTO
                    else request
                )
        if not self._changes and time.monotonic() - self._watched_at >= WATCH_S:
            self._watched_at = time.monotonic()
            if _stamp(self.options.glossary) != self._glossary_stamp:
                self._change(self.options)
        finished = bool(self._changes) and self._changes[0][1].done()
        for _ in range(self._reports.qsize()):
            self.emit(self._reports.get())
        if finished:
            options, loading = self._changes.popleft()
            if error := loading.exception():
                if not isinstance(error, Cancelled):
                    reason = (
                        error
                        if isinstance(error, TafError)
                        else f"The change failed: {first_line(error)}"
                    )
                    self.emit(Notice(f"{reason} The run goes on as before."))
                    self._announce(reverted=True)
            else:
                self._apply(options, loading.result())

    def _change(self, options: Options) -> None:
        self._glossary_stamp = _stamp(options.glossary)
        self._changes.append(
            (options, self._background.submit(self._load, options, self._reports.put))
        )

    def _load(self, options: Options, emit: Emit, patient: bool = False) -> Models:
        loading = True

        def report(event: Event) -> None:
            # Speech that is waiting to be translated is worth a load, but not a whole install.
            installing = getattr(event, "fraction", None) is not None
            if self._closed or (self.stop.is_set() and (installing or not patient)):
                raise Cancelled
            if (
                isinstance(event, Notice) and loading
            ):  # each load gives the reasons for its choices again
                if event in self._noticed:
                    return
                self._noticed.add(event)
            emit(event)

        # A glossary with no header keeps the languages that it was first read for.
        if (
            options.glossary != self._glossary_options.glossary
            or self._glossary_options.source == AUTO
        ):
            self._glossary_options = options
        glossary = read_glossary(self._glossary_options) if options.source != AUTO else None
        models = self._loader.load(
            replace(self._usable(options), glossary=""), report, self._speech
        )
        loading = False  # a server or a GPU may have more to say later, and more than once
        return replace(models, glossary=glossary) if glossary else models

    def _usable(self, options: Options) -> Options:
        """Until the language is known, only the recogniser is needed."""
        undecided = options.source == AUTO and self._speech
        return (
            replace(options, source=options.targets[0], target=options.targets[0])
            if undecided
            else options
        )

    def _apply(self, options: Options, models: Models) -> None:
        self.options, self.models = options, models
        self.engine.configure(self._usable(options), models)
        if models.recogniser:
            models.recogniser.prime(models.glossary.spellings(options.source))
        self._announce(reverted=False)

    def _announce(self, reverted: bool) -> None:
        self.emit(
            Ready(
                self.models.names,
                self.models.device,
                self.options.source,
                self.options.targets,
                reverted,
                self.options,
            )
        )


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = Path(path).stat()
        return (status.st_mtime_ns, status.st_size) if path else None
    return None
