"""A talk as subtitles. A cue stands where its source was spoken, however long the translation took."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from taf_engine.events import TimedWord
from taf_engine.text.languages import Language, language
from taf_engine.text.words import joined
from taf_engine.transcripts.talk import Sentence, Talk
from taf_engine.transcripts.timing import Scale, size
from taf_engine.transcripts.write.lines import LONGEST_S, break_up, columns, line_width

SHORTEST_S = 1.0
COLUMNS_PER_S = 17
"""The reading speed. A cue that needs more time than its speech took stays on, until the next one is due."""


@dataclass(frozen=True)
class Subtitle:
    start_s: float
    end_s: float
    lines: Sequence[str]


def subtitles(talk: Talk, lang: str) -> Iterator[Subtitle]:
    """In order, and with no overlap."""
    target = language(lang)
    spoken = [
        cue for sentence, words in timed(talk) for cue in _split(sentence.text(lang), words, target)
    ]
    free_s = 0.0
    for cue, following in pairwise([*_merged(spoken, target), None]):
        assert cue
        start_s = max(cue.start_s, free_s)
        end_s = min(
            max(cue.end_s, start_s + columns("".join(cue.lines)) / COLUMNS_PER_S),
            start_s + LONGEST_S,
        )
        free_s = max(min(end_s, following.start_s) if following else end_s, start_s + SHORTEST_S)
        yield Subtitle(start_s, free_s, cue.lines)


def timed(talk: Talk) -> Iterator[tuple[Sentence, list[TimedWord]]]:
    """Each sentence with the times of its source. Typed words take the time when they came, at a pace for reading."""
    free_s = 0.0
    for sentence in talk.sentences.values():
        words = list(sentence.words)
        for t, text in () if words else sentence.heard:
            start_s = max(t, free_s)
            free_s = start_s + columns(text) / COLUMNS_PER_S
            words.append(TimedWord(text, start_s, free_s))
        if words:
            yield sentence, words


def one_line(text: str) -> str:
    """Without line breaks and control characters, which would end a cue."""
    return re.sub(r"[\x00-\x20\x7f-\x9f\u2028\u2029]+", " ", text).strip()


def _split(text: str, words: Sequence[TimedWord], target: Language) -> Iterator[Subtitle]:
    """A translation is taken to go through its sentence at the same pace as the source."""
    if not (text := one_line(text)):
        return
    edges = [0, *accumulate(size(word.text) for word in words)]
    scale = Scale(
        known
        for word, (before, after) in zip(words, pairwise(edges), strict=True)
        for known in ((before, word.start), (after, word.end))
    )
    sizes = [0, *accumulate(not letter.isspace() for letter in text)]
    places = [before * edges[-1] / sizes[-1] for before in sizes]
    starts, ends = ([time_s(place) for place in places] for time_s in (scale.start_s, scale.end_s))
    for (start, end), lines in break_up(text, target, lambda start, end: ends[end] - starts[start]):
        yield Subtitle(starts[start], ends[end], lines)


def _merged(cues: Sequence[Subtitle], target: Language) -> list[Subtitle]:
    """A cue that would flash past shares the screen with the next, if there is room."""
    merged: list[Subtitle] = []
    for cue in cues:
        if merged and cue.start_s - merged[-1].start_s < SHORTEST_S:
            lines = [*merged[-1].lines, *cue.lines]
            seam = len(merged[-1].lines) - 1
            if len(lines) > 2 and columns(
                both := joined(lines[seam : seam + 2], spaced=target.spaced)
            ) <= line_width(target):
                lines[seam : seam + 2] = [both]
            if len(lines) <= 2:
                merged[-1] = Subtitle(merged[-1].start_s, cue.end_s, lines)
                continue
        merged.append(cue)
    return merged
