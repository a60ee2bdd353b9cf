"""Finding where the stable words end in a new pass over the same sound.

It goes by their letters and their times together, since times shift between passes and spellings
change.
"""

from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from taf_engine.protocols import SpokenWord
from taf_engine.text import spoken_numbers
from taf_engine.text.languages import Language
from taf_engine.text.loops import plain

LETTERS = 14
"""So many of the stable text's last letters are sought in each pass."""
DRIFT_S = 0.5
"""How far a word's time may move between passes, which is more than a short word lasts."""
LETTERS_PER_S, LETTERS_PER_S_OF_DRIFT = 12, 2
"""The wrong letters that an error in time counts as, beyond that drift and within it."""


def split_at_seam(
    heard: Sequence[SpokenWord], stable: Sequence[SpokenWord], language: Language
) -> tuple[list[SpokenWord], list[SpokenWord]]:
    """The words of a pass that stand for stable ones, and those that are new."""
    if not stable:
        return [], list(heard)
    words = [part for word in heard for part in _parts(word, stable)]
    letters = _last_letters(stable, language)
    beyond_s = [middle_s(word) - stable[-1].end_s for word in words]

    def cost(count: int) -> float:
        errors_s = [*beyond_s[:count], *(-each for each in beyond_s[count:])]
        again = _last_letters(words[:count], language)
        edits = Levenshtein.distance(letters, again[max(len(again) - len(letters), 0) :])
        return edits + sum(_as_letters(each) for each in errors_s if each > 0)

    count = min(range(len(words) + 1), key=cost)
    return words[:count], words[count:]


def middle_s(word: SpokenWord) -> float:
    return word.end_s if word.start_s is None else (word.start_s + word.end_s) / 2


def _parts(word: SpokenWord, stable: Sequence[SpokenWord]) -> list[SpokenWord]:
    """Once "real" is stable, "real-time" counts as two words, of which the second is new."""
    seam_s = stable[-1].end_s
    pieces = word.text.split("-")
    if len(pieces) == 1 or not (word.start_s or 0) - DRIFT_S < seam_s < word.end_s + DRIFT_S:
        return [word]
    stable_pieces = [plain(piece) for each in stable for piece in each.text.split("-")]
    seam_s = min(max(seam_s, word.start_s or 0), word.end_s)
    for count in reversed(range(1, len(pieces))):
        if pieces[count] and list(map(plain, pieces[:count])) == stable_pieces[-count:]:
            old = replace(word, text="-".join(pieces[:count]), end_s=seam_s)
            new = replace(word, text="-".join(pieces[count:]), start_s=seam_s)
            return [old, new]
    return [word]


def _last_letters(words: Sequence[SpokenWord], language: Language) -> str:
    """Numbers are left out, since they come now in digits and now in words."""
    texts = (plain(word.text) for word in words)
    others = (text for text in texts if not spoken_numbers.is_a_number(text, language))
    return "".join(others)[-LETTERS:]


def _as_letters(error_s: float) -> float:
    drift_s = min(error_s, DRIFT_S)
    return LETTERS_PER_S_OF_DRIFT * drift_s + LETTERS_PER_S * (error_s - drift_s)
