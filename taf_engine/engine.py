"""The one engine: source words in, events out. It is synchronous and, for a given seed, repeatable."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from taf_engine.errors import Supervise, unsupervised
from taf_engine.events import Emit, Pending, Withdrawn
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text import sentences
from taf_engine.text.languages import language
from taf_engine.text.words import joined, words_of
from taf_engine.translation.futures import Imagination
from taf_engine.translation.open_sentence import OpenSentence
from taf_engine.translation.speculation import Guess, speculate


class Engine:
    def __init__(
        self,
        options: Options,
        models: Models,
        emit: Emit,
        preview: int = 0,
        supervise: Supervise = unsupervised,
    ) -> None:
        """`preview` is how many pending words to decode for display. It never changes what is committed."""
        self.options = options
        self.preview = preview
        self.most_futures: int | None = None
        """Set this to imagine fewer futures than the options say."""
        self._emit = emit
        self._supervise = supervise
        self._models = Models()
        self._open = OpenSentence(0, None, emit)
        self._guess: Guess | None = None
        self._has_guessed = False
        self._guess_shown_in: list[str] = []
        self.configure(options, models)

    @property
    def sentence(self) -> int:
        """The number of the open sentence."""
        return self._open.number

    def configure(self, options: Options, models: Models) -> None:
        """Go on with other options. A new language joins the open sentence, and an old one sees it out."""
        if options.translated - models.translators.keys():
            raise ValueError("These models were loaded for other options.")
        self._take_guess()
        if options.source != self.options.source:
            self.finish()
            self.forget()
        if (model := models.language_model) is not self._models.language_model:
            self._open.imagination = (
                Imagination(model, options.context_tokens, models.notes) if model else None
            )
        self.options, self._models = options, models
        self._open.caption_in(options, models)

    def read(self, text: str, tail: str = "", last: bool = False) -> None:
        """Take whole words of running text in one step, and find the sentence ends among them.

        `tail` is a recogniser's unstable guess at the words after them. It is never translated as heard.
        `last` ends the sentence after them, whatever their punctuation.
        """
        known = len(self._open.words)
        ended, rest = sentences.split(
            [*self._open.words, *words_of(text)], language(self.options.source)
        )
        for words in ended:
            self.finish(words[known:])
            known = 0
        if last:
            self.finish(rest[known:])
        else:
            self.extend(rest[known:], words_of(tail))

    def extend(self, words: Sequence[str], tail: Sequence[str] = ()) -> None:
        """Add words that do not end the open sentence, and commit what has become safe."""
        if words and not self._was_guessed([*words, *tail], ends=False):
            options = self.options
            if self.most_futures is not None:
                options = replace(options, futures=min(self.most_futures, options.futures))
            self._open.extend(words, tail, options, self.preview, self._supervise)

    def finish(self, words: Sequence[str] = ()) -> None:
        """End the open sentence, after any last `words`, and commit the rest of its translation."""
        if words or self._open.words:
            if not self._was_guessed(words, ends=True):
                self._open.finish(words, self._supervise)
            self.skip(self._open.words)
        else:
            self._take_guess()

    def skip(self, words: Sequence[str]) -> None:
        """Take a whole sentence as context alone, with no events."""
        if self._open.imagination:
            self._open.imagination.remember(self.sentence, joined(words))
        self.begin(self.sentence + 1)

    def predict(self, interrupted: Callable[[], bool] = lambda: False) -> Guess | None:
        """Use idle time to take the step for the likeliest next word. It gives up once `interrupted`."""
        if not (self._has_guessed or self.most_futures is not None or interrupted()):
            self._has_guessed = True
            with self._supervise("Prediction"):
                self._guess = speculate(self._open, self.options, self.preview, interrupted)
            if (guess := self._guess) and self.preview:
                self._guess_shown_in = [
                    lang for lang in sorted(self.options.translated) if guess.written(lang)
                ]
                for lang in self._guess_shown_in:
                    self._emit(guess.as_pending(lang))
        return self._guess

    def withdraw(self, sentence: int) -> None:
        """Take back a sentence, open or ended, at a person's wish."""
        self._take_guess()
        self._emit(Withdrawn(sentence))
        if self._open.imagination:
            self._open.imagination.forget(sentence)
        if sentence == self.sentence:
            self.begin(sentence + 1)

    def forget(self) -> None:
        """Begin another talk, to which the earlier sentences are no context."""
        self._take_guess()
        if self._open.imagination:
            self._open.imagination.forget()

    def begin(self, sentence: int) -> None:
        """Open an empty sentence with this number."""
        self._take_guess()
        self._open = OpenSentence(sentence, self._open.imagination, self._emit)
        self._open.caption_in(self.options, self._models)

    def _was_guessed(self, words: Sequence[str], ends: bool) -> bool:
        """Whether the step for these words lay ready, and has now been passed on."""
        guess = self._take_guess()
        if not guess or ([guess.word], guess.ends) != (list(words), ends):
            return False
        self._open = guess.sentence.fork(self._emit)
        for event in guess.events:
            self._emit(event)
        return True

    def _take_guess(self) -> Guess | None:
        """Whatever happens next, the guess no longer stands."""
        for lang in self._guess_shown_in:
            self._emit(Pending(self.sentence, lang, ()))
        guess, self._guess, self._has_guessed, self._guess_shown_in = self._guess, None, False, []
        return guess
