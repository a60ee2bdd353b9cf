"""Imagining how a sentence may go on."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

from taf_engine import policies
from taf_engine.options import MOST_CONTEXT_TOKENS, Options
from taf_engine.protocols import LanguageModel
from taf_engine.text import loops, sentences
from taf_engine.text.languages import language
from taf_engine.text.words import joined, words_of
from taf_engine.translation.guards import ORDINARY_REPEATS

NOTE_WORDS = 300
"""How much of a talk's notes stands before the context. Every token of it slows every future."""


@dataclass(frozen=True)
class Future:
    text: str
    """Words that nobody has said, with the space before them."""
    count: int = 1
    """How many samples came out like this."""


class Imagination:
    """A language model, and the earlier sentences that are its context."""

    def __init__(self, model: LanguageModel, context_tokens: int, notes: str = "") -> None:
        self._model = model.fork()  # whatever else uses the model, a run repeats
        self._limit = context_tokens
        self._notes = joined(words_of(notes)[:NOTE_WORDS]) + "\n\n" if notes else ""
        self._note_tokens = model.count(self._notes)
        self._earlier: dict[int, tuple[str, int]] = {}

    def fork(self) -> Self:
        """A copy whose use leaves no trace in this one, not even in the model's cache."""
        twin = copy(self)
        twin._model = self._model.fork()
        twin._earlier = dict(self._earlier)
        return twin

    def remember(self, sentence: int, text: str) -> None:
        self._earlier[sentence] = (text, self._model.count(" " + text))
        if self._context_tokens() > self._limit:
            # Each trim costs the model its cache, so trim in large steps.
            while len(self._earlier) > 1 and self._context_tokens() > self._limit * 2 / 3:
                del self._earlier[next(iter(self._earlier))]

    def forget(self, sentence: int | None = None) -> None:
        """Take one sentence out of the context, or all of them."""
        if sentence is None:
            self._earlier.clear()
        else:
            self._earlier.pop(sentence, None)

    def imagine(
        self,
        sentence: int,
        heard: Sequence[str],
        tail: Sequence[str],
        options: Options,
        check: Callable[[], None],
    ) -> list[Future]:
        """Futures of the `heard` words, with duplicates merged.

        They start with a recogniser's unstable `tail`.
        """
        # A recogniser closes with a full stop wherever the audio happens to end.
        ahead = words_of(joined(tail).rstrip(".!?…,-。，！？、"))

        anchored = policies.named(options.policy).anchored

        def cut(sample: str) -> str:
            words = [*ahead, *words_of(sample.partition("\n")[0])]
            if anchored:
                ended, _ = sentences.split(words, language(options.source))
                words = ended[0] if ended else words
            return joined(loops.before_loop(words, ORDINARY_REPEATS, heard), after=heard[-1])

        def enough(sample: str) -> bool:
            check()
            return "\n" in sample

        context, wider = self._context(options)
        samples = self._model.sample(context, joined([*heard, *ahead]), wider, sentence, enough)
        if samples and anchored:
            samples = [*samples, ""]  # the speaker may also stop here
        return [Future(text, count) for text, count in Counter(map(cut, samples)).items()]

    def likeliest(
        self, heard: Sequence[str], options: Options, check: Callable[[], None]
    ) -> tuple[str, float]:
        """The likeliest next word, and its probability."""
        context, wider = self._context(options)
        return self._model.fork().likeliest(context, joined(heard), wider, check)

    def _context(self, options: Options) -> tuple[str, Options]:
        """The notes and the earlier sentences, and options that leave room for both."""
        earlier = joined(text for text, _ in self._earlier.values()) if self._limit else ""
        if self._notes:
            room = min(self._limit + self._note_tokens, MOST_CONTEXT_TOKENS)
            options = replace(options, context_tokens=room)
        return self._notes + earlier, options

    def _context_tokens(self) -> int:
        return sum(tokens for _, tokens in self._earlier.values())
