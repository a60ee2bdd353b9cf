"""One run: load the models, then play an input until it ends or is stopped."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Protocol

from taf_engine.engine import Engine
from taf_engine.errors import Cancelled, TafError, first_line
from taf_engine.events import Emit, Event, Notice, Ready
from taf_engine.languages import AUTO, language
from taf_engine.live.supervision import Supervisor
from taf_engine.models.loader import Loader
from taf_engine.options import Options


class Input(Protocol):
    @property
    def speech(self) -> bool:
        """Whether it needs a recogniser."""

    def play(self, run: "Run") -> None:
        """Feed the engine until the input ends or `run.stop` is set, then end the open sentence."""


@dataclass(frozen=True)
class Session:
    options: Options
    source: Input
    emit: Emit
    preview: int = 0
    loader: Loader = field(default_factory=Loader)
    stop: threading.Event = field(default_factory=threading.Event)
    """Set this from any thread. What has been heard is still translated."""

    def run(self) -> None:
        with suppress(Cancelled):
            self.source.play(Run(self))


class Run:
    """What an input plays into."""

    def __init__(self, session: Session) -> None:
        self.options = session.options
        self.emit = session.emit
        self.stop = session.stop
        self.supervise = Supervisor(session.emit)
        self._session = session
        # Until the language is known, only the recogniser is needed.
        undecided = self.options.source == AUTO and session.source.speech
        self._load(replace(self.options, source=self.options.target) if undecided else self.options)

    def settle_language(self, source: str) -> None:
        self.emit(Notice(f"The speech is in {language(source).name}."))
        self.options = replace(self.options, source=source)
        self._load(self.options, cancellable=False)

    def _load(self, options: Options, cancellable: bool = True) -> None:
        def report(event: Event) -> None:
            # Speech that is waiting to be translated is worth a load, but not a whole install.
            if self.stop.is_set() and (cancellable or getattr(event, "fraction", None) is not None):
                raise Cancelled
            self.emit(event)

        self.models = self._session.loader.load(options, report, self._session.source.speech)
        self.engine = Engine(options, self.models, self.emit, self._session.preview, self.supervise)
        self.emit(Ready(self.models.names, self.models.device, self.options.source))


def in_background(job: Callable[[], None], done: Callable[[str], None]) -> threading.Thread:
    """Run `job` on a worker thread, which then calls `done` with its failure, or with nothing."""

    def work() -> None:
        failure = ""
        try:
            job()
        except TafError as error:
            failure = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("The run failed")
            failure = f"The run failed: {first_line(error)}"
        done(failure)

    thread = threading.Thread(target=work, name="taf-worker")
    thread.start()
    return thread
