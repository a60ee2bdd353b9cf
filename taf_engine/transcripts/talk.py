"""A whole talk, gathered from its events.

Every export is made from this, and every view asks it what has been withdrawn.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from taf_engine.events import Committed, Event, Heard, Ready, Spoken, TimedWord, Withdrawn
from taf_engine.text.languages import LANGUAGES

type Record = tuple[float, Event]
"""An event and its `t`."""


def sentence_of(event: Event) -> int | None:
    """The number of the sentence that an event is about, if it is about one."""
    return getattr(event, "sentence", None)


class Piece(NamedTuple):
    t: float
    text: str


@dataclass
class Sentence:
    source: str
    heard: list[Piece] = field(default_factory=list)
    words: list[TimedWord] = field(default_factory=list)
    """On the input's own clock. Typed text has none."""
    committed: dict[str, list[Piece]] = field(default_factory=dict)
    """By language. After a crash, the last sentence has only those pieces that had been shown."""

    def pieces(self, lang: str) -> list[Piece]:
        return self.heard if lang == self.source else self.committed.get(lang, [])

    def text(self, lang: str) -> str:
        return "".join(piece.text for piece in self.pieces(lang)).strip()


class Talk:
    """One thread at a time may add to it, while others read it."""

    def __init__(self, keeps_text: bool = True) -> None:
        """With no text it can make no export, and does not grow however long the talk is."""
        self.first_sentence = 0
        self.next_sentence = 0
        self.is_cut_short = False
        """Whether its run was ended before its input was."""
        self._keeps_text = keeps_text
        self._withdrawn: set[int] = set()
        self._sentences: dict[int, Sentence] = {}
        self._source = ""
        self._targets: tuple[str, ...] = ()

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        talk = cls()
        for t, event in records:
            talk.add(t, event)
        return talk

    @property
    def sentences(self) -> dict[int, Sentence]:
        """By number, without those that were withdrawn."""
        return dict(sorted(self._sentences.copy().items()))

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that it has captions in, which may have changed on the way."""
        used = [lang for sentence in self.sentences.values() for lang in list(sentence.committed)]
        return tuple(lang for lang in dict.fromkeys([*used, *self._targets]) if lang in LANGUAGES)

    def sequel(self) -> Talk:
        """An empty talk for the next run, which numbers on, and in which withdrawals still hold."""
        talk = Talk(self._keeps_text)
        talk.first_sentence = talk.next_sentence = self.next_sentence
        talk._withdrawn = self._withdrawn.copy()
        return talk

    def is_withdrawn(self, event: Event) -> bool:
        """Whether the event is about a sentence that a person has taken back."""
        return sentence_of(event) in self._withdrawn

    def add(self, t: float, event: Event) -> bool:
        """False if the event's sentence was withdrawn before it came. Then no view may show it."""
        if self.is_withdrawn(event):
            return False
        number = sentence_of(event)
        if number is not None:
            self.next_sentence = max(self.next_sentence, number + 1)
        if isinstance(event, Withdrawn):
            self._withdrawn.add(event.sentence)
            self._sentences.pop(event.sentence, None)
        elif self._keeps_text:
            self._keep(t, event)
        return True

    def _keep(self, t: float, event: Event) -> None:
        match event:
            case Ready(source=source, targets=targets):
                self._source = source
                self._targets = targets
            case Heard(number, text):
                self._sentence(number).heard.append(Piece(t, text))
            case Spoken(number, words):
                self._sentence(number).words += words
            case Committed(number, lang, text):
                self._sentence(number).committed.setdefault(lang, []).append(Piece(t, text))

    def _sentence(self, number: int) -> Sentence:
        if number not in self._sentences:
            self._sentences[number] = Sentence(self._source)
        return self._sentences[number]
