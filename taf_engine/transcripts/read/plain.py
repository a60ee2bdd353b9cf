"""Plain text, and which of its line breaks end a sentence."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from taf_engine.text.sentences import has_ending
from taf_engine.text.words import words_of

PART_CHARACTERS = 100_000
_BREAKS = (
    r"\n\s*\n",
    r"[^\W\d]{4}[.!?]\s(?=[^\W\da-z])|[。！？](?![」』）])",
    r"\n",
    r"\s",
)
"""Where a long text is cut, the best place first: a paragraph's end, a sentence's, a line's."""


def parts(text: str) -> Iterator[str]:
    """The text in parts, so that a long one is never held as words all at once."""
    start = 0
    while len(text) - start > PART_CHARACTERS:
        middle, end = start + PART_CHARACTERS // 2, start + PART_CHARACTERS
        breaks = (re.compile(pattern).search(text, middle, end) for pattern in _BREAKS)
        end = next((found.end() for found in breaks if found), end)
        yield text[start:end]
        start = end
    yield text[start:]


def passages(text: str) -> Iterator[list[str]]:
    """Runs of words after each of which a sentence ends, with or without punctuation."""
    for filled, paragraph in groupby(map(words_of, text.splitlines()), key=bool):
        if not filled:
            continue
        lines = list(paragraph)
        width = max(len(" ".join(line)) for line in lines)
        punctuated = any(has_ending(word) for line in lines for word in line)
        passage = list(lines[0])
        for line, following in pairwise(lines):
            if not (punctuated and _was_wrapped(line, following, width)):
                yield passage
                passage = []
            passage += following
        yield passage


def _was_wrapped(line: list[str], following: list[str], width: int) -> bool:
    """False after a heading or a list item.

    Such a line stops short, though the next starts afresh.
    """
    if following[0][0].islower() or line[-1].endswith(","):
        return True
    return len(" ".join([*line, following[0]])) > 0.8 * width
