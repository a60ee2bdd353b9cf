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
    if not _rolls(cues, repeats):
        return list(cues)
    counted = zip(cues, repeats, strict=True)
    return [replace(cue, text=_after(cue.text, count)) for cue, count in counted]


def _rolls(cues: Sequence[Cue], repeats: Sequence[int]) -> bool:
    repeating = [index for index, count in enumerate(repeats) if count]
    # Cues that only hold a line are a sure sign, so fewer repeats will do.
    if any(_is_brief(cues[index]) for index in repeating):
        return len(repeating) >= len(cues) / 10
    if len(repeating) < max(2, len(cues) / 2):
        return False
    # People repeat a phrase: "No." "No. No." A screen does so cue after cue, in mid-sentence.
    unfinished = [index for index in repeating if not cues[index - 1].ends_a_sentence]
    in_a_row = sum(index + 1 == following for index, following in pairwise(repeating))
    rolled_up = any("\n" in cues[index].text for index in repeating)
    if in_a_row:
        return bool(unfinished) or rolled_up or in_a_row > 2
    return any(cues[index].ends_a_sentence for index in unfinished)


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
