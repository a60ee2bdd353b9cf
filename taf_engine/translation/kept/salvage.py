"""The last resort for an address or a symbol that no stand-in could carry."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from taf_engine.text.words import closing_marks, gap, is_unspaced
from taf_engine.translation.kept import copies
from taf_engine.translation.kept.finder import Kept

LEAST_LIKENESS = 70
"""Of a word to the text that it is a translator's try at, out of 100."""


def salvage(kept: Sequence[Kept], committed: str, rest: str) -> str:
    """The `rest` of a translation, with each of them that is missing.

    It takes the place of the translator's own try at it, or else closes the sentence in brackets.
    """
    right = {each.shown for each in kept}
    for each in kept:
        is_given_up = not each.stand_in and each.kind != "term"
        if not is_given_up or copies.times(each.shown, committed + rest):
            continue
        attempt = _attempt_at(each.shown, rest, right)
        if attempt:
            rest = rest.replace(attempt, each.shown, 1)
        else:
            body = rest.rstrip(" .!?…。！？")
            rest = f"{body}{gap(committed + body, '(')}({each.shown}){rest[len(body) :]}"
    return rest


def _attempt_at(text: str, translation: str, right: set[str]) -> str:
    words = {word.removesuffix(closing_marks(word)) for word in translation.split()}
    candidates = sorted(word for word in words - right if not is_unspaced(word))
    best = process.extractOne(
        text, candidates, scorer=fuzz.ratio, processor=str.lower, score_cutoff=LEAST_LIKENESS
    )
    return best[0] if best else ""
