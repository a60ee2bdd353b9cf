"""Going on with the captions when a file cannot be written."""

import errno
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice
from taf_engine.transcripts.saving import cannot_write, make_folder


class GrowingFile:
    """A file that a run adds to. The first failure gives a notice, and the rest is left out."""

    def __init__(self, path: Path, notify: Emit, name: Path | None = None) -> None:
        """A wrong path is refused now, and what the file holds stays. Messages use any `name`."""
        self.path = path
        self.failure = ""
        self._name = name or path
        self._notify = notify
        self._file: TextIO | None = None
        try:
            make_folder(path)
            self._file = path.open("a", encoding="utf-8")
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise TafError(cannot_write(self._name, error)) from error
            self._fail(error)

    def empty(self) -> None:
        if self.path.is_file():  # and no pipe or device
            self._attempt(lambda file: file.truncate(0))

    def add(self, text: str) -> None:
        self._attempt(lambda file: print(text, end="", file=file, flush=True))

    def close(self) -> None:
        with suppress(OSError):  # which a write has met already
            if self._file:
                self._file.close()

    def delete(self) -> None:
        self.close()
        with suppress(OSError):
            self.path.unlink()

    def _attempt(self, change: Callable[[TextIO], object]) -> None:
        if self._file and not self.failure:
            try:
                change(self._file)
            except OSError as error:
                self._fail(error)

    def _fail(self, error: OSError) -> None:
        self.failure = cannot_write(self._name, error)
        self._notify(Notice(f"{self.failure} Captions go on."))
