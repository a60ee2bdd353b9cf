"""Text with a time on some of its lines: SBV, and what people copy or save from a program.

A file keeps to one layout, so a time in another place was spoken.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile, zip_longest

from taf_engine.text.sentences import has_ending
from taf_engine.text.words import spoken_length, words_of
from taf_engine.transcripts.read.labels import is_like_a_name
from taf_engine.transcripts.read.markup import TIME, closed_tags, seconds, without_tags
from taf_engine.transcripts.timing import HOUR_S, LONGEST_WORD_S, WORD_S, Cue

TITLE_LINES = 25
"""The most that may stand above the first time."""
DAY_S = 24 * HOUR_S

_START = r"(?P<start>(?:\d{1,2}:)?\d{1,3}:[0-5]\d(?:[.,]\d{1,3})?)"
_RANGE = rf"(?P<start>{TIME}|\d+\.\d+s) ?(?:--?>|[-–,]) ?(?P<end>{TIME}|\d+\.\d+s)"
_NAME = r"(?P<name>[^\W\d][^\[\]:!?]{0,59}?)"
_FOOTER = re.compile(r"Transcribed by https://otter\.ai|\[[a-z]{2,6}:.*\]")


@dataclass(frozen=True)
class _Layout:
    pattern: str
    """Of a line with a time."""
    begins_before_s: float = math.inf
    """Where prose has such lines too: a transcript's times begin early, unlike 9:30."""
    least_share: float = 0.0
    """Of the lines, unless the first has a time."""
    tells_the_hour: bool = False
    """Whether its times are a clock's on the wall."""


_LAYOUTS = (
    _Layout(_RANGE, 300),  # SBV
    _Layout(rf"\[{_RANGE}\](?P<text>.*)", 300),  # what Whisper prints
    _Layout(rf"\[(?P<name>[^\[\]]{{1,80}})\] +{_START}", tells_the_hour=True),  # Zoom
    _Layout(rf"[\[(]?{_START}[\])]?"),  # YouTube's panel, Google Meet
    _Layout(rf"{_NAME}:? +[\[(]{_START}[\])]:?(?P<text>.*)", 300),  # Rev
    _Layout(rf"{_NAME}(?: [-–|])? (?P<gap> ?){_START}", 300),  # Otter, Teams
    _Layout(rf"[\[(]{_START}[\])](?P<text>.*)", 300),  # LRC
    _Layout(rf"{_START}(?: [-–|])? (?P<text>.*)", 60, least_share=0.5),
)

type _Stamps = dict[int, dict[str, str]]
"""By the index of each line with a time, what its layout's groups matched."""


def is_stamped(opening: str) -> bool:
    return _layout(_lines(opening)) is not None


def read_stamped(text: str) -> list[Cue]:
    lines = _lines(text)
    layout = _layout(lines)
    if not layout:
        return []
    stamps = _stamps(lines, layout)
    cues = []
    for index, following in pairwise([*stamps, len(lines)]):
        cues.append(_cue(stamps[index], lines[index + 1 : following]))
    first = min(stamps)
    if "end" in stamps[first]:
        return cues
    if layout.tells_the_hour or cues[0].start_s >= HOUR_S:
        cues = _from_zero(cues)
    # Above a name stand a title and details. Above a bare time may stand words that lost theirs.
    above = [line for line in lines[:first] if has_ending(line) or "name" not in stamps[first]]
    if opening := "\n".join(above).strip():
        cues.insert(0, Cue(0, 0, opening))
    return [_with_an_end(cue, following) for cue, following in zip_longest(cues, cues[1:])]


def _lines(text: str) -> list[str]:
    """With one space between words, and two for any wider gap."""
    spaced = re.sub(r"[^\S\n]", " ", re.sub(r"[^\S\n]{2,}|\t", "  ", text))
    lines = map(str.strip, spaced.split("\n"))
    return [line for line in lines if not _FOOTER.fullmatch(line)]


def _layout(lines: Sequence[str]) -> _Layout | None:
    """The one that fits most of the opening lines."""
    opening = list(filter(None, lines))[: 4 * TITLE_LINES]
    found = {layout: _stamps(opening, layout) for layout in _LAYOUTS}
    fitting = [each for each in _LAYOUTS if _is_a_transcript(opening, each, found[each])]
    return max(fitting, key=lambda layout: len(found[layout]), default=None)


def _stamps(lines: Sequence[str], layout: _Layout) -> _Stamps:
    matches = enumerate(map(re.compile(layout.pattern).fullmatch, lines))
    stamps = {index: match.groupdict() for index, match in matches if match}
    return {index: stamp for index, stamp in stamps.items() if _is_a_stamp(stamp, layout)}


def _is_a_stamp(stamp: dict[str, str], layout: _Layout) -> bool:
    """In "We meet at 10:30", the words before the time are no name."""
    if "name" not in stamp or layout.tells_the_hour:
        return True
    is_set_off = bool(stamp.get("gap")) and len(stamp["name"].split()) <= 3
    return is_set_off or is_like_a_name(stamp["name"])


def _is_a_transcript(lines: Sequence[str], layout: _Layout, stamps: _Stamps) -> bool:
    if not stamps or min(stamps) > TITLE_LINES:
        return False
    opens = min(stamps) == 0
    if not opens and len(stamps) < layout.least_share * len(lines):
        return False
    first = stamps[min(stamps)]
    is_exact = not re.fullmatch(r"\d+:\d+", first["start"])
    start_s = _seconds(first["start"])
    if len(stamps) == 1:
        has_text = len(lines) > 1 or bool(first.get("text"))
        is_likely = start_s < 60 or (is_exact and not layout.least_share)
        return has_text and is_likely and (opens or "end" in first)
    names = [stamp["name"] for stamp in stamps.values() if "name" in stamp]
    return is_exact or start_s < layout.begins_before_s or len(set(names)) < len(names)


def _cue(stamp: dict[str, str], below: Sequence[str]) -> Cue:
    if "end" in stamp and "text" in stamp:  # after an empty line, a program prints its own news
        below = list(takewhile(bool, below))
    text = "\n".join([stamp.get("text", ""), *below]).replace("[br]", "\n").strip()
    start_s, end_s = _seconds(stamp["start"]), _seconds(stamp.get("end", stamp["start"]))
    return Cue(start_s, end_s, without_tags(text, closed_tags(text)), stamp.get("name", ""))


def _seconds(stamp: str) -> float:
    return seconds(stamp.removesuffix("s"))


def _from_zero(cues: Sequence[Cue]) -> list[Cue]:
    """Times of day as times since the first, through midnight too."""
    result = []
    for cue in cues:
        start_s = cue.start_s - cues[0].start_s
        start_s = start_s + DAY_S if start_s < -DAY_S / 2 else max(start_s, 0)
        result.append(replace(cue, start_s=start_s, end_s=start_s))
    return result


def _with_an_end(cue: Cue, following: Cue | None) -> Cue:
    """It lasts until the next, unless that is so far off that there was a pause."""
    length = spoken_length(words_of(cue.text))
    if following and 0 < following.start_s - cue.start_s <= LONGEST_WORD_S * length:
        return replace(cue, end_s=following.start_s)
    return replace(cue, end_s=cue.start_s + WORD_S * length)
