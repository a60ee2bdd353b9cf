"""Finding the text that must survive translation."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from taf_engine.text import verbatim
from taf_engine.text.glossary import Terms
from taf_engine.text.languages import Language
from taf_engine.text.loops import plain
from taf_engine.text.words import SPACED_LETTER, words_of
from taf_engine.translation.capitals import Casing, is_shouted
from taf_engine.translation.letters import LETTERS, readable

_WORD_OR_NUMBER = re.compile(rf"{SPACED_LETTER}+(?:[.,]\d+)*")


@dataclass(frozen=True)
class Kept:
    kind: Literal["term", "address", "symbol", "name"]
    """A name is any word with a letter that the translator lacks. It may yet be translated."""
    start: int
    end: int
    shown: str
    """What the audience is to read."""
    stand_in: str = ""
    """What the translator reads in its place. With none, it reads the source."""


@dataclass(frozen=True)
class Finder:
    terms: Terms
    casing: Casing
    knows: Callable[[str], bool]
    source: Language

    def may_grow(self, heard: str) -> bool:
        """Whether the last words open a term or a formula, so that translating could spoil it."""
        if any(translation is None for _, _, translation in self.terms.find(heard)):
            return True
        matches = (*verbatim.formulas(heard), *self._foreign(heard))
        return any(match.end() == len(heard) for match in matches)

    def find(
        self, heard: str, position: int, committed: str, taken: Collection[str]
    ) -> Iterator[Kept]:
        """All from `position` on, with any word that would be mistaken for a `taken` stand-in.

        Of two that overlap, the earlier wins, and then the longer. A symbol keeps what is left.
        """
        cased = self.casing.sentence_case(heard)
        found = [
            *self._terms(heard, cased),
            *self._addresses(heard),
            *self._symbols(heard, committed),
            *self._names(cased),
            *_lookalikes(heard, taken),
        ]
        for kept in sorted(found, key=lambda kept: (kept.start, -kept.end)):
            if kept.kind == "symbol" and kept.start < position < kept.end:
                rest = heard[position : kept.end].lstrip()
                kept = replace(kept, start=kept.end - len(rest), shown=rest)
            if kept.start >= position:
                position = kept.end
                yield kept

    def _terms(self, heard: str, cased: str) -> Iterator[Kept]:
        for start, end, translation in self.terms.find(heard):
            # In "TELL US MORE" there is no acronym.
            word = cased[start:end]
            is_a_word = self.casing.is_common(word) and not any(self.terms.find(word))
            if translation and not (is_a_word and is_shouted(heard)):
                yield Kept("term", start, end, translation)

    def _addresses(self, heard: str) -> Iterator[Kept]:
        for match in verbatim.addresses(heard):
            # In "It was fine.but we left", a space is missing.
            ending = verbatim.unusual_ending(match[0])
            if not (ending and self.casing.is_common(ending)):
                yield Kept("address", *match.span(), match[0])

    def _symbols(self, heard: str, committed: str) -> Iterator[Kept]:
        written = set(map(plain, words_of(committed)))
        for match in verbatim.formulas(heard):
            # The "p" of "p < 0.05" may have been committed before the rest was heard.
            is_too_late = match["left"] and plain(match["left"]) in written
            start, end = match.span("rest" if is_too_late else 0)
            yield Kept("symbol", start, end, heard[start:end])
        for match in (*verbatim.units(heard), *self._foreign(heard)):
            yield Kept("symbol", *match.span(), match[0])

    def _foreign(self, heard: str) -> Iterator[verbatim.Match]:
        """Words that a text in Latin letters quotes in a script that the translator cannot read."""
        if not self.source.scripts:
            for match in verbatim.other_scripts(heard):
                if not all(map(self.knows, match[0].replace(" ", ""))):
                    yield match

    def _names(self, heard: str) -> Iterator[Kept]:
        words = LETTERS.findall(heard)
        for match in LETTERS.finditer(heard):
            spelled = readable(match[0], self.knows)
            if spelled and spelled not in words:
                yield Kept("name", *match.span(), match[0], spelled)


def _lookalikes(heard: str, taken: Collection[str]) -> Iterator[Kept]:
    for match in _WORD_OR_NUMBER.finditer(heard):
        if any(stand_in.lower() in match[0].lower() for stand_in in taken):
            yield Kept("symbol", *match.span(), match[0])
