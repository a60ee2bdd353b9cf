"""Going on with the captions when a file cannot be written."""

from collections.abc import Callable
from pathlib import Path

from taf_engine.events import Emit, Notice


class Writes:
    """The writes to one file. The first that fails gives a notice, and the rest are left out."""

    def __init__(self, path: Path, notify: Emit) -> None:
        self.failure = ""
        self._path = path
        self._notify = notify

    def attempt[T](self, write: Callable[[T], object], content: T) -> None:
        if self.failure:
            return
        try:
            write(content)
        except OSError as error:
            self.failure = f"Cannot write {self._path}: {error.strerror}."
            self._notify(Notice(f"{self.failure} Captions go on."))
