"""Plain text, and which of its line breaks end a sentence."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from taf_engine.text.sentences import has_ending
from taf_engine.text.words import words_of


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
