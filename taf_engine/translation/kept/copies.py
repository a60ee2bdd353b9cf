"""Recognising the stand-ins in a translation, however the translator has copied them."""

import re
from collections.abc import Iterator, Sequence

from anyascii import anyascii
from rapidfuzz.distance import Levenshtein

from taf_engine.text.words import SPACED_LETTER
from taf_engine.translation.kept.finder import Kept
from taf_engine.translation.letters import LETTERS

LONGEST_ENDING = 2
SHORTEST_INFLECTED = 4

WORD = re.compile(rf"\d+|{SPACED_LETTER}+")


def parts(word: str, made_up: Sequence[Kept], heard: str) -> Iterator[str | Kept]:
    """What a word consists of. A stand-in may have an ending, or be joined to other words."""
    for kept in made_up:
        before, *after = re.split(rf"(?i){kept.stand_in}(?!\d)", word, maxsplit=1)
        if after:
            yield from parts(before, made_up, heard)
            yield kept
            yield from parts(_unless_an_ending(after[0]), made_up, heard)
            return
    for kept in made_up:
        if _is_a_bad_copy(word, kept.stand_in) and word.lower() not in heard.lower():
            yield kept
            if word.isascii():
                yield from parts(_unless_an_ending(word[len(kept.stand_in) :]), made_up, heard)
            return
    if word:
        yield word


def respelled(word: str, names: Sequence[Kept], heard: str) -> str:
    """A name with its own letters again, also as in "Dvoraks". A word that was heard is no copy."""
    if not names or word in LETTERS.findall(heard):
        return word
    for name in names:
        size = len(name.stand_in)
        may_be_it = len(word) == size or (size >= SHORTEST_INFLECTED and word[size:] == "s")
        if may_be_it and anyascii(word[:size]) == anyascii(name.stand_in):
            return name.shown + word[size:]
    return word


def times(text: str, translation: str) -> int:
    """How often a text stands in a translation, other than inside a word."""
    before = r"(?<![A-Za-z])" if text[0].isalpha() else ""
    after = rf"(?!{SPACED_LETTER})" if text[-1].isalnum() else ""
    return len(re.findall(before + re.escape(text) + after, translation))


def _is_a_bad_copy(word: str, stand_in: str) -> bool:
    """As "Kalvor" and "Кельвора" are of "Kelvor"."""
    letters = "".join(LETTERS.findall(anyascii(word))).lower()
    distance = Levenshtein.distance(letters[: len(stand_in)], stand_in.lower())
    return stand_in.isalpha() and distance <= 1


def _unless_an_ending(letters: str) -> str:
    return letters if len(letters) > LONGEST_ENDING else ""
