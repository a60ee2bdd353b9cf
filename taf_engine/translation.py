"""One sentence's translation, which only ever grows."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from taf_engine import letters
from taf_engine.errors import Supervise
from taf_engine.events import Committed, Emit, Pending, PendingWord, Translated, Vote, Voter
from taf_engine.futures import Future
from taf_engine.glossary import Masks, Terms
from taf_engine.guards import Guard, length_limit
from taf_engine.languages import language
from taf_engine.options import Options
from taf_engine.policies import policy_for
from taf_engine.policies.step import Step, Word, next_probabilities, text_of
from taf_engine.protocols import Floats, Translator


class Translation:
    def __init__(self, sentence: int, translator: Translator, terms: Terms, options: Options, emit: Emit) -> None:
        self._sentence = sentence
        self._translator = translator
        self._masks = Masks(terms)
        self._options = options
        self._emit = emit
        self._tokens: list[int] = []
        self._text = ""
        self._pending: tuple[PendingWord, ...] = ()

    def anticipate(self, heard: str, futures: Sequence[Future], options: Options, preview: int) -> None:
        """Commit what the policy of `options` finds safe while the sentence is open, then show `preview` more words."""
        if self._masks.is_in_a_term(heard):
            return
        heard = self._masks.hide(heard)
        source = self._readable(heard)
        heard_tokens = self._translator.count(source)
        counts = np.array([future.count for future in futures], np.float32)
        decoding = self._translator.start([source + self._readable(future.text) for future in futures], self._tokens)
        room = self._room(heard_tokens, ended=False)
        step = Step(options, self._translator, decoding, counts / counts.sum(), heard_tokens, room)
        words = policy_for(options)(step)

        proposed = list(iter(lambda: next(words, None), None))
        passed = self._passing(proposed, Guard(heard, self._options))
        for word in proposed[:passed]:
            self._commit(self._written(word.tokens, heard), word.support)
            self._tokens += word.tokens
        if preview:
            shown = [*proposed, *islice(filter(None, words), preview)][: passed + preview]
            self._show(shown, passed, heard, futures if options.votes else ())

    def finish(self, heard: str, supervise: Supervise) -> None:
        """Translate the whole sentence once, with no futures and no vote, and commit the rest."""
        # Given only a dash or a number, a translator invents a sentence.
        rest, support = heard, 1.0
        if has_letters(heard):
            rest, support = f" [{heard}]", 0.0  # what stands if the translator fails
            with supervise("Translation"):
                masked = self._masks.hide(heard)
                rest, support = self._written(list(self._ending(masked)), masked).rstrip(), 1.0
        self._commit(rest, support)
        if self._pending:
            self._emit(Pending(self._sentence, self._options.target, ()))
        self._emit(Translated(self._sentence, self._options.target, self._text))

    def _ending(self, heard: str) -> Iterator[int]:
        source = self._readable(heard)
        guard = Guard(heard, self._options)
        decoding = self._translator.start([source], self._tokens)
        text = text_of(self._tokens, self._translator)
        for position in range(self._room(self._translator.count(source), ended=True)):
            first = position == 0 and bool(self._tokens)
            token = self._best_allowed(next_probabilities(decoding, self._translator, first)[0], text, guard)
            if token == self._translator.end:
                return
            yield token
            text += self._translator.pieces[token]
            decoding.advance([token])

    def _best_allowed(self, probabilities: Floats, text: str, guard: Guard) -> int:
        for token in _likeliest_first(probabilities):
            if token == self._translator.end:
                if text.strip() and guard.allows(text):
                    return token
            elif guard.allows(text + self._translator.pieces[token], growing=True):
                return token
        return self._translator.end

    def _passing(self, words: Sequence[Word], guard: Guard) -> int:
        """How many of the words the guard lets through."""
        text = text_of(self._tokens, self._translator)
        passed = 0
        for count, word in enumerate(words, start=1):
            piece = text_of(word.tokens, self._translator)
            text += piece
            if not guard.allows(text, growing=True) or not guard.may_anticipate(piece):
                break
            if guard.allows(text):  # "10" passes only together with the " 000" after it
                passed = count
        return passed

    def _show(self, words: Sequence[Word], passed: int, heard: str, futures: Sequence[Future]) -> None:
        texts = tuple(self._written(word.tokens, heard) for word in words)
        pending = zip(texts[passed:], words[passed:], strict=True)
        self._pending = tuple(PendingWord(text, _rounded(word.support)) for text, word in pending)
        self._emit(Pending(self._sentence, self._options.target, self._pending))
        if futures:
            voters = tuple(
                Voter(future.text, future.count, tuple(_rounded(word.backing[row]) for word in words))
                for row, future in enumerate(futures)
            )
            self._emit(Vote(self._sentence, self._options.target, texts, passed, voters))

    def _commit(self, text: str, support: float) -> None:
        if text := text if self._text else text.lstrip():
            self._text += text
            self._emit(Committed(self._sentence, self._options.target, text, _rounded(support)))

    def _room(self, source_tokens: int, ended: bool) -> int:
        return min(length_limit(source_tokens, ended), self._translator.max_tokens - 1) - len(self._tokens)

    def _readable(self, text: str) -> str:
        return letters.readable(text, self._translator.knows)

    def _written(self, tokens: Sequence[int], heard: str) -> str:
        text = text_of(tokens, self._translator)
        return self._masks.reveal(letters.restore(text, heard, self._translator.knows, language(self._options.target)))


class Transcription:
    """Plain captions: a sentence in its own language."""

    def __init__(self, sentence: int, lang: str, emit: Emit) -> None:
        self._sentence = sentence
        self._lang = lang
        self._emit = emit
        self._shown = 0

    def follow(self, heard: str) -> None:
        if heard[self._shown :]:
            self._emit(Committed(self._sentence, self._lang, heard[self._shown :], 1.0))
            self._shown = len(heard)

    def finish(self, heard: str, supervise: Supervise) -> None:
        self._emit(Translated(self._sentence, self._lang, heard))


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def _likeliest_first(probabilities: Floats) -> Iterator[int]:
    yield int(probabilities.argmax())  # nearly always enough, which saves the sort
    yield from np.argsort(-probabilities, kind="stable")[1 : np.count_nonzero(probabilities)].tolist()


def _rounded(support: float) -> float:
    return round(min(support, 1.0), 3)
