"""A talk as subtitles.

A cue stands where its source was spoken, however long the translation took.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, zip_longest

from taf_engine.events import TimedWord
from taf_engine.text.languages import Language, language
from taf_engine.text.words import joined
from taf_engine.transcripts.talk import Sentence, Talk
from taf_engine.transcripts.timing import Scale, size
from taf_engine.transcripts.write.lines import LONGEST_S, break_up, columns, line_width

SHORTEST_S = 1.0
COLUMNS_PER_S = 17
"""The reading speed.

A cue that needs more time than its speech took stays on, until the next one is due.
"""


@dataclass(frozen=True)
class Subtitle:
    start_s: float
    end_s: float
    lines: Sequence[str]


def subtitles(talk: Talk, lang: str) -> Iterator[Subtitle]:
    """In order, and with no overlap."""
    target = language(lang)
    spoken: list[Subtitle] = []
    for sentence, words in timed(talk):
        spoken += _split(sentence.text(lang), words, target)
    cues = _merged(spoken, target)
    free_s = 0.0
    for cue, following in zip_longest(cues, cues[1:]):
        start_s = max(cue.start_s, free_s)
        reading_s = columns("".join(cue.lines)) / COLUMNS_PER_S
        end_s = min(max(cue.end_s, start_s + reading_s), start_s + LONGEST_S)
        if following:
            end_s = min(end_s, following.start_s)
        free_s = max(end_s, start_s + SHORTEST_S)
        yield Subtitle(start_s, free_s, cue.lines)


def timed(talk: Talk) -> Iterator[tuple[Sentence, list[TimedWord]]]:
    """Each sentence with the times of its source.

    Typed words take the time when they came, at a pace for reading.
    """
    free_s = 0.0
    for sentence in talk.sentences.values():
        words = list(sentence.words)
        if not words:
            for t, text in sentence.heard:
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
    text = one_line(text)
    if not text:
        return
    known = []
    source_size = 0
    for word in words:
        known.append((source_size, word.start))
        source_size += size(word.text)
        known.append((source_size, word.end))
    scale = Scale(known)
    sizes = [0, *accumulate(0 if letter.isspace() else 1 for letter in text)]
    places = [before * source_size / sizes[-1] for before in sizes]
    starts = [scale.start_s(place) for place in places]
    ends = [scale.end_s(place) for place in places]
    for (start, end), lines in break_up(text, target, lambda start, end: ends[end] - starts[start]):
        yield Subtitle(starts[start], ends[end], lines)


def _merged(cues: Sequence[Subtitle], target: Language) -> list[Subtitle]:
    """A cue that would flash past shares the screen with the next, if there is room."""
    merged: list[Subtitle] = []
    for cue in cues:
        if merged and cue.start_s - merged[-1].start_s < SHORTEST_S:
            lines = _stacked(merged[-1].lines, cue.lines, target)
            if len(lines) <= 2:
                merged[-1] = Subtitle(merged[-1].start_s, cue.end_s, lines)
                continue
        merged.append(cue)
    return merged


def _stacked(upper: Sequence[str], lower: Sequence[str], target: Language) -> list[str]:
    """The lines of two cues. If they are too many, the two that meet become one where that fits."""
    if len(upper) + len(lower) > 2:
        both = joined([upper[-1], lower[0]], spaced=target.spaced)
        if columns(both) <= line_width(target):
            return [*upper[:-1], both, *lower[1:]]
    return [*upper, *lower]
