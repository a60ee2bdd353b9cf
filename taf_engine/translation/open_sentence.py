"""The sentence that is being said: its words so far, and its caption in each language."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

from taf_engine import policies
from taf_engine.errors import Supervise
from taf_engine.events import Emit, Heard, SentenceEnd
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text.languages import language
from taf_engine.text.words import joined
from taf_engine.translation.caption import Translation, has_letters
from taf_engine.translation.futures import Imagination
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
        """A copy that goes its own way. It calls `check` between the models' passes, which may raise to end a step."""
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
        self._captions = self._captions if self.words else {}
        for target in (code for code in options.targets if code not in self._captions):
            if target == options.source:
                self._captions[target] = Transcription(self.number, target, self._emit)
            else:
                translator, terms = (
                    models.translators[target],
                    models.glossary.terms(options.source, target),
                )
                pair = replace(options, target=target)
                self._captions[target] = Translation(
                    self.number, translator, terms, pair, self._emit
                )

    def extend(
        self,
        words: Sequence[str],
        tail: Sequence[str],
        options: Options,
        preview: int,
        supervise: Supervise,
    ) -> None:
        policy = policies.named(options.policy)
        due = policy.decide is not None and policy.is_due(
            options, len(self.words), len(self.words) + len(words)
        )
        heard = self._hear(words)
        translations = [
            caption for caption in self._captions.values() if isinstance(caption, Translation)
        ]
        if not (due and translations and has_letters(heard)):
            return
        # Without the anchor, the words of a tail would win unanimously.
        anchored = policy.anchored and all(translation.anchored for translation in translations)
        with supervise(
            "Anticipation"
        ):  # which costs nothing but time: the sentence's end makes up for it
            futures = []
            if self.imagination and policies.uses_futures(options):
                ahead = tail if anchored else ()
                futures = self.imagination.imagine(
                    self.number, self.words, ahead, options, self._check
                )
            for translation in translations:
                translation.anticipate(heard, futures, options, preview)

    def finish(self, words: Sequence[str], supervise: Supervise) -> None:
        heard = self._hear(words)
        self._emit(SentenceEnd(self.number))
        for caption in self._captions.values():
            caption.finish(heard, supervise)

    def _hear(self, words: Sequence[str]) -> str:
        """The whole of the sentence, with `words` added."""
        if words:
            self._emit(Heard(self.number, joined(words, "".join(self.words[-1:]), self._spaced)))
            self.words += tuple(words)
        heard = joined(self.words, spaced=self._spaced)
        for caption in self._captions.values():
            if isinstance(caption, Transcription):
                caption.follow(heard)
        return heard
