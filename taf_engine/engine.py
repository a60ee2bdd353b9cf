"""The one engine: source words in, events out.

It is synchronous and, for a given seed, repeatable. For each word, the open sentence imagines
futures (`translation/futures.py`), translates them, and commits what its policy finds safe
(`policies/anchored.py`).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from taf_engine.errors import Supervise, unsupervised
from taf_engine.events import Emit, Heard, Pending, Spoken, TimedWord, Withdrawn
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
        """`preview` is how many pending words to decode for display. It changes no commit."""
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
        """Go on with other options.

        A new language joins the open sentence, and an old one sees it out.
        """
        if options.translated - models.translators.keys():
            raise ValueError("These models were loaded for other options.")
        self._take_guess()
        if options.source != self.options.source:
            self.finish()
            self.forget()
        model = models.language_model
        if model is None:
            self._open.imagination = None
        elif model is not self._models.language_model or models.notes != self._models.notes:
            self._open.imagination = Imagination(model, options.context_tokens, models.notes)
        self.options = options
        self._models = models
        self._open.caption_in(options, models)

    def read(self, text: str, tail: str = "", last: bool = False) -> None:
        """Take whole words of running text in one step, and find the sentence ends among them.

        `tail` is a recogniser's unstable guess at the words after them. It is never translated as
        heard. `last` ends the sentence after them, whatever their punctuation.
        """
        self._read(words_of(text), (), words_of(tail), last)

    def read_timed(
        self, words: Sequence[TimedWord], tail: Sequence[str] = (), last: bool = False
    ) -> None:
        """As `read`. Each `Heard` event is followed by a `Spoken` one, with its words' times."""
        self._read([word.text for word in words], words, tail, last)

    def punctuate(self, mark: TimedWord) -> None:
        """Close the last word with a mark that came late. The next read acts on it."""
        if self._open.words:
            self._take_guess()
            self._emit(Heard(self.sentence, mark.text))
            self._emit(Spoken(self.sentence, (mark,)))
            self._open.punctuate(mark.text)

    def extend(
        self, words: Sequence[str], tail: Sequence[str] = (), times: Sequence[TimedWord] = ()
    ) -> None:
        """Add words that do not end the open sentence, and commit what has become safe."""
        if not words:
            return
        guess = self._take_guess()
        self._announce(words, times)
        if guess and guess.foresaw([*words, *tail], ends=False):
            self._follow(guess)
        else:
            self._open.extend(words, tail, self._step_options(), self.preview, self._supervise)

    def finish(self, words: Sequence[str] = (), times: Sequence[TimedWord] = ()) -> None:
        """End the open sentence, after any last `words`, and commit the rest of its translation."""
        guess = self._take_guess()
        if not words and not self._open.words:
            return
        self._announce(words, times)
        if guess and guess.foresaw(words, ends=True):
            self._follow(guess)
        else:
            self._open.finish(words, self._supervise)
        self.skip(self._open.words)

    def skip(self, words: Sequence[str]) -> None:
        """Take a whole sentence as context alone, with no events."""
        if self._open.imagination:
            self._open.imagination.remember(self.sentence, joined(words))
        self.begin(self.sentence + 1)

    def predict(self, interrupted: Callable[[], bool] = lambda: False) -> Guess | None:
        """Use idle time to take the step for the likeliest next word, until `interrupted`."""
        shedding = self.most_futures is not None
        if self._has_guessed or shedding or interrupted():
            return self._guess
        self._has_guessed = True
        with self._supervise("Prediction"):
            self._guess = speculate(self._open, self.options, self.preview, interrupted)
        if self._guess and self.preview:
            self._show(self._guess)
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

    def _read(
        self, words: Sequence[str], times: Sequence[TimedWord], tail: Sequence[str], last: bool
    ) -> None:
        ended, _ = sentences.split([*self._open.words, *words], language(self.options.source))
        for sentence in ended:
            count = max(len(sentence) - len(self._open.words), 0)
            self.finish(words[:count], times[:count])
            words, times = words[count:], times[count:]
        if last:
            self.finish(words, times)
        else:
            self.extend(words, tail, times)

    def _announce(self, words: Sequence[str], times: Sequence[TimedWord]) -> None:
        if words:
            self._emit(Heard(self.sentence, self._open.as_piece(words)))
        if times:
            self._emit(Spoken(self.sentence, tuple(times)))

    def _step_options(self) -> Options:
        if self.most_futures is None:
            return self.options
        return replace(self.options, futures=min(self.most_futures, self.options.futures))

    def _show(self, guess: Guess) -> None:
        for lang in sorted(self.options.translated):
            if guess.written(lang):
                self._guess_shown_in.append(lang)
                self._emit(guess.as_pending(lang))

    def _follow(self, guess: Guess) -> None:
        """Take over the step that lay ready."""
        self._open = guess.sentence.fork(self._emit)
        for event in guess.events:
            self._emit(event)

    def _take_guess(self) -> Guess | None:
        """Whatever happens next, the guess no longer stands."""
        for lang in self._guess_shown_in:
            self._emit(Pending(self.sentence, lang, ()))
        guess = self._guess
        self._guess = None
        self._has_guessed = False
        self._guess_shown_in = []
        return guess
