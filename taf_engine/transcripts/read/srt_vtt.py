"""SRT and WebVTT, as tools really write them.

Tools mix the two, and put blank lines inside a cue, so only the timing lines are trusted.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from taf_engine.transcripts.read.markup import (
    TIME,
    closed_tags,
    seconds,
    with_breaks,
    without_notes,
    without_tags,
)
from taf_engine.transcripts.timing import LONGEST_WORD_S, Cue, size
from taf_engine.transcripts.write.srt import BRACES

_TIMING = re.compile(rf"[\s\ufeff]*({TIME})\s*(?:-{{1,3}}>|[–—]>|→)\s*({TIME})(?![\d:.,])")
_BROKEN_TIMING = re.compile(r"\s*-?\d+:\d[\d:.,]*\s*-->")
_BEGUN_TIMING = re.compile(r"\s*\d[\d:.,]{0,20}[ >-]{0,9}[\d:.,]{0,20}")
_STAMP = re.compile(f"<({TIME})>")
_VOICE = re.compile(r"(?<!\w)<v[. ]([^<>]{1,200})>")
_UNSPOKEN = re.compile(r"<rt>[^<>]*|\{(?:\\|[CcFfoPSsYy]:(?! ))[^{}]*\}")
"""A reading above a character, an ASS override, or a MicroDVD style."""


def is_srt_or_vtt(opening: str) -> bool:
    first_lines = opening.split("\n")[:4]
    return opening.startswith("WEBVTT") or any(map(_TIMING.match, first_lines))


def read_srt_or_vtt(text: str) -> list[Cue]:
    lines = text.split("\n")
    timings = {index: match for index, match in enumerate(map(_TIMING.match, lines)) if match}
    _check_whole(lines, timings)
    if not timings:
        return []
    is_vtt = text.lstrip().startswith("WEBVTT")
    numbered = _last_text(lines[: min(timings)]).isdecimal()
    cues = []
    payloads = []
    for index, following in pairwise([*timings, len(lines)]):
        body = lines[index + 1 : following]
        if following in timings:
            body = _without_name(body, is_vtt, numbered)
        payload = "\n".join(_without_comments(body) if is_vtt else filter(None, body))
        start_s, end_s = map(seconds, timings[index].groups())
        cues.append(_cue(start_s, end_s, payload))
        payloads.append(payload)
    return without_notes(list(_without_highlights(cues, payloads)), text)


def _check_whole(lines: Sequence[str], timings: dict[int, re.Match[str]]) -> None:
    last = max(timings, default=-1)
    rest = [index for index in range(last + 1, len(lines)) if lines[index].strip()]
    if last == len(lines) - 1:
        raise ValueError(f"it breaks off at line {len(lines)}, before the text of a cue")
    if rest and _BEGUN_TIMING.fullmatch(lines[rest[-1]]):
        # A cue's text may be a number too, but the next cue begins after a blank line.
        opened = [index for index in rest[-2:] if index > rest[0] and not lines[index - 1].strip()]
        if opened or not timings:
            raise ValueError(f"it breaks off at line {rest[-1] + 1}, in the times of a cue")
    for index, line in enumerate(lines):
        if index not in timings and _BROKEN_TIMING.match(line):
            raise ValueError(
                f"the times on line {index + 1} are not like 00:01:02.500 --> 00:01:04.000"
            )


def _last_text(lines: Sequence[str]) -> str:
    return next(filter(None, (line.strip(" \t\ufeff") for line in reversed(lines))), "")


def _without_name(body: list[str], is_vtt: bool, numbered: bool) -> list[str]:
    """Drop the number or name of the next cue."""
    if numbered and _last_text(body).isdecimal():
        filled = [index for index, line in enumerate(body) if line.strip()]
        return body[: filled[-1]]
    if is_vtt and len(body) > 1:
        gap, name = body[-2:]
        # A line of spaces parts a name from the text, but only an empty one parts a blank name.
        if not gap or (gap.isspace() and name.strip()):
            return body[:-1]
    return body


def _without_comments(body: Sequence[str]) -> Iterator[str]:
    in_note = False
    for before, line in pairwise(["text", *body]):
        if not before.strip():
            in_note = bool(re.match(r"NOTE(\s|$)|(STYLE|REGION)\s*$|\ufeff?WEBVTT", line))
        if line and not in_note:
            yield line


def _cue(start_s: float, end_s: float, payload: str) -> Cue:
    parts = _STAMP.split(payload)
    closed = closed_tags(payload)
    pieces = [_plain(piece, closed) for piece in parts[::2]]
    stamps = [seconds(stamp) for stamp in parts[1::2]]
    marks = _marks(pieces, [start_s, *stamps, end_s]) if stamps else ()
    voice = _VOICE.search(payload)
    return Cue(start_s, end_s, "".join(pieces), voice[1] if voice else "", marks)


def _marks(pieces: Sequence[str], times: Sequence[float]) -> tuple[tuple[int, float], ...]:
    """When each piece between a cue's stamps starts and ends, as `Cue.marks` holds it."""
    marks = []
    rest = sum(map(size, pieces))
    for piece, (from_s, to_s) in zip(pieces, pairwise(times), strict=True):
        marks.append((rest, from_s))
        rest -= size(piece)
        words = piece.split("\n")[-1].split()
        marks.append((rest, min(to_s, from_s + LONGEST_WORD_S * len(words))))
    return tuple(marks)


def _plain(text: str, closed: set[str]) -> str:
    text = without_tags(with_breaks(_UNSPOKEN.sub("", text)), closed)
    for brace, written in BRACES.items():
        text = text.replace(written, brace)
    return text


def _without_highlights(cues: Sequence[Cue], payloads: Sequence[str]) -> Iterator[Cue]:
    """Whisper's --highlight_words gives a cue again for each word, with the tags moved on."""
    for text, alike in groupby(zip(cues, payloads, strict=True), key=lambda pair: pair[0].text):
        run, tagged = zip(*alike, strict=True)
        unbroken = all(one.end_s == other.start_s for one, other in pairwise(run))
        if unbroken and 1 < len(text.split()) <= len(set(tagged)):
            yield replace(run[0], end_s=run[-1].end_s)
        else:
            yield from run
