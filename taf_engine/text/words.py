"""The units of text.

Chinese and Japanese put no spaces between words, so there each character counts as one.
"""

import re
from collections.abc import Iterable

from taf_engine.text.languages import language

MAX_WORD_CHARACTERS = 80
MAX_ADDRESS_CHARACTERS = 400

UNSPACED_LETTERS = (
    "\u3005-\u3007"  # the iteration mark, the closing mark and zero
    "\u3040-\u30ff"  # kana
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"  # ideographs
    "\uff66-\uff9f"  # half-width katakana
    "\U00020000-\U0003ffff"  # rare ideographs
)
SPACED_LETTER = rf"[^\W{UNSPACED_LETTERS}]"
"""A pattern for a letter or digit of any other script."""
_OPENING = "（「『《〈【〔［｛"
_CLOSING = "、。，．！？：；）」』》〉】〕］｝"
_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}{_OPENING}{_CLOSING}]")
# Punctuation stays with the character before it, or an opening bracket with the one after it.
_WORD = re.compile(
    rf"[{_OPENING}“‘]{{0,4}}"
    rf"(?:[{UNSPACED_LETTERS}][\u3099\u309a\ufe00-\ufe0f]?[.,!?:;]{{0,4}}"
    rf"|(?=[!-~]{{1,{MAX_WORD_CHARACTERS}}}/)[!-~]{{{MAX_WORD_CHARACTERS},{MAX_ADDRESS_CHARACTERS}}}"
    rf"|[^\s{UNSPACED_LETTERS}{_OPENING}{_CLOSING}]{{1,{MAX_WORD_CHARACTERS}}}|\S)"
    rf"[{_CLOSING}”’…]{{0,4}}"
)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ufffd]")


def words_of(text: str) -> list[str]:
    return _WORD.findall(_INVISIBLE.sub("", text))


def closing_marks(word: str) -> str:
    """The punctuation at a word's end that closes a clause or a sentence."""
    return word[len(word.rstrip(".,;:!?…")) :]


def is_unspaced(text: str) -> bool:
    """Whether it holds a character of a script that is written without spaces."""
    return _UNSPACED.search(text) is not None


def units(text: str, lang: str) -> list[str]:
    """What lag is counted in: words, or for Chinese and Japanese every character."""
    return text.split() if language(lang).spaced else list("".join(text.split()))


def spoken_length(words: Iterable[str]) -> float:
    """In words of a spaced language. Each takes about two Chinese or Japanese characters."""
    return sum(0.5 if is_unspaced(word) else 1 for word in words)


def gap(before: str, after: str, spaced: bool = False) -> str:
    """What stands between two texts: a space or nothing.

    There is nothing at an edge, or beside a Chinese or Japanese character. But a `spaced` language
    keeps its spaces around such characters, as in "the sign 茶 means tea".
    """
    if not before or not after:
        return ""
    left, right = before.rstrip("”’…")[-1:], after.lstrip("“‘")[:1]
    left_unspaced, right_unspaced = is_unspaced(left), is_unspaced(right)
    if not left_unspaced and not right_unspaced:
        return " "
    in_brackets = left in "([" or right in ")]"
    return " " if spaced and left_unspaced != right_unspaced and not in_brackets else ""


def joined(words: Iterable[str], after: str = "", spaced: bool = False) -> str:
    """The words as running text, with the gap that they need if they come `after` other text."""
    pieces = []
    for word in filter(None, words):
        pieces += [gap(after, word, spaced), word]
        after = word
    return "".join(pieces)
