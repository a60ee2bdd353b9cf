"""One run: load the models, then play an input until it ends or is stopped."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Protocol

from taf_engine.errors import Cancelled, TafError, first_line
from taf_engine.events import Emit
from taf_engine.live.controls import Controls
from taf_engine.live.run import Run
from taf_engine.models.loader import Loader
from taf_engine.options import Options

PREVIEW_WORDS = 3
"""The pending words that the window shows."""


class Input(Protocol):
    @property
    def speech(self) -> bool:
        """Whether it needs a recogniser."""

    def play(self, run: Run) -> None:
        """Feed the engine until the input ends or `run.stop` is set, then end the sentence."""


@dataclass(frozen=True)
class Session:
    options: Options
    source: Input
    emit: Emit
    preview: int = 0
    loader: Loader = field(default_factory=Loader)
    controls: Controls = field(default_factory=Controls)
    first_sentence: int = 0

    def run(self) -> None:
        with suppress(Cancelled), closing(self._begin()) as run:
            run.engine.preview = self.preview
            run.engine.begin(self.first_sentence)
            self.source.play(run)

    def _begin(self) -> Run:
        return Run(self.options, self.source.speech, self.loader, self.controls, self.emit)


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
