"""Keeping a multilingual recogniser to the script of the language that is spoken."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from taf_engine.text.languages import Language


def foreign_tokens(texts: Iterable[str], language: Language) -> NDArray[np.bool_]:
    """For each token, whether it has a letter of another script. Any language has Latin names."""
    allowed = {"", "LATIN", *language.scripts}
    return np.array([not allowed.issuperset(map(_script, text)) for text in texts])


@cache
def _script(character: str) -> str:
    """As the letter's name in Unicode begins. Nothing for any other character."""
    if unicodedata.category(character) in ("Ll", "Lo", "Lt", "Lu") and character not in "µºª":
        return unicodedata.name(unicodedata.normalize("NFKC", character)[0], "").partition(" ")[0]
    return ""
