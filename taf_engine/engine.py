"""The one engine: source words in, events out. It is synchronous and, for a given seed, repeatable."""

from collections.abc import Sequence
from dataclasses import replace

from taf_engine import sentences
from taf_engine.errors import Supervise, unsupervised
from taf_engine.events import Committed, Emit, Heard, SentenceEnd, Translated, Withdrawn
from taf_engine.futures import Future, Imagination
from taf_engine.languages import language
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.translation import Translation, has_letters


class Engine:
    def __init__(
        self, options: Options, models: Models, emit: Emit, preview: int = 0, supervise: Supervise = unsupervised
    ) -> None:
        """`preview` is how many pending words to decode for display. It never changes what is committed."""
        if (options.translates and not models.translator) or (options.votes and not models.language_model):
            raise ValueError("These models were loaded for other options.")
        self.options = options
        self.preview = preview
        self.sentence = 0
        """The number of the open sentence."""
        self._emit = emit
        self._translator = models.translator if options.translates else None
        self._supervise = supervise
        self._step_options = options
        model = models.language_model if options.votes else None
        self._imagination = Imagination(model, options) if model else None
        self._begin_sentence()

    def read(self, text: str, tail: str = "", last: bool = False) -> None:
        """Take whole words of running text in one step, and find the sentence ends among them.

        `tail` is a recogniser's unstable guess at the words after them. It is never translated as heard.
        `last` ends the sentence after them, whatever their punctuation.
        """
        known = len(self._words)
        ended, rest = sentences.split([*self._words, *sentences.words_of(text)], language(self.options.source))
        for words in ended:
            self.finish(words[known:])
            known = 0
        if last:
            self.finish(rest[known:])
        else:
            self.extend(rest[known:], sentences.words_of(tail))

    def extend(self, words: Sequence[str], tail: Sequence[str] = ()) -> None:
        """Add words that do not end the open sentence, and commit what has become safe."""
        self._hear(words)
        heard = " ".join(self._words)
        options = self._step_options
        if not (words and self._translation and options.policy != "sentence" and has_letters(heard)):
            return
        with self._supervise("Anticipation"):  # which costs nothing but time: the sentence's end makes up for it
            futures = [Future("")]
            if self._imagination and options.votes:
                futures = self._imagination.imagine(self.sentence, self._words, tail, options.futures)
            self._translation.anticipate(heard, futures, options, self.preview)

    def finish(self, words: Sequence[str] = ()) -> None:
        """End the open sentence, after any last `words`, and commit the rest of its translation."""
        self._hear(words)
        if not self._words:
            return
        heard = " ".join(self._words)
        self._emit(SentenceEnd(self.sentence))
        if self._translation:
            self._translation.finish(heard, self._supervise)
        else:
            self._emit(Translated(self.sentence, self.options.target, heard))
        if self._imagination:
            self._imagination.remember(self.sentence, heard)
        self.sentence += 1
        self._begin_sentence()

    def use_futures(self, count: int) -> None:
        """Imagine this many futures from now on. With fewer than two, AlignAtt stands in for the vote."""
        self._step_options = replace(self.options, futures=min(count, self.options.futures))

    def withdraw(self, sentence: int) -> None:
        """Take back a sentence, open or ended, at a person's wish."""
        self._emit(Withdrawn(sentence))
        if self._imagination:
            self._imagination.forget(sentence)
        if sentence == self.sentence:
            self.sentence += 1
            self._begin_sentence()

    def forget(self) -> None:
        """Begin another talk, to which the earlier sentences are no context."""
        if self._imagination:
            self._imagination.forget()

    def _begin_sentence(self) -> None:
        self._words: list[str] = []
        translator = self._translator
        self._translation = Translation(self.sentence, translator, self.options, self._emit) if translator else None

    def _hear(self, words: Sequence[str]) -> None:
        if not words:
            return
        text = (" " if self._words else "") + " ".join(words)
        self._words += words
        self._emit(Heard(self.sentence, text))
        if not self._translation:
            self._emit(Committed(self.sentence, self.options.target, text, 1.0))
