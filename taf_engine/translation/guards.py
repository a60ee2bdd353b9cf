"""Checks on a translation that do not depend on the vote.

All futures share one translator, so its loops and slips can win unanimously.
"""

from taf_engine.options import Options
from taf_engine.text import loops, numbers
from taf_engine.text.languages import language
from taf_engine.text.words import words_of

ORDINARY_REPEATS = 2
"""Good text says a word twice in a row: "die die", "nous nous"."""


class Guard:
    """What a translation of the words heard so far may say."""

    def __init__(self, heard: str, options: Options) -> None:
        source, target = language(options.source), language(options.target)
        self._target = options.target
        self._numbers = numbers.said_in(heard, options.source)
        if source.counts_by_myriads != target.counts_by_myriads:
            self._numbers = numbers.rescaled(self._numbers)
        if source.numbers_months != target.numbers_months:
            self._numbers |= {(str(month),) for month in range(1, 13)}
        self._repeats = max(ORDINARY_REPEATS, loops.most_repeats(words_of(heard)))

    def allows(self, translation: str, growing: bool = False) -> bool:
        """Whether it has no loop at its end and no digits that nobody said."""
        if loops.repeats_at_end(words_of(translation)) > self._repeats:
            return False
        return numbers.all_said(translation, self._numbers, growing)

    def may_anticipate(self, word: str) -> bool:
        """False for a spelled-out number that nobody said. "One" passes, being an article too."""
        spelled = numbers.in_words(word, self._target)
        return all(number in self._numbers or number == ("1",) for number in spelled)


def length_limit(source_tokens: int, ended: bool) -> int:
    """The most tokens that a translation may have. An open sentence leaves room for its ending."""
    return int(1.5 * source_tokens) + (20 if ended else 8)
