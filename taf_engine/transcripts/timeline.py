"""Events in the order of time, and what a view must be told to stand at any of them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from taf_engine.events import Event, Heard, Lag, Pending, Ready, Tail, Vote
from taf_engine.transcripts.journal.redaction import Redaction
from taf_engine.transcripts.talk import Record

SENTENCES_BACK = 12
"""What a view gets after a jump, so that one costs the same anywhere in a talk."""


class Timeline:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.events: list[Event] = []
        self.times: list[float] = []
        self.steps: list[int] = []
        """The index of each `Heard` event.

        A step is the words that came together, and all that followed from them.
        """
        self._openings: list[int] = []
        self._readies: list[int] = []
        self._sentence: int | None = None
        self._withdrawn: set[int] = set()
        for t, event in records:
            self.add(t, event)

    @property
    def end_s(self) -> float:
        return self.times[-1] if self.times else 0.0

    def add(self, t: float, event: Event) -> None:
        if isinstance(event, Heard):
            self.steps.append(len(self.events))
            if event.sentence != self._sentence:
                self._sentence = event.sentence
                self._openings.append(len(self.events))
        elif isinstance(event, Ready):
            self._readies.append(len(self.events))
        self.times.append(max(t, self.end_s))
        self.events.append(event)

    def withdraw(self, sentence: int) -> None:
        """Empty the guesses that hold its words. Its own events keep their places."""
        self._withdrawn.add(sentence)
        redact = Redaction(self._withdrawn, self.events)
        self.events = [redact(event) or event for event in self.events]

    def count_at(self, t: float) -> int:
        """How many events have happened by this time."""
        return bisect_right(self.times, t)

    def count_after(self, steps: int) -> int:
        return self.steps[steps] if steps < len(self.steps) else len(self.events)

    def steps_in(self, count: int) -> int:
        return bisect_left(self.steps, count)

    def recap(self, count: int) -> list[Event]:
        """What brings an empty view to where it stood after `count` events."""
        opened = bisect_left(self._openings, count)
        start = self._openings[opened - SENTENCES_BACK] if opened > SENTENCES_BACK else 0
        readies_before = bisect_left(self._readies, start)
        events = self.events[start:count]
        if readies_before:
            events.insert(0, self.events[self._readies[readies_before - 1]])
        return _without_replaced(events)


def _without_replaced(events: list[Event]) -> list[Event]:
    slots = [_slot(event) for event in events]
    newest = {slot: index for index, slot in enumerate(slots)}
    kept = [index for index, slot in enumerate(slots) if slot is None or newest[slot] == index]
    return [events[index] for index in kept]


def _slot(event: Event) -> tuple[str, str] | None:
    """Events that share one replace each other."""
    if isinstance(event, Lag):
        return event.type, event.shed
    if isinstance(event, Pending | Vote):
        return event.type, event.lang
    if isinstance(event, Tail):
        return event.type, ""
    return None
