"""One run: load the models, then play an input until it ends or is stopped."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from taf_engine.engine import Engine
from taf_engine.errors import Cancelled, TafError, first_line
from taf_engine.events import Emit, Event, Ready
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.protocols import Models


@dataclass(frozen=True)
class Run:
    engine: Engine
    models: Models
    emit: Emit
    stop: threading.Event


class Input(Protocol):
    @property
    def speech(self) -> bool:
        """Whether it needs a recogniser."""

    def play(self, run: Run) -> None:
        """Feed the engine until the input ends or `run.stop` is set."""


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
        try:
            models = self.loader.load(self.options, self._report_loading, self.source.speech)
        except Cancelled:
            return
        engine = Engine(self.options, models, self.emit, self.preview)
        self.emit(Ready(models.names, models.device))
        try:
            self.source.play(Run(engine, models, self.emit, self.stop))
        except TafError:
            engine.finish()  # an input that breaks off still gets its last words translated
            raise
        engine.finish()

    def _report_loading(self, event: Event) -> None:
        if self.stop.is_set():
            raise Cancelled
        self.emit(event)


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
