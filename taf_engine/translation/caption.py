"""One sentence's translation, which only ever grows."""

from collections.abc import Callable, Sequence
from copy import copy
from itertools import islice
from typing import Self

import numpy as np

from taf_engine import policies
from taf_engine.errors import Supervise
from taf_engine.events import Committed, Emit, Pending, PendingWord, Translated, Vote, Voter
from taf_engine.options import Options
from taf_engine.policies.step import Step, Tokens, Word
from taf_engine.protocols import Translator
from taf_engine.text.glossary import Masks, Terms
from taf_engine.text.languages import language
from taf_engine.text.words import gap, words_of
from taf_engine.translation import letters
from taf_engine.translation.ending import decode_ending
from taf_engine.translation.futures import Future
from taf_engine.translation.guards import Guard, length_limit


class Translation:
    def __init__(
        self, sentence: int, translator: Translator, terms: Terms, options: Options, emit: Emit
    ) -> None:
        self.anchored = translator.anchored
        self._sentence = sentence
        self._translator = translator
        self._masks = Masks(terms)
        self._options = options
        self._emit = emit
        self._check: Callable[[], None] = lambda: None
        self._tokens: Tokens = ()
        self._text = ""
        self._pending: tuple[PendingWord, ...] = ()
        self._memory: set[Tokens] = set()

    def fork(self, emit: Emit, check: Callable[[], None]) -> Self:
        twin = copy(self)
        twin._emit = emit
        twin._check = check
        twin._masks = copy(self._masks)
        twin._memory = set(self._memory)
        return twin

    def anticipate(
        self, heard: str, futures: Sequence[Future], options: Options, preview: int
    ) -> None:
        """Commit what the policy of `options` finds safe while the sentence is open.

        Then show `preview` more words.
        """
        if self._masks.is_in_a_term(heard):
            return
        samples = sum(future.count for future in futures)
        options = policies.with_fallback(options, samples, self.anchored)
        masked = self._masks.hide(heard)
        rows = _rows(options, futures)
        step = self._step(masked, rows, options, len(words_of(heard)), ended=False)
        decide = policies.named(options.policy).decide
        assert decide
        words = decide(step)

        proposed = list(iter(lambda: next(words, None), None))  # up to the policy's None
        passed = _passing(proposed, Guard(masked, self._options), step)
        for word in proposed[:passed]:
            self._commit(self._written(step.text(word.tokens), masked), word.support)
            self._tokens += word.tokens
        if preview:
            shown = [*proposed, *islice(filter(None, words), preview)][: passed + preview]
            texts = tuple(self._written(step.text(word.tokens), masked) for word in shown)
            self._show(shown, texts, passed, futures if policies.uses_futures(options) else ())

    def finish(self, heard: str, supervise: Supervise) -> None:
        """Translate the whole sentence once, with no futures and no vote, and commit the rest."""
        # Given only a dash or a number, a translator invents a sentence.
        rest, support = heard, 1.0
        if has_letters(heard):
            # What stands if the translator fails.
            rest, support = f"{gap(self._text, heard)}[{heard}]", 0.0
            with supervise("Translation"):
                rest, support = self._rest(heard), 1.0
        self._commit(rest, support)
        if self._pending:
            self._emit(Pending(self._sentence, self._options.target, ()))
        self._emit(Translated(self._sentence, self._options.target, self._text))

    def _rest(self, heard: str) -> str:
        """The translation of an ended sentence, after what has been committed."""
        masked = self._masks.hide(heard)
        step = self._step(masked, [Future("")], self._options, len(words_of(heard)), ended=True)
        tokens = decode_ending(step, Guard(masked, self._options))
        return self._written(step.text(tokens), masked).rstrip()

    def _step(
        self, heard: str, futures: Sequence[Future], options: Options, heard_words: int, ended: bool
    ) -> Step:
        self._check()
        translator = self._translator
        source = self._readable(heard)
        heard_tokens = self._count_heard(source, futures)
        counts = np.array([future.count for future in futures], np.float32)
        sources = [source + self._readable(future.text) for future in futures]
        decoding = translator.start(sources, self._tokens)
        room = min(length_limit(heard_tokens, ended), translator.max_tokens - 1) - len(self._tokens)
        return Step(
            options=options,
            translator=translator,
            decoding=decoding,
            shares=counts / counts.sum(),
            prefix=self._tokens,
            heard_words=heard_words,
            heard_tokens=heard_tokens,
            room=room,
            memory=self._memory,
            check=self._check,
        )

    def _count_heard(self, source: str, futures: Sequence[Future]) -> int:
        """How many tokens of every row hold only heard text."""
        count = self._translator.count(source)
        for future in futures:
            # With no space between them, a heard character and an imagined one may be one token.
            if future.text[:1].strip():
                for length in (1, 2, 3):
                    glued = self._readable(source + future.text[:length])
                    count = min(count, self._translator.count(glued) - 1)
        return count

    def _show(
        self, words: Sequence[Word], texts: tuple[str, ...], passed: int, futures: Sequence[Future]
    ) -> None:
        pending = zip(texts[passed:], words[passed:], strict=True)
        self._pending = tuple(PendingWord(text, _rounded(word.support)) for text, word in pending)
        self._emit(Pending(self._sentence, self._options.target, self._pending))
        if not futures:
            return
        voters = []
        for row, future in enumerate(futures):
            backing = tuple(_rounded(word.backing[row]) for word in words)
            voters.append(Voter(future.text, future.count, backing))
        self._emit(Vote(self._sentence, self._options.target, texts, passed, tuple(voters)))

    def _commit(self, text: str, support: float) -> None:
        if not self._text:
            text = text.lstrip()
        if text:
            self._text += text
            self._emit(Committed(self._sentence, self._options.target, text, _rounded(support)))

    def _readable(self, text: str) -> str:
        return letters.readable(text, self._translator.knows)

    def _written(self, text: str, heard: str) -> str:
        target = language(self._options.target)
        return self._masks.reveal(letters.restore(text, heard, self._translator.knows, target))


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _rows(options: Options, futures: Sequence[Future]) -> list[Future]:
    """What to translate after the heard words."""
    if not (futures and policies.uses_futures(options)):
        return [Future("")]
    if policies.named(options.policy).heard_alone:
        return [*futures, Future("", count=0)]
    return list(futures)


def _passing(words: Sequence[Word], guard: Guard, step: Step) -> int:
    """How many of the words the guard lets through."""
    text = step.text(step.prefix)
    passed = 0
    for count, word in enumerate(words, start=1):
        piece = step.text(word.tokens)
        text += piece
        if not guard.allows(text, growing=True) or not guard.may_anticipate(piece):
            break
        if guard.allows(text):  # "10" passes only together with the " 000" after it
            passed = count
    return passed


def _rounded(support: float) -> float:
    return round(min(support, 1.0), 3)
