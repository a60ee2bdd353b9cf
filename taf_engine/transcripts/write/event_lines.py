"""Events as lines of text, as they come."""

import json
import time

from taf_engine.events import Event, Progress, Ready, Spoken, TimedWord


class Stopwatch:
    """Gives each event its `t`: the seconds since the first input began to play."""

    def __init__(self) -> None:
        self._started: float | None = None
        self._input_began_s: float | None = None

    def __call__(self, event: Event) -> float:
        if isinstance(event, Ready) and self._started is None:
            self._started = time.monotonic()
            self._input_began_s = 0.0
        t = 0.0 if self._started is None else round(time.monotonic() - self._started, 3)
        if isinstance(event, Ready) and self._input_began_s is None:
            self._input_began_s = t
        return t

    def change_input(self) -> None:
        """Another input begins at the next `Ready`."""
        self._input_began_s = None

    def placed(self, event: Event) -> Event:
        """The event, with a later input's times moved to the clock of the first."""
        began_s = self._input_began_s
        if not began_s or not isinstance(event, Spoken):
            return event
        words = (
            TimedWord(word.text, round(word.start + began_s, 3), round(word.end + began_s, 3))
            for word in event.words
        )
        return Spoken(event.sentence, tuple(words))


def json_line(t: float, event: Event) -> str:
    """An event as a log or a journal holds it. Progress is of no use afterwards."""
    if isinstance(event, Progress):
        return ""
    return json.dumps(event.to_json(t), ensure_ascii=False) + "\n"
