"""Text that a person is typing, and may go back and edit."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from functools import lru_cache
from io import StringIO
from itertools import chain

from taf_engine.engine import Engine
from taf_engine.text import sentences
from taf_engine.text.languages import Language, language
from taf_engine.text.words import joined, words_of

type Words = tuple[str, ...]


class Draft:
    """Keeps the engine in step with an editor.

    A sentence whose finished words change is withdrawn and restarted.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._sent: dict[int, Words] = {}
        """What the engine has been given, by sentence. It is noted before any view shows it."""
        self._open_number: int | None = None
        self._last_read: Words = ()

    def update(self, text: str, interrupted: Callable[[], bool] = lambda: False) -> None:
        """Take the editor's whole text. A space finishes a word, and a line break a sentence."""
        ended, still_open = self._split(text)
        self._last_read = still_open or (ended[-1] if ended else ())
        numbers = _by_words(self._sent, but=self._open_number)
        new = []
        for words in ended:
            if numbers[words]:
                numbers[words].popleft()
            else:
                new.append(words)
        for number in sorted(chain.from_iterable(numbers.values())):
            self.withdraw(number)

        # The engine has one open sentence, so that one also restarts after an edit before it.
        first_new = new[0] if new else still_open
        if self._open_number is not None and not self._goes_on_with(first_new):
            self.withdraw(self._open_number)

        for words in new:
            if interrupted():
                return
            unread = self._send(words)
            self._open_number = None
            self._engine.finish(unread)
        if still_open and not interrupted():
            self._engine.extend(self._send(still_open))

    def withdraw(self, number: int) -> None:
        """The next text must be without that sentence, or it is sent again."""
        if self._sent.pop(number, None):
            self._engine.withdraw(number)
        if number == self._open_number:
            self._open_number = None

    def without(self, text: str, number: int | None = None) -> str:
        """The editor's text without one sentence that was sent, or without all of them.

        Any thread may call this.
        """
        sent = self._sent.copy()
        open_number = self._open_number
        numbers = _by_words(sent, but=open_number)
        open_words = () if open_number is None else sent.get(open_number, ())

        def rest_of(words: Words) -> Words:
            nonlocal open_words
            if numbers[words]:
                return () if number in (numbers[words].popleft(), None) else words
            if open_words and words[: len(open_words)] == open_words:
                rest, open_words = words[len(open_words) :], ()
                return rest if number in (open_number, None) else words
            return words

        source = language(self._engine.options.source)
        lines = StringIO(text)
        return "".join(_line_without(line, rest_of, source) for line in lines)

    @property
    def _open(self) -> Words:
        return () if self._open_number is None else self._sent[self._open_number]

    def _goes_on_with(self, words: Words) -> bool:
        # The engine ends its sentence by itself when the source language changes.
        is_still_open = self._open_number == self._engine.sentence
        return is_still_open and words[: len(self._open)] == self._open

    def _send(self, words: Words) -> Words:
        """Note these as the open sentence, and give those that the engine has yet to read."""
        unread = words[len(self._open) :]
        self._sent[self._engine.sentence] = words
        self._open_number = self._engine.sentence
        return unread

    def _split(self, text: str) -> tuple[list[Words], Words]:
        source = language(self._engine.options.source)
        *lines, last = text.split("\n")
        ended = [words for line in lines for words in _line_sentences(line, source)]
        typed = words_of(last)
        complete, rest = sentences.split(typed, source)
        # Deleting the space after a finished word does not yet change that word.
        if typed and not last[-1].isspace() and tuple(rest or complete[-1]) != self._last_read:
            complete, rest = sentences.split(typed[:-1], source)
        return [*ended, *map(tuple, complete)], tuple(rest)


def _by_words(sent: Mapping[int, Words], but: int | None) -> dict[Words, deque[int]]:
    numbers: dict[Words, deque[int]] = defaultdict(deque)
    for number, words in sent.items():
        if number != but:
            numbers[words].append(number)
    return numbers


def _line_without(line: str, rest_of: Callable[[Words], Words], source: Language) -> str:
    """What stays of each sentence gets a line of its own, so that no two run together."""
    before = _line_sentences(line, source)
    after = list(map(rest_of, before))
    if after == before:
        return line
    kept = [joined(words, spaced=source.spaced) for words in after if words]
    if not kept:
        return ""
    ending = line[len(line.rstrip()) :] if after[-1] else "\n"
    return "\n".join(kept) + ending


@lru_cache(maxsize=4096)
def _line_sentences(line: str, source: Language) -> list[Words]:
    complete, rest = sentences.split(words_of(line), source)
    return [tuple(words) for words in (*complete, rest) if words]
