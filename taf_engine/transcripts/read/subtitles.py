"""Reading SRT, WebVTT and ASS, as tools really write them. A `ValueError` says what is wrong with a file."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from taf_engine.transcripts.timing import Cue, size

LONGEST_WORD_S = 1.0
"""A stamp tells only when a word starts. Any more time before the next is a pause."""

_TIME = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"
TIMING = re.compile(rf"[\s\ufeff]*({_TIME})\s*(?:-{{1,3}}>|[–—]>|→)\s*({_TIME})(?![\d:.,])")
_BROKEN_TIMING = re.compile(r"\s*-?\d+:\d[\d:.,]*\s*-->")
_BEGUN_TIMING = re.compile(r"\s*\d[\d:.,]{0,20}[ >-]{0,9}[\d:.,]{0,20}")
_STAMP = re.compile(f"<({_TIME})>")
_VOICE = re.compile(r"<v[. ]([^<>]{1,200})>")
_TAG = re.compile(r"<rt>[^<>]*|</?[A-Za-z][^<>\n]{0,400}>|\{(?:\\|[A-Za-z]:)[^{}]*\}")
_ENTITY = re.compile(r"&#?\w{1,32};")
_DRAWING = re.compile(r"\{[^{}]{0,400}\\p[1-9][^{}]{0,400}\}[^{]*")
_ASS_COLUMNS = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"


def read_cues(text: str) -> list[Cue]:
    """SRT or WebVTT. Tools mix the two, and put blank lines inside a cue, so only the timing lines are trusted."""
    lines = text.split("\n")
    timings = {index: match for index, line in enumerate(lines) if (match := TIMING.match(line))}
    _check_whole(lines, timings)
    if not timings:
        return []
    web = text.lstrip().startswith("WEBVTT")
    numbered = _last_text(lines[: min(timings)]).isdecimal()
    cues = []
    for index, following in pairwise([*timings, len(lines)]):
        body = lines[index + 1 : following]
        body = _without_name(body, web, numbered) if following in timings else body
        start_s, end_s = map(_seconds, timings[index].groups())
        cues.append(
            _cue(start_s, end_s, "\n".join(_without_notes(body) if web else filter(None, body)))
        )
    return _shown(cues, text)


def read_ass(text: str) -> list[Cue]:
    columns, cues = _names(_ASS_COLUMNS), []
    for number, line in enumerate(text.split("\n"), start=1):
        kind, _, rest = line.strip().partition(":")
        if kind == "Format" and {"start", "end", "text"} <= set(_names(rest)):
            columns = _names(rest)
        elif kind == "Dialogue":
            row = dict(
                zip(columns, map(str.strip, rest.split(",", len(columns) - 1)), strict=False)
            )
            if len(row) < len(columns) or not all(
                re.fullmatch(_TIME, row[key]) for key in ("start", "end")
            ):
                raise ValueError(f"line {number} is cut short, or has no proper times")
            spoken = re.sub(r"(?<!\\)\{[^{}]*\}", "", _DRAWING.sub("", row["text"]))
            spoken = re.sub(r"\\([{}])", r"\1", _breaks(spoken.replace(r"\n", "\n")))
            cues.append(
                Cue(_seconds(row["start"]), _seconds(row["end"]), spoken, row.get("name", ""))
            )
    # Lines may stand in any order, and an effect draws one line in several layers.
    return _shown(sorted(dict.fromkeys(cues), key=lambda cue: cue.start_s), text)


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


def _without_name(body: list[str], web: bool, numbered: bool) -> list[str]:
    """Drop the number or name of the next cue."""
    filled = [index for index, line in enumerate(body) if line.strip()]
    if numbered and _last_text(body).isdecimal():
        return body[: filled[-1]]
    if web and len(body) > 1 and not body[-2].strip() and (body[-1].strip() or not body[-2]):
        return body[:-1]
    return body


def _without_notes(body: Sequence[str]) -> Iterator[str]:
    in_note = False
    for before, line in pairwise(["text", *body]):
        if not before.strip():
            in_note = bool(re.match(r"NOTE(\s|$)|(STYLE|REGION)\s*$|\ufeff?WEBVTT", line))
        if line and not in_note:
            yield line


def _cue(start_s: float, end_s: float, payload: str) -> Cue:
    parts = _STAMP.split(payload)
    pieces = [_plain(piece) for piece in parts[::2]]
    marks, rest = [], sum(map(size, pieces))
    times = [start_s, *map(_seconds, parts[1::2]), end_s]
    for piece, (from_s, to_s) in (
        zip(pieces, pairwise(times), strict=True) if len(pieces) > 1 else ()
    ):
        marks.append((rest, from_s))
        rest -= size(piece)
        marks.append(
            (rest, min(to_s, from_s + LONGEST_WORD_S * len(piece.split("\n")[-1].split())))
        )
    voice = _VOICE.search(payload)
    return Cue(start_s, end_s, "".join(pieces), voice[1] if voice else "", tuple(marks))


def _plain(text: str) -> str:
    text = _breaks(_TAG.sub("", re.sub(r"(?i)<br ?/?>", "\n", text)))
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def _breaks(text: str) -> str:
    return text.replace(r"\N", "\n").replace(r"\h", " ")


def _shown(cues: list[Cue], source: str) -> list[Cue]:
    if "<font" in source or "{\\" in source:
        # A subtitler hides notes in cues of no duration. A recogniser, which styles nothing, puts real words there.
        cues = [cue for cue in cues if cue.end_s != cue.start_s]
    if "<u>" not in source and "<font" not in source:
        return cues
    # Whisper's --highlight_words gives a cue again for each of its words.
    runs = (list(run) for _, run in groupby(cues, key=lambda cue: cue.text))
    return [
        cue
        for run in runs
        for cue in ([replace(run[0], end_s=run[-1].end_s)] if _highlights(run) else run)
    ]


def _highlights(run: Sequence[Cue]) -> bool:
    return len(run) >= len(run[0].text.split()) > 1 and all(
        one.end_s == other.start_s for one, other in pairwise(run)
    )


def _names(columns: str) -> list[str]:
    return [name.strip().lower() for name in columns.split(",")]


def _seconds(stamp: str) -> float:
    parts = reversed(stamp.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**power for power, part in enumerate(parts)), 3)
