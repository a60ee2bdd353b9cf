"""Text that a person is typing, and may go back and edit."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from taf_engine.engine import Engine
from taf_engine.text import sentences
from taf_engine.text.languages import Language, language
from taf_engine.text.words import words_of

type Words = tuple[str, ...]


@dataclass(frozen=True)
class _Sentence:
    number: int
    words: Words


class Draft:
    """Keeps the engine in step with an editor.

    A sentence whose finished words change is withdrawn and restarted.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._ended: list[_Sentence] = []
        self._open: Words = ()

    def update(self, text: str, interrupted: Callable[[], bool] = lambda: False) -> None:
        """Take the editor's whole text. A space finishes a word, and a line break a sentence."""
        ended, still_open = self._split(text)
        numbers: dict[Words, deque[int]] = defaultdict(deque)
        for sentence in self._ended:
            numbers[sentence.words].append(sentence.number)
        matches = [numbers[words].popleft() if numbers[words] else None for words in ended]
        for number in sorted(number for unmatched in numbers.values() for number in unmatched):
            self._engine.withdraw(number)

        # The engine has one open sentence, so that one also restarts after an edit before it.
        new = (words for words, number in zip(ended, matches, strict=True) if number is None)
        first_new = next(new, still_open)
        if first_new[: len(self._open)] != self._open:
            self._engine.withdraw(self._engine.sentence)
            self._open = ()

        self._ended = []
        for words, match in zip(ended, matches, strict=True):
            if match is not None:
                self._ended.append(_Sentence(match, words))
            elif not interrupted():
                self._engine.finish(words[len(self._open) :])
                self._ended.append(_Sentence(self._engine.sentence - 1, words))
                self._open = ()
        if not interrupted():
            self._engine.extend(still_open[len(self._open) :])
            self._open = still_open

    def _split(self, text: str) -> tuple[list[Words], Words]:
        source = language(self._engine.options.source)
        *lines, last = text.split("\n")
        ended = [words for line in lines for words in _line_sentences(line, source)]
        typed = words_of(last)
        complete, rest = sentences.split(typed, source)
        # Deleting the space after a finished word does not yet change that word.
        last_read = self._open or (self._ended[-1].words if self._ended else ())
        if typed and not last[-1].isspace() and tuple(rest or complete[-1]) != last_read:
            complete, rest = sentences.split(typed[:-1], source)
        return [*ended, *map(tuple, complete)], tuple(rest)


@lru_cache(maxsize=4096)
def _line_sentences(line: str, source: Language) -> list[Words]:
    complete, rest = sentences.split(words_of(line), source)
    return [tuple(words) for words in (*complete, rest) if words]
