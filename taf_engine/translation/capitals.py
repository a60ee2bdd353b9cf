"""Turning capitals into the sentence case that a translator has learnt from.

Its vocabulary tells how a word is usually written. The pieces stand roughly in the order of their
frequency, and it has "London" and "NASA" but neither "london" nor "nasa".
"""

import re
from weakref import WeakKeyDictionary

import regex

from taf_engine.protocols import Translator
from taf_engine.text.languages import Language

COMMON_SHARE = 1 / 8
"""The part of a vocabulary that holds its everyday words."""
FOREMOST_SHARE = 1 / 100
"""The part in which a piece counts as a word without its space, as T5's "a" and "he" must."""
LOWER_CASE_ODDS = 4
"""How much later than "Windows" the piece "windows" may stand, and still be taken."""
SHORT, LONG = 3, 6
"""In letters. An acronym of up to three is often spelled like a word, and one of six hardly is."""

_WORD = regex.compile(r"[\p{LC}\p{M}\d]+(?:['’][\p{LC}\p{M}]+)?")
_CAPITALS = r"\d*+\p{Lu}[\p{Lu}\p{M}\d]*+(?:['’]\p{Lu}++)?(?!\p{Ll})"
_RUN = regex.compile(rf"(?<!\p{{LC}}){_CAPITALS}(?:[ -]{_CAPITALS})*")
_TWO_CAPITALS = regex.compile(r"\p{Lu}\p{Lu}")
_IN_AN_ADDRESS = re.compile(r"\w[./@]\w")
_RANKS: WeakKeyDictionary[Translator, dict[str, int]] = WeakKeyDictionary()


class Casing:
    def __init__(self, translator: Translator, language: Language) -> None:
        self._translator = translator
        self._language = language

    def sentence_case(self, text: str) -> str:
        """A text of the same length. Among ordinary words, acronyms stay as they are."""
        if not _TWO_CAPITALS.search(text):
            return text
        if is_shouted(text):
            cased = self._all_usual(text)
        else:
            cased = _RUN.sub(lambda run: self._calm(run[0]), text)
        first = _WORD.search(text)
        start = first.start() if first else 0
        return cased[:start] + text[start] + cased[start + 1 :]

    def is_common(self, word: str) -> bool:
        size = len(self._translator.pieces)
        return self._ranks().get(word.lower(), size) < COMMON_SHARE * size

    def _calm(self, run: str) -> str:
        """Capitals among ordinary words are for emphasis, or they are acronyms."""
        words = _WORD.findall(run)
        each_alone = _WORD.sub(lambda word: self._unstressed(word[0]), run)
        is_a_phrase = len(words) > 1 and sum(map(self.is_common, words)) > len(words) / 2
        # "US IT" holds no word that could not be an acronym, and "DO NOT" does.
        return self._all_usual(run) if is_a_phrase and each_alone != run else each_alone

    def _unstressed(self, word: str) -> str:
        stem, *ending = re.split("['’]", word)
        if len(word) <= SHORT:
            is_ordinary = word.lower() in self._language.stressed.split()
        elif len(word) < LONG:
            is_ordinary = self.is_common(stem) and (len(stem) > SHORT or ending != ["S"])
        else:
            is_ordinary = 2 * self._tokens(self._usual(word)) <= self._tokens(word)
        return self._usual(word) if is_ordinary else word

    def _all_usual(self, text: str) -> str:
        def usual(word: regex.Match[str]) -> str:
            is_initial = len(word[0]) == 1 and text.startswith(".", word.end())
            return word[0] if is_initial or not word[0].isupper() else self._usual(word[0])

        cased = _WORD.sub(usual, text)
        for phrase in self._language.fixed_cases:
            cased = re.sub(rf"(?ai)\b{re.escape(phrase)}(?!\w)", phrase, cased)
        for title in self._language.titles.split():
            cased = re.sub(rf"(?ai)\b{title}\.? [a-z]", lambda name: name[0].title(), cased)
        return cased

    def _usual(self, word: str) -> str:
        """The form that is the earliest piece, or else the one with the fewest tokens."""
        stem, *ending = re.split("(?=['’])", word)
        lower = stem.replace("İ", "I").lower()  # which would become two characters
        forms = (stem[0] + lower[1:], lower, stem)
        ranks = self._ranks()
        pieces = [form for form in forms if form in ranks]
        if pieces:
            best = min(pieces, key=lambda form: ranks[form] / LOWER_CASE_ODDS ** (form == lower))
        else:
            best = min(forms if len(stem) < LONG else forms[:2], key=self._tokens)
        return best + "".join(ending).replace("İ", "I").lower()

    def _tokens(self, word: str) -> int:
        return self._translator.count(word)

    def _ranks(self) -> dict[str, int]:
        """Where each piece that opens a word first stands."""
        if self._translator not in _RANKS:
            pieces = self._translator.pieces
            ranks: dict[str, int] = {}
            for rank, piece in enumerate(pieces):
                if piece.startswith(" ") or rank < FOREMOST_SHARE * len(pieces):
                    ranks.setdefault(piece.strip(), rank)
            _RANKS[self._translator] = ranks
        return _RANKS[self._translator]


def is_undecided(heard: str) -> bool:
    """Whether only the next word can tell an acronym from the start of a sentence in capitals."""
    return len(heard.split()) == 1 and is_shouted(heard)


def is_shouted(text: str) -> bool:
    """A few small letters do not count, as in "McDONALD", "5 km" or an address."""
    words = [word for word in text.split() if not _IN_AN_ADDRESS.search(word)]
    capitals = sum(word.isupper() for word in words)
    others = sum(any(map(str.islower, word)) for word in words)
    return capitals > 3 * others and _TWO_CAPITALS.search(text) is not None
