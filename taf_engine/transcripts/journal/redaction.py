"""Taking withdrawn text out of a past run's events."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from taf_engine.events import Committed, Event, Heard, Pending, Tail, Vote, Withdrawn
from taf_engine.text.words import words_of
from taf_engine.transcripts.talk import sentence_of


class Redaction:
    """Besides a sentence's own events, guesses may hold its words.

    A recogniser's tail foresees them, and the futures of later sentences may repeat them.
    """

    def __init__(self, withdrawn: Collection[int], events: Iterable[Event]) -> None:
        """Of the run's `events`, only those of the types `Heard` and `Committed` are needed."""
        texts: dict[tuple[int, str], list[str]] = defaultdict(list)
        for event in events:
            if isinstance(event, Heard):
                texts[event.sentence, ""].append(event.text)
            elif isinstance(event, Committed):
                texts[event.sentence, event.lang].append(event.text)
        taken_back: set[str] = set()
        standing: set[str] = set()
        for (sentence, _), pieces in texts.items():
            words = taken_back if sentence in withdrawn else standing
            words.update(_bare_words("".join(pieces)))
        self._withdrawn = withdrawn
        self._telltale = taken_back - standing
        self._last_heard = min((sentence for sentence, _ in texts), default=0) - 1

    def __call__(self, event: Event) -> Event | None:
        """What may stand in the event's place. The run's events must come in their order."""
        if isinstance(event, Heard):
            self._last_heard = event.sentence
        match event:
            case Withdrawn():
                return event
            case _ if sentence_of(event) in self._withdrawn:
                return None
            case Tail(text) if self._foresees_withdrawn() or self._tells(text):
                return Tail("")
            case Pending(words=words) if self._tells("".join(word.text for word in words)):
                return replace(event, words=())
            case Vote(words=voted, futures=futures):
                guessed = [*voted, *(future.text for future in futures)]
                if self._tells(" ".join(guessed)):
                    return replace(event, words=(), committed=0, futures=())
        return event

    def _foresees_withdrawn(self) -> bool:
        """A tail has no number. It goes on with the sentence last heard, or begins the next."""
        return self._last_heard in self._withdrawn or self._last_heard + 1 in self._withdrawn

    def _tells(self, text: str) -> bool:
        """Whether it holds a word that only withdrawn sentences have."""
        return bool(self._telltale) and not self._telltale.isdisjoint(_bare_words(text))


def _bare_words(text: str) -> list[str]:
    return words_of(re.sub(r"\W", " ", text.casefold()))
