"""Carrying letters past a translator that cannot read or write them."""

import re
import unicodedata
from collections.abc import Callable

from anyascii import anyascii

from taf_engine.protocols import UNWRITABLE
from taf_engine.text.languages import Language
from taf_engine.text.words import is_unspaced, words_of

_LETTERS = re.compile(r"[^\W\d_]+")
_DAMAGED = re.compile(rf"[^\W\d_]*(?:{UNWRITABLE}[^\W\d_]*)+")


def readable(text: str, knows: Callable[[str], bool]) -> str:
    """`text` with unknown letters and punctuation spelled in ASCII.

    A model copies "Munoz", but not "Mu?oz".
    """
    pieces = []
    for character in unicodedata.normalize("NFC", text):
        stays = character.isspace() or knows(character) or _is_symbol(character)
        pieces.append(character if stays else anyascii(character))
    return "".join(pieces)


def restore(translation: str, source: str, knows: Callable[[str], bool], target: Language) -> str:
    """Put back the source's own spellings, and fill in unwritable letters.

    A letter that is still unknown stays marked.
    """
    source = unicodedata.normalize("NFC", source)
    words = []
    for run in _LETTERS.findall(source):
        words += [word for word in words_of(run) if not is_unspaced(word)]
    originals = {}
    for word in words:
        spelled = readable(word, knows)
        if spelled not in words:
            originals[spelled] = word
    symbols = {character for character in source if _is_symbol(character) and not knows(character)}

    def respell(written: str) -> str:
        for spelled, word in originals.items():
            # A longer name may have been inflected: "Dvoraks".
            if written == spelled or (len(spelled) > 3 and written.startswith(spelled)):
                return word + written[len(spelled) :]
        return written

    def fill(match: re.Match[str]) -> str:
        if match[0] == UNWRITABLE and len(symbols) == 1:
            return next(iter(symbols))
        damaged = match[0]
        # The longest first: the same letters follow the gap in "Äste" and in "Österreich".
        for known in sorted((*words, *target.spellings.split()), key=len, reverse=True):
            for index, letter in enumerate(known):
                if not knows(letter):
                    with_gap = known[:index] + UNWRITABLE + known[index + 1 :]
                    damaged = damaged.replace(with_gap, known)
        return damaged

    # In Chinese and Japanese a name stands among other letters, with no space around it.
    respelled = _LETTERS.sub(lambda run: "".join(map(respell, words_of(run[0]))), translation)
    return _DAMAGED.sub(fill, respelled)


def _is_symbol(character: str) -> bool:
    return unicodedata.category(character).startswith("S")
