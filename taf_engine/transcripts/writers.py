"""Views that write events to files."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from taf_engine.errors import TafError
from taf_engine.events import Event, Progress, Ready, Translated


class SentenceLines:
    """One translated sentence on each line, in one language or in all."""

    def __init__(self, file: TextIO, lang: str | None = None) -> None:
        self._file = file
        self._lang = lang

    def __call__(self, event: Event) -> None:
        if isinstance(event, Translated) and self._lang in (None, event.lang):
            print(event.text, file=self._file, flush=True)


class EventLog:
    """JSON Lines, timed from the moment that the input began to play."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._started: float | None = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, Ready) and self._started is None:
            self._started = time.monotonic()
        if not isinstance(event, Progress):
            t = 0 if self._started is None else time.monotonic() - self._started
            print(json.dumps(event.to_json(t), ensure_ascii=False), file=self._file, flush=True)


@contextmanager
def whole_file(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    """A file that takes its name only once it is whole. After a failure, any text stays in NAME.PID.partial."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        file = partial.open("w", encoding="utf-8", newline=newline)
    except OSError as error:
        raise TafError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        with file:
            yield file
        if partial.stat().st_size or not path.exists():  # a run that heard nothing replaces nothing
            partial.replace(path)
    finally:
        if partial.exists() and not partial.stat().st_size:
            partial.unlink()
