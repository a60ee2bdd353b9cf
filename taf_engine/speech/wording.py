"""From words as they were said to words as a captioner writes them."""

from collections.abc import Sequence
from dataclasses import replace

from taf_engine.events import TimedWord
from taf_engine.text import sentences, spoken_numbers
from taf_engine.text.languages import Language
from taf_engine.text.loops import plain
from taf_engine.text.words import closing_marks


class Wording:
    """Leaves out "uh" and "um", writes numbers in digits, and opens a sentence with a capital."""

    def __init__(self, language: Language) -> None:
        self.waiting: list[TimedWord] = []
        """The opening of a number, which cannot be written until the rest is heard."""
        self._language = language
        self._written = ""
        self._needs_capital = False

    def is_filler(self, word: str) -> bool:
        # "UM" and "ER" are names.
        return plain(word) in self._language.fillers and not word[1:].isupper()

    def take(self, words: Sequence[TimedWord], last: bool) -> list[TimedWord]:
        """The words that can be written now. With `last`, no more will come.

        The first may be a late mark, for a word that has already been written.
        """
        result = []
        for word in words:
            marks = closing_marks(word.text)
            if self.is_filler(word.text):
                self._needs_capital |= word.text[0].isupper() and not self._newest
                marks = marks if sentences.has_ending(marks) else ""
            elif marks != word.text:
                self._add(word)
                continue
            result += self._close_with(replace(word, text=marks))
        texts = [word.text for word in self.waiting]
        ready = len(texts) if last else len(texts) - spoken_numbers.may_go_on(texts, self._language)
        for text, count in spoken_numbers.written(texts[:ready], self._language, self._written):
            result += _spread(text.split(" "), self.waiting[:count])
            del self.waiting[:count]
            self._written = text
        if last:
            self._written = ""
        return result

    @property
    def _newest(self) -> str:
        return self.waiting[-1].text if self.waiting else self._written

    def _add(self, word: TimedWord) -> None:
        ended, _ = sentences.split([self._newest], self._language)
        if (ended or self._needs_capital) and word.text.islower():
            word = replace(word, text=word.text[0].upper() + word.text[1:])
        self._needs_capital = False
        self.waiting.append(word)

    def _close_with(self, mark: TimedWord) -> list[TimedWord]:
        """The mark itself, if its word has already been written."""
        if not mark.text or not self._newest or closing_marks(self._newest):
            return []
        if self.waiting:
            self.waiting[-1] = replace(self.waiting[-1], text=self._newest + mark.text)
            return []
        self._written += mark.text
        return [mark]


def _spread(texts: Sequence[str], spoken: Sequence[TimedWord]) -> list[TimedWord]:
    """Written words, over the time of the spoken ones that they stand for."""
    if len(texts) == len(spoken):
        return [replace(word, text=text) for word, text in zip(spoken, texts, strict=True)]
    start, end = spoken[0].start, spoken[-1].end
    edges = [round(start + (end - start) * n / len(texts), 3) for n in range(len(texts) + 1)]
    return [TimedWord(text, edges[n], edges[n + 1]) for n, text in enumerate(texts)]
