"""Standard output and standard error, which may be closed, full or gone."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO


def fill_closed_streams() -> None:
    """Or the next file to be opened would get a stream's number, and what libraries print."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open(mode, encoding="utf-8"))  # noqa: SIM115


def discard(stream: TextIO) -> None:
    """What is written from now on goes nowhere, as does what Python flushes when it exits."""
    with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


class Forgiving:
    """A stream that tells of its first failure, and raises none."""

    def __init__(self, stream: TextIO, failed: Callable[[OSError], None] = lambda _: None) -> None:
        self.failure: OSError | None = None
        self._stream = stream
        self._failed = failed

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _attempt(self, action: Callable[[], object]) -> None:
        if self.failure:
            return
        try:
            action()
        except OSError as error:
            self.failure = error
            discard(self._stream)
            self._failed(error)
