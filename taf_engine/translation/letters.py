"""Letters that a translator cannot read or write."""

import re
import unicodedata
from collections.abc import Callable

from anyascii import anyascii

from taf_engine.protocols import UNWRITABLE
from taf_engine.text.languages import Language
from taf_engine.text.words import UNSPACED_LETTERS

_LETTER = rf"[^\W\d_{UNSPACED_LETTERS}]"
LETTERS = re.compile(f"{_LETTER}+")
_DAMAGED = re.compile(rf"( ?)({_LETTER}*(?:{UNWRITABLE}{_LETTER}*)+)")


def readable(text: str, knows: Callable[[str], bool]) -> str:
    """`text` with unknown letters and punctuation spelled in ASCII, and no unknown symbols.

    A model copies "Munoz", but not "Mu?oz".
    """
    pieces = []
    for character in text:
        if character.isspace() or knows(character):
            pieces.append(character)
        elif unicodedata.category(character) not in ("Sm", "So"):
            pieces.append(anyascii(character))
    return "".join(pieces)


def fill(
    translation: str, source: str, knows: Callable[[str], bool], target: Language, opens: bool
) -> str:
    """Fill in the letters that the translator could not write, and leave out any that is unknown.

    The source's words and the target's spellings show which is meant. With `opens`, the
    translation is the start of its sentence.
    """
    if UNWRITABLE not in translation:
        return translation
    # The longest first: the same letters follow the gap in "Äste" and in "Österreich".
    models = sorted((*LETTERS.findall(source), *target.spellings.split()), key=len, reverse=True)

    def filled(match: re.Match[str]) -> str:
        space, word = match.groups()
        for model in models:
            with_gaps = "".join(letter if knows(letter) else UNWRITABLE for letter in model)
            if with_gaps != UNWRITABLE:
                word = word.replace(with_gaps, model)
        if word == UNWRITABLE and opens and not translation[: match.start()].strip():
            word = target.lone_letter
        word = word.replace(UNWRITABLE, "")
        return space + word if word else ""

    return _DAMAGED.sub(filled, translation)
