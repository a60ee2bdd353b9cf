"""Checks on a translation that do not depend on the vote.

All futures share one translator, so its loops and slips can win unanimously.
"""

import re
from collections.abc import Sequence
from itertools import accumulate, takewhile

from taf_engine.options import Options
from taf_engine.text import loops, numbers
from taf_engine.text.languages import language
from taf_engine.text.numbers import Number
from taf_engine.text.words import joined, words_of

ORDINARY_REPEATS = 2
"""Good text says a word twice in a row: "die die", "nous nous"."""
WORDS_AFTER_AN_HOUR = 2
"""How many words must follow "1" before it is known that "to 5 pm" will not make it "13"."""

_NAME_WITH_DIGITS = re.compile(r"[A-Za-z]+-?\d")


class LoopGuard:
    """Against a phrase that stands more often in a row than any did in the source."""

    def __init__(self, heard: str) -> None:
        self._repeats = max(ORDINARY_REPEATS, loops.most_repeats(words_of(heard)))

    def allows(self, translation: str) -> bool:
        return loops.repeats_at_end(words_of(translation)) <= self._repeats

    def passing(self, committed: str, words: Sequence[str]) -> int:
        """How many of the words may follow `committed`."""
        _, *texts = accumulate(words, initial=committed)
        return len(list(takewhile(self.allows, texts)))


class NumberGuard:
    """Against numbers that only a future held.

    It only makes words wait, and has no say once the sentence has ended. So a number in a form
    that it cannot read costs time, and nothing else.
    """

    def __init__(self, heard: str, options: Options) -> None:
        source, target = language(options.source), language(options.target)
        self._options = options
        self._said = numbers.said_in(heard, options.source)
        if source.counts_by_myriads != target.counts_by_myriads:
            self._said = numbers.rescaled(self._said)
        if source.numbers_months != target.numbers_months:
            self._said |= {(str(month),) for month in range(1, 13)}
        last_words = words_of(heard)[-WORDS_AFTER_AN_HOUR:]
        newest = joined(word for word in last_words if not _NAME_WITH_DIGITS.match(word))
        self._in_a_time = any(map(numbers.may_be_a_time, numbers.said_in(newest, options.source)))

    def doubts(self, translation: str) -> bool:
        """Whether it holds a number that was not said in that form."""
        return self._spells_another(translation) or not numbers.all_said(translation, self._said)

    def vouch_for(self, others: frozenset[Number]) -> None:
        """Let these pass as if they had been said."""
        self._said |= others

    def passing(self, committed: str, words: Sequence[str]) -> int:
        """How many of the words that would follow `committed` need not wait."""
        in_digits = {
            number
            for number in self._said
            if not (self._in_a_time and numbers.may_be_a_time(number))
        }
        in_digits.update(numbers.in_digits(committed))
        text = committed
        passed = 0
        for count, word in enumerate(words, start=1):
            text += word
            if self._spells_another(word) or not numbers.all_said(text, in_digits, growing=True):
                break
            if numbers.all_said(text, in_digits):  # "10" passes only with the " 000" after it
                passed = count
        return passed

    def _spells_another(self, text: str) -> bool:
        """The word for one passes, being an article too."""
        spelled = numbers.in_words(text, self._options.target)
        return any(number not in self._said and number != ("1",) for number in spelled)


def numbers_in(text: str, lang: str) -> frozenset[Number]:
    return frozenset((*numbers.in_digits(text), *numbers.in_words(text, lang)))


def length_limit(source_tokens: int, ended: bool) -> int:
    """The most tokens that a translation may have. An open sentence leaves room for its ending."""
    return int(1.5 * source_tokens) + (20 if ended else 8)
