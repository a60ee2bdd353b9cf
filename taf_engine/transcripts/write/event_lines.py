"""Events as lines of text, as they come."""

import json
import time
from typing import TextIO

from taf_engine.events import Event, Progress, Ready, Translated


class SentenceLines:
    """One translated sentence on each line, in one language or in all."""

    def __init__(self, file: TextIO | None = None, lang: str | None = None) -> None:
        """With no file, they go to whatever standard output is at the time."""
        self._file = file
        self._lang = lang

    def __call__(self, event: Event) -> None:
        if isinstance(event, Translated) and self._lang in (None, event.lang):
            print(event.text, file=self._file, flush=True)


class Stopwatch:
    """Gives each event its `t`: the seconds since the input began to play."""

    def __init__(self) -> None:
        self._started: float | None = None

    def __call__(self, event: Event) -> float:
        if isinstance(event, Ready) and self._started is None:
            self._started = time.monotonic()
        return 0.0 if self._started is None else round(time.monotonic() - self._started, 3)


def json_line(t: float, event: Event) -> str:
    """An event as a log or a journal holds it. Progress is of no use afterwards."""
    if isinstance(event, Progress):
        return ""
    return json.dumps(event.to_json(t), ensure_ascii=False) + "\n"
