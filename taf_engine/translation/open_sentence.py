"""The sentence that is being said: its words so far, and its caption in each language."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from taf_engine import policies
from taf_engine.errors import Supervise
from taf_engine.events import Emit, SentenceEnd
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text.languages import language
from taf_engine.text.words import joined
from taf_engine.translation.caption import Translation
from taf_engine.translation.futures import Future, Imagination
from taf_engine.translation.transcription import Transcription


class OpenSentence:
    def __init__(self, number: int, imagination: Imagination | None, emit: Emit) -> None:
        self.number = number
        self.words: tuple[str, ...] = ()
        self.imagination = imagination
        self._emit = emit
        self._spaced = True
        self._check: Callable[[], None] = lambda: None
        self._captions: dict[str, Translation | Transcription] = {}

    def fork(self, emit: Emit, check: Callable[[], None] = lambda: None) -> Self:
        """A copy that goes its own way.

        It calls `check` between the models' passes, which may raise to end a step.
        """
        twin = copy(self)
        twin._emit, twin._check = emit, check
        twin.imagination = self.imagination and self.imagination.fork()
        twin._captions = {
            lang: caption.fork(emit, check) for lang, caption in self._captions.items()
        }
        return twin

    def caption_in(self, options: Options, models: Models) -> None:
        """A new language joins the sentence, and an old one sees it out."""
        self._spaced = language(options.source).spaced
        if not self.words:
            self._captions = {}
        for target in options.targets:
            if target not in self._captions:
                self._captions[target] = self._caption(replace(options, target=target), models)

    def as_piece(self, words: Sequence[str]) -> str:
        """The text that these words would add, with the space before it."""
        return joined(words, after="".join(self.words[-1:]), spaced=self._spaced)

    def punctuate(self, mark: str) -> None:
        *others, last = self.words
        self.words = tuple(others)
        self._hear([last + mark])

    def extend(
        self,
        words: Sequence[str],
        tail: Sequence[str],
        options: Options,
        preview: int,
        supervise: Supervise,
    ) -> None:
        policy = policies.named(options.policy)
        before = len(self.words)
        heard = self._hear(words)
        due = policy.decide is not None and policy.is_due(options, before, len(self.words))
        translations = [each for each in self._captions.values() if isinstance(each, Translation)]
        if not (due and translations and any(map(str.isalpha, heard))):
            return
        # Without the anchor, the words of a tail would win unanimously.
        if not (policy.anchored and all(each.anchored for each in translations)):
            tail = ()
        # A failure here costs nothing but time: the sentence's end makes up for it.
        with supervise("Anticipation"):
            futures = self._imagine(tail, options)
            for translation in translations:
                translation.anticipate(heard, futures, options, preview)

    def finish(self, words: Sequence[str], supervise: Supervise) -> None:
        heard = self._hear(words)
        self._emit(SentenceEnd(self.number))
        for caption in self._captions.values():
            caption.finish(heard, supervise)

    def _caption(self, pair: Options, models: Models) -> Translation | Transcription:
        if pair.target == pair.source:
            return Transcription(self.number, pair.target, self._emit)
        terms = models.glossary.terms(pair.source, pair.target)
        return Translation(self.number, models.translators[pair.target], terms, pair, self._emit)

    def _imagine(self, tail: Sequence[str], options: Options) -> list[Future]:
        if not (self.imagination and policies.uses_futures(options)):
            return []
        return self.imagination.imagine(self.number, self.words, tail, options, self._check)

    def _hear(self, words: Sequence[str]) -> str:
        """The whole of the sentence, with `words` added."""
        self.words += tuple(words)
        heard = joined(self.words, spaced=self._spaced)
        for caption in self._captions.values():
            if isinstance(caption, Transcription):
                caption.follow(heard)
        return heard
