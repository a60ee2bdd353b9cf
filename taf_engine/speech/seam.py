"""Finding where the stable words end in a new pass over the same sound.

It goes by their letters and their times together, since times shift between passes and spellings
change.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, takewhile
from statistics import fmean

from rapidfuzz.distance import Levenshtein

from taf_engine.protocols import SpokenWord
from taf_engine.text import spoken_numbers
from taf_engine.text.languages import Language
from taf_engine.text.loops import plain

LETTERS, SLACK = 14, 3
"""So many of the stable text's last letters are sought in each pass, give or take a few."""
OTHER_LAST_WORD = 1
"""The wrong letters that it counts as if the seam does not follow the last stable word itself."""
DRIFT_S = 0.5
"""How far a word's time may move between passes, which is more than a short word lasts."""
LETTERS_PER_S, LETTERS_PER_S_OF_DRIFT = 12, 2
"""The wrong letters that an error in time counts as, beyond that drift and within it."""
HOLE_S, SHORTEST_SKIP_S, LIKELY = 0.8, 0.4, 0.7
"""A pass has skipped words if it leaves such a hole, and they were so long and so probable."""

_JOINT = re.compile(r"(?<=\w)-(?=\w)|(?<=[A-Z])(?=\d)|(?<=\d)(?=[A-Z])")


def split_at_seam(
    heard: Sequence[SpokenWord], stable: Sequence[SpokenWord], language: Language
) -> tuple[list[SpokenWord], list[SpokenWord]]:
    """The words of a pass that stand for stable ones, and those that are new."""
    if not stable:
        return [], list(heard)
    words = [part for word in heard for part in _parts(word, stable)]
    letters = "".join(_letters(word, language) for word in stable)[-LETTERS:]
    letters_before = list(accumulate((_letters(word, language) for word in words), initial=""))
    beyond_s = [middle_s(word) - stable[-1].end_s for word in words]

    def cost(count: int) -> float:
        errors_s = [*beyond_s[:count], *(-each for each in beyond_s[count:])]
        mistimed = sum(_as_letters(each) for each in errors_s if each > 0)
        ends_alike = count > 0 and plain(words[count - 1].text) == plain(stable[-1].text)
        edits = _edits_at_end(letters, letters_before[count])
        return edits + mistimed + (0 if ends_alike else OTHER_LAST_WORD)

    count = min(range(len(words) + 1), key=cost)
    count += _rest_of_number(words[:count], words[count:], stable[-1], language)
    return words[:count], words[count:]


def skipped(tail: Sequence[SpokenWord], new: Sequence[SpokenWord]) -> list[SpokenWord]:
    """The last pass's first unstable words, if this pass has a hole where they were."""
    next_s = _start_s(new[0]) if new else math.inf
    if not tail or next_s - _start_s(tail[0]) < HOLE_S:
        return []
    words = list(takewhile(lambda word: word.end_s <= next_s, tail))
    has_moved = any(plain(word.text) == plain(first.text) for word in words for first in new[:1])
    if not words or has_moved or words[-1].end_s - _start_s(words[0]) < SHORTEST_SKIP_S:
        return []
    return words if fmean(word.probability for word in words) >= LIKELY else []


def middle_s(word: SpokenWord) -> float:
    return (_start_s(word) + word.end_s) / 2


def _start_s(word: SpokenWord) -> float:
    return word.end_s if word.start_s is None else word.start_s


def _parts(word: SpokenWord, stable: Sequence[SpokenWord]) -> list[SpokenWord]:
    """Once "real" or "Q" is stable, "real-time" or "Q4" counts as two words, and one is new."""
    seam_s = stable[-1].end_s
    if not _start_s(word) - DRIFT_S < seam_s < word.end_s + DRIFT_S:
        return [word]
    stable_pieces = [piece for each in stable for piece in _pieces(each.text)]
    seam_s = min(max(seam_s, _start_s(word)), word.end_s)
    for joint in reversed(list(_JOINT.finditer(word.text))):
        old, new = word.text[: joint.start()], word.text[joint.end() :]
        pieces = _pieces(old)
        if pieces == stable_pieces[-len(pieces) :]:
            return [replace(word, text=old, end_s=seam_s), replace(word, text=new, start_s=seam_s)]
    return [word]


def _pieces(text: str) -> list[str]:
    return [plain(piece) for piece in _JOINT.split(text)]


def _letters(word: SpokenWord, language: Language) -> str:
    """Numbers are left out, since they come now in digits and now in words."""
    pieces = _pieces(word.text)
    return "".join(piece for piece in pieces if not spoken_numbers.is_a_number(piece, language))


def _edits_at_end(letters: str, text: str) -> int:
    """Those that turn the letters into the end of the text, which may have gained or lost some."""
    sizes = range(max(len(letters) - SLACK, 0), len(letters) + SLACK + 1)
    return min(Levenshtein.distance(letters, text[max(len(text) - size, 0) :]) for size in sizes)


def _rest_of_number(
    old: Sequence[SpokenWord], new: Sequence[SpokenWord], last: SpokenWord, language: Language
) -> int:
    """How many new words only finish a number that is stable in digits: "oh five" for "1305"."""
    if not old or not plain(last.text).isdecimal() or plain(old[-1].text).isdecimal():
        return 0
    near = takewhile(lambda word: _start_s(word) < last.end_s + DRIFT_S, new)
    texts = [plain(word.text) for word in (old[-1], *near)]
    counts = (
        n for n in range(len(texts)) if spoken_numbers.may_go_on(texts[: n + 1], language) > n
    )
    return max((n for n in counts if spoken_numbers.is_a_number(texts[n], language)), default=0)


def _as_letters(error_s: float) -> float:
    drift_s = min(error_s, DRIFT_S)
    return LETTERS_PER_S_OF_DRIFT * drift_s + LETTERS_PER_S * (error_s - drift_s)
