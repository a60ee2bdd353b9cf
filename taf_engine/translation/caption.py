"""One sentence's translation, which only ever grows."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import count, islice
from typing import Self

import numpy as np

from taf_engine import policies
from taf_engine.errors import Supervise
from taf_engine.events import Committed, Emit, Pending, PendingWord, Translated, Vote, Voter
from taf_engine.options import Options
from taf_engine.policies.step import Step, Tokens, Word
from taf_engine.protocols import UNWRITABLE, Translator
from taf_engine.text import verbatim
from taf_engine.text.glossary import Terms
from taf_engine.text.languages import language
from taf_engine.text.numbers import Number
from taf_engine.text.words import gap, words_of
from taf_engine.translation import capitals, letters
from taf_engine.translation.ending import decode_ending
from taf_engine.translation.futures import Future
from taf_engine.translation.guards import LoopGuard, NumberGuard, length_limit, numbers_in
from taf_engine.translation.kept.finder import Finder
from taf_engine.translation.kept.salvage import salvage
from taf_engine.translation.kept.stand_ins import StandIns

MORE_TRIES = 2
"""How often a sentence is translated again with other stand-ins, before the lost get none."""


class Translation:
    def __init__(
        self, sentence: int, translator: Translator, terms: Terms, options: Options, emit: Emit
    ) -> None:
        self.anchored = translator.anchored
        self._sentence = sentence
        self._translator = translator
        source = language(options.source)
        self._casing = capitals.Casing(translator, source)
        self._finder = Finder(terms, self._casing, translator.knows, source)
        self._stand_ins = StandIns(self._finder, language(options.target))
        self._options = options
        self._emit = emit
        self._check: Callable[[], None] = lambda: None
        self._tokens: Tokens = ()
        self._text = ""
        self._pending: tuple[PendingWord, ...] = ()
        self._memory: set[Tokens] = set()
        self._own_numbers: frozenset[Number] = frozenset()
        """Those in the translation of the heard words alone, if the last step needed it."""

    def fork(self, emit: Emit, check: Callable[[], None]) -> Self:
        twin = copy(self)
        twin._emit = emit
        twin._check = check
        twin._memory = set(self._memory)
        return twin

    def anticipate(
        self, heard: str, futures: Sequence[Future], options: Options, preview: int
    ) -> None:
        """Commit what the policy of `options` finds safe while the sentence is open.

        Then show `preview` more words.
        """
        opening, sentence, closing = _edges(heard)
        if closing or self._finder.may_grow(sentence) or capitals.is_undecided(sentence):
            return
        self._stand_ins = self._stand_ins.hearing(sentence, self._text)
        if self._stand_ins.alone() is not None:
            return
        samples = sum(future.count for future in futures)
        options = policies.with_fallback(options, samples, self.anchored)
        rows = _rows(options, futures)
        step = self._step(rows, options, ended=False)
        decide = policies.named(options.policy).decide
        assert decide
        decided = decide(step)

        words = list(iter(lambda: next(decided, None), None))  # up to the policy's None
        proposed = len(words)
        bets = filter(None, decided)
        words += islice(bets, preview)
        if words and not self._read_to_the_stand_ins(words, bets):
            words = []
        passed = self._passing(words[:proposed])
        for word in words[:passed]:
            self._commit(self._written(word.tokens), word.support, opening)
            self._tokens += word.tokens
        if preview:
            shown = words[: passed + preview]
            texts = tuple(self._written(word.tokens) for word in shown)
            self._show(shown, texts, passed, futures if policies.uses_futures(options) else ())

    def finish(self, heard: str, supervise: Supervise) -> None:
        """Translate the whole sentence once, with no futures and no vote, and commit the rest."""
        opening, sentence, closing = _edges(heard)
        # What stands if the translator fails.
        rest, support = f"{gap(self._text, sentence)}[{sentence}]", 0.0
        with supervise("Translation"):
            rest, support = self._rest(sentence), 1.0
        self._commit(rest + closing, support, opening)
        if self._pending:
            self._emit(Pending(self._sentence, self._options.target, ()))
        self._emit(Translated(self._sentence, self._options.target, self._text))

    def _rest(self, sentence: str) -> str:
        """The translation of an ended sentence, after what has been committed."""
        self._stand_ins = self._stand_ins.hearing(sentence, self._text)
        alone = self._stand_ins.alone()
        if alone is not None and not self._text:
            return alone
        for attempt in count():
            tokens = self._without_futures(ended=True)
            translation = self._translator.text(self._tokens + tokens)
            lost = self._stand_ins.lost(translation)
            if not lost:
                break
            self._stand_ins = self._stand_ins.replacing(lost, give_up=attempt >= MORE_TRIES)
        is_illegible = UNWRITABLE in translation and not any(map(str.isalnum, translation))
        if is_illegible and not self._text:
            return sentence
        return salvage(self._stand_ins.kept, self._text, self._written(tokens).rstrip())

    def _without_futures(self, ended: bool) -> Tokens:
        """What the translator alone would write after the committed words."""
        step = self._step([Future("")], self._options, ended)
        return decode_ending(step, LoopGuard(self._stand_ins.source()))

    def _passing(self, words: Sequence[Word]) -> int:
        """How many of the words the guards let through."""
        source = self._stand_ins.source()
        committed = self._translator.text(self._tokens)
        texts = [self._translator.text(word.tokens) for word in words]
        texts = texts[: LoopGuard(source).passing(committed, texts)]
        guard = NumberGuard(source, self._options)
        # A number that the heard words alone give twice running is the translator's way to write
        # something that was said: "8 p.m." for "20 Uhr". Once might be its guess at their end.
        before, self._own_numbers = self._own_numbers, frozenset()
        if guard.doubts("".join(texts)):
            own = self._translator.text(self._without_futures(ended=False))
            self._own_numbers = numbers_in(own, self._options.target)
            guard.vouch_for(before & self._own_numbers)
        return guard.passing(committed, texts)

    def _read_to_the_stand_ins(self, words: list[Word], bets: Iterator[Word]) -> bool:
        """Add `bets` to `words` until every stand-in has come through. False if one does not.

        Until then, any word might be a stand-in that the translator has changed past knowing.
        """
        tokens = self._tokens + tuple(token for word in words for token in word.tokens)
        while self._stand_ins.lost(self._translator.text(tokens)):
            word = next(bets, None)
            if word is None:
                return False
            words.append(word)
            tokens += word.tokens
        return True

    def _step(self, futures: Sequence[Future], options: Options, ended: bool) -> Step:
        self._check()
        translator = self._translator
        masked = self._stand_ins.source()
        source = self._readable(masked)
        heard_tokens = self._count_heard(source, futures)
        counts = np.array([future.count for future in futures], np.float32)
        sources = [source + self._readable(self._cased(future)) for future in futures]
        decoding = translator.start(sources, self._tokens)
        room = min(length_limit(heard_tokens, ended), translator.max_tokens - 1) - len(self._tokens)
        return Step(
            options=options,
            translator=translator,
            decoding=decoding,
            shares=counts / counts.sum(),
            prefix=self._tokens,
            heard_words=len(words_of(masked)),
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

    def _commit(self, text: str, support: float, opening: str) -> None:
        if text and not self._text:
            text = opening + text.lstrip()
        if text:
            self._text += text
            self._emit(Committed(self._sentence, self._options.target, text, _rounded(support)))

    def _cased(self, future: Future) -> str:
        heard = self._stand_ins.heard
        return self._casing.sentence_case(heard + future.text)[len(heard) :]

    def _readable(self, text: str) -> str:
        return letters.readable(text, self._translator.knows)

    def _written(self, tokens: Tokens) -> str:
        """What the audience reads for these tokens."""
        stand_ins, translator = self._stand_ins, self._translator
        text = translator.text(tokens)
        filled = letters.fill(
            text, stand_ins.heard, translator.knows, stand_ins.target, opens=not self._text
        )
        return stand_ins.reveal(filled)


def _edges(heard: str) -> tuple[str, str, str]:
    return verbatim.edges(unicodedata.normalize("NFC", heard))


def _rows(options: Options, futures: Sequence[Future]) -> list[Future]:
    """What to translate after the heard words."""
    if not (futures and policies.uses_futures(options)):
        return [Future("")]
    if policies.named(options.policy).heard_alone:
        return [*futures, Future("", count=0)]
    return list(futures)


def _rounded(support: float) -> float:
    return round(min(support, 1.0), 3)
