"""Between the models dialog and the worker that installs, removes, exports and imports."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from taf_engine.errors import Cancelled, TafError
from taf_engine.events import Emit, Event
from taf_engine.live.session import in_background
from taf_engine.models.store import manager
from taf_engine.options import Options


class ModelJobs(QObject):
    """One job at a time."""

    happened = Signal(object)
    ended = Signal(str)
    """What was done, or why not."""
    _worker_done = Signal(str)
    headings = manager.HEADINGS

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: threading.Thread | None = None
        self._cancelled = threading.Event()
        self._worker_done.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        return self._thread is not None

    def rows(self, options: Options) -> list[manager.Row]:
        return manager.rows(options)

    def pull(self, names: Sequence[str], options: Options) -> None:
        self._start(lambda emit: manager.pull(names, options, emit))

    def remove(self, names: Sequence[str]) -> None:
        self._start(lambda _: manager.remove(names))

    def export(self, path: Path, names: Sequence[str]) -> None:
        """The file dialog has already asked about a file that exists."""
        self._start(lambda emit: manager.export(path, names, True, emit))

    def import_bundle(self, path: Path) -> None:
        self._start(lambda emit: manager.import_bundles([path], emit))

    def cancel(self) -> None:
        self._cancelled.set()

    def shut_down(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.join()

    def _start(self, job: Callable[[Emit], list[str]]) -> None:
        lines: list[str] = []

        def report(event: Event) -> None:
            if self._cancelled.is_set():
                raise Cancelled
            self.happened.emit(event)

        def work() -> None:
            try:
                lines.extend(job(report))
            except Cancelled:
                lines.append("Cancelled.")
            except OSError as error:
                raise TafError(f"{error.filename or 'The disk'}: {error.strerror}.") from error

        def done(failure: str) -> None:
            self._worker_done.emit(failure or "\n".join(lines))

        self._cancelled.clear()
        self._thread = in_background(work, done)

    def _finish(self, outcome: str) -> None:
        if self._thread:
            self._thread.join()
        self._thread = None
        self.ended.emit(outcome)
