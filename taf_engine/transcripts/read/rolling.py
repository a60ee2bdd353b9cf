"""Captions that roll or grow, as YouTube's and a broadcaster's do.

Each cue shows again what the last one showed.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from taf_engine.text.words import joined, words_of
from taf_engine.transcripts.timing import Cue

HOLD_S = 0.05
"""A cue this short only holds the old line while the text rolls up."""
MOST_LINES = 4


def unrolled(cues: Sequence[Cue]) -> list[Cue]:
    """Each word once. In a file that does not roll, whatever is repeated was said again."""
    if not cues:
        return []
    repeats = [0, *(_repeated(before, cue) for before, cue in pairwise(cues))]
    counted = list(zip(cues, repeats, strict=True))
    repeating = [cue for cue, count in counted if count]
    # Cues that only hold a line are a sure sign, so fewer repeats will do.
    enough = len(cues) / 10 if any(map(_is_brief, repeating)) else max(2, len(cues) / 2)
    if len(repeating) < enough:
        return list(cues)
    return [replace(cue, text=_after(cue.text, count)) for cue, count in counted]


def _is_brief(cue: Cue) -> bool:
    return cue.end_s - cue.start_s <= HOLD_S


def _repeated(before: Cue, cue: Cue) -> int:
    """How many words at the start of a cue are the last lines of the one before."""
    lines = cue.text.split("\n")
    if not lines[0].strip():  # the screen was cleared
        return 0
    words = _bare(cue.text)
    # Any other cue brings something new, even if that is the same line again.
    holds = _is_brief(cue) or not lines[-1].strip()
    shown = [line for line in map(_bare, before.text.split("\n")) if line][-MOST_LINES:]
    for first in range(len(shown)):
        old = [word for line in shown[first:] for word in line]
        if words[: len(old)] == old and (holds or len(old) < len(words)):
            return len(old)
    return 0


def _bare(text: str) -> list[str]:
    """A line may gain a capital or a comma as it rolls."""
    return ["".join(filter(str.isalnum, word)).casefold() for word in words_of(text)]


def _after(text: str, count: int) -> str:
    kept = []
    for words in map(words_of, text.split("\n")):
        kept.append(joined(words[count:]))
        count = max(count - len(words), 0)
    return "\n".join(filter(None, kept))
