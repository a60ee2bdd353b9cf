"""One sentence's translation, which only ever grows."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import islice
from typing import Self

import numpy as np

from taf_engine import policies
from taf_engine.errors import Supervise
from taf_engine.events import Committed, Emit, Pending, PendingWord, Translated, Vote, Voter
from taf_engine.options import Options
from taf_engine.policies.step import Step, Tokens, Word
from taf_engine.protocols import Floats, Translator
from taf_engine.text.glossary import Masks, Terms
from taf_engine.text.languages import language
from taf_engine.text.words import gap, words_of
from taf_engine.translation import letters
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
        twin._emit, twin._check, twin._masks, twin._memory = (
            emit,
            check,
            copy(self._masks),
            set(self._memory),
        )
        return twin

    def anticipate(
        self, heard: str, futures: Sequence[Future], options: Options, preview: int
    ) -> None:
        """Commit what the policy of `options` finds safe while the sentence is open, then show `preview` more words."""
        if self._masks.is_in_a_term(heard):
            return
        options = policies.with_fallback(
            options, sum(future.count for future in futures), self.anchored
        )
        masked = self._masks.hide(heard)
        step = self._step(
            masked, _rows(options, futures), options, len(words_of(heard)), ended=False
        )
        decide = policies.named(options.policy).decide
        assert decide
        words = decide(step)

        proposed = list(iter(lambda: next(words, None), None))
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
            rest, support = (
                f"{gap(self._text, heard)}[{heard}]",
                0.0,
            )  # what stands if the translator fails
            with supervise("Translation"):
                masked = self._masks.hide(heard)
                step = self._step(
                    masked, [Future("")], self._options, len(words_of(heard)), ended=True
                )
                ending = step.text(_ending(step, Guard(masked, self._options)))
                rest, support = self._written(ending, masked).rstrip(), 1.0
        self._commit(rest, support)
        if self._pending:
            self._emit(Pending(self._sentence, self._options.target, ()))
        self._emit(Translated(self._sentence, self._options.target, self._text))

    def _step(
        self, heard: str, futures: Sequence[Future], options: Options, heard_words: int, ended: bool
    ) -> Step:
        self._check()
        translator, source = self._translator, self._readable(heard)
        # With no space between them, a heard character and an imagined one may become one token.
        glued = (
            source + future.text[:end]
            for future in futures
            if future.text[:1].strip()
            for end in (1, 2, 3)
        )
        heard_tokens = min(
            [
                translator.count(source),
                *(translator.count(self._readable(text)) - 1 for text in glued),
            ]
        )
        counts = np.array([future.count for future in futures], np.float32)
        decoding = translator.start(
            [source + self._readable(future.text) for future in futures], self._tokens
        )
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

    def _show(
        self, words: Sequence[Word], texts: tuple[str, ...], passed: int, futures: Sequence[Future]
    ) -> None:
        pending = zip(texts[passed:], words[passed:], strict=True)
        self._pending = tuple(PendingWord(text, _rounded(word.support)) for text, word in pending)
        self._emit(Pending(self._sentence, self._options.target, self._pending))
        if futures:
            voters = tuple(
                Voter(
                    future.text, future.count, tuple(_rounded(word.backing[row]) for word in words)
                )
                for row, future in enumerate(futures)
            )
            self._emit(Vote(self._sentence, self._options.target, texts, passed, voters))

    def _commit(self, text: str, support: float) -> None:
        if text := text if self._text else text.lstrip():
            self._text += text
            self._emit(Committed(self._sentence, self._options.target, text, _rounded(support)))

    def _readable(self, text: str) -> str:
        return letters.readable(text, self._translator.knows)

    def _written(self, text: str, heard: str) -> str:
        return self._masks.reveal(
            letters.restore(text, heard, self._translator.knows, language(self._options.target))
        )


class Transcription:
    """Plain captions: a sentence in its own language."""

    def __init__(self, sentence: int, lang: str, emit: Emit) -> None:
        self._sentence = sentence
        self._lang = lang
        self._emit = emit
        self._shown = 0

    def fork(self, emit: Emit, check: Callable[[], None]) -> Self:
        twin = copy(self)
        twin._emit = emit
        return twin

    def follow(self, heard: str) -> None:
        if heard[self._shown :]:
            self._emit(Committed(self._sentence, self._lang, heard[self._shown :], 1.0))
            self._shown = len(heard)

    def finish(self, heard: str, supervise: Supervise) -> None:
        self._emit(Translated(self._sentence, self._lang, heard))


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


def _ending(step: Step, guard: Guard) -> Tokens:
    """The rest of an ended sentence: each token is the likeliest that the guard allows."""
    tokens, end = step.prefix, step.translator.end

    def allowed(token: int) -> bool:
        if token == end:
            return bool(step.text(tokens).strip()) and guard.allows(step.text(tokens))
        return guard.allows(step.text((*tokens, token)), growing=True)

    for position in range(step.room):
        (probabilities,) = step.probabilities(first=position == 0)
        if (token := next(filter(allowed, _likeliest_first(probabilities)), end)) == end:
            break
        tokens += (token,)
        step.decoding.advance([token])
    return tokens[len(step.prefix) :]


def _likeliest_first(probabilities: Floats) -> Iterator[int]:
    yield int(probabilities.argmax())  # nearly always enough, which saves the sort
    yield from np.argsort(-probabilities, kind="stable")[
        1 : np.count_nonzero(probabilities)
    ].tolist()


def _rounded(support: float) -> float:
    return round(min(support, 1.0), 3)
