"""A whole talk, gathered from its events. Every export is made from this."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from taf_engine.events import Committed, Event, Heard, Ready, Spoken, TimedWord, Withdrawn
from taf_engine.text.languages import LANGUAGES

type Record = tuple[float, Event]
"""An event and its `t`."""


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
    def __init__(self) -> None:
        self.withdrawn: set[int] = set()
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
        used = dict.fromkeys(
            lang for sentence in self.sentences.values() for lang in list(sentence.committed)
        )
        return tuple(lang for lang in {**used, **dict.fromkeys(self._targets)} if lang in LANGUAGES)

    def add(self, t: float, event: Event) -> None:
        if getattr(event, "sentence", None) in self.withdrawn:
            return
        match event:
            case Ready(source=source, targets=targets):
                self._source, self._targets = source, targets
            case Heard(number, text):
                self._sentence(number).heard.append(Piece(t, text))
            case Spoken(number, words):
                self._sentence(number).words += words
            case Committed(number, lang, text):
                self._sentence(number).committed.setdefault(lang, []).append(Piece(t, text))
            case Withdrawn(number):
                self.withdrawn.add(number)
                self._sentences.pop(number, None)

    def _sentence(self, number: int) -> Sentence:
        if number not in self._sentences:
            self._sentences[number] = Sentence(self._source)
        return self._sentences[number]
