"""Carrying letters past a translator that cannot read or write them."""

import re
import unicodedata
from collections.abc import Callable

from anyascii import anyascii

from taf_engine.languages import Language
from taf_engine.protocols import UNWRITABLE

_LETTERS = re.compile(r"[^\W\d_]+")
_DAMAGED = re.compile(rf"[^\W\d_]*(?:{UNWRITABLE}[^\W\d_]*)+")


def readable(text: str, knows: Callable[[str], bool]) -> str:
    """`text` with unknown letters and punctuation spelled in ASCII: a model copies "Munoz", not "Mu?oz"."""
    return "".join(
        character if character.isspace() or knows(character) or _is_symbol(character) else anyascii(character)
        for character in unicodedata.normalize("NFC", text)
    )


def restore(translation: str, source: str, knows: Callable[[str], bool], target: Language) -> str:
    """Put back the source's own spellings, and fill in unwritable letters. One left unknown stays marked."""
    source = unicodedata.normalize("NFC", source)
    words: list[str] = _LETTERS.findall(source)
    originals = {spelled: word for word in words if (spelled := readable(word, knows)) not in words}
    symbols = {character for character in source if _is_symbol(character) and not knows(character)}

    def respell(match: re.Match[str]) -> str:
        for spelled, word in originals.items():
            # A longer name may have been inflected: "Dvoraks".
            if match[0] == spelled or (len(spelled) > 3 and match[0].startswith(spelled)):
                return word + match[0][len(spelled) :]
        return match[0]

    def fill(match: re.Match[str]) -> str:
        if match[0] == UNWRITABLE and len(symbols) == 1:
            return next(iter(symbols))
        damaged = match[0]
        # The longest first: the same letters follow the gap in "Äste" and in "Österreich".
        for known in sorted((*words, *target.spellings.split()), key=len, reverse=True):
            for index, letter in enumerate(known):
                if not knows(letter):
                    damaged = damaged.replace(known[:index] + UNWRITABLE + known[index + 1 :], known)
        return damaged

    return _DAMAGED.sub(fill, _LETTERS.sub(respell, translation))


def _is_symbol(character: str) -> bool:
    return unicodedata.category(character).startswith("S")
