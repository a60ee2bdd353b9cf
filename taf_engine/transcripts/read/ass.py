"""ASS and SSA subtitles."""

import re

from taf_engine.transcripts.read.markup import TIME, seconds, with_breaks, without_notes
from taf_engine.transcripts.timing import Cue

_USUAL_COLUMNS = "Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
_DRAWING = re.compile(r"\{[^{}]{0,400}\\p[1-9][^{}]{0,400}\}[^{]*")
_OVERRIDE = re.compile(r"(?<!\\)\{[^{}]*\}")
_ESCAPED_BRACE = re.compile(r"\\([{}])")


def is_ass(opening: str) -> bool:
    return bool(re.match(r"(?i)\[(script info|events)\]", opening))


def read_ass(text: str) -> list[Cue]:
    columns = _names(_USUAL_COLUMNS)
    cues = []
    for number, line in enumerate(text.split("\n"), start=1):
        kind, _, rest = line.strip().partition(":")
        if kind == "Format" and {"start", "end", "text"} <= set(_names(rest)):
            columns = _names(rest)
        elif kind == "Dialogue":
            cues.append(_cue(rest, columns, number))
    # Lines may stand in any order, and an effect draws one line in several layers.
    in_order = sorted(dict.fromkeys(cues), key=lambda cue: cue.start_s)
    return without_notes(in_order, text)


def _cue(dialogue: str, columns: list[str], number: int) -> Cue:
    cells = [cell.strip() for cell in dialogue.split(",", len(columns) - 1)]
    row = dict(zip(columns, cells, strict=False))
    if len(row) < len(columns) or not all(re.fullmatch(TIME, row[key]) for key in ("start", "end")):
        raise ValueError(f"line {number} is cut short, or has no proper times")
    return Cue(seconds(row["start"]), seconds(row["end"]), _plain(row["text"]), row.get("name", ""))


def _plain(text: str) -> str:
    text = _OVERRIDE.sub("", _DRAWING.sub("", text))
    text = with_breaks(text.replace(r"\n", "\n"))
    return _ESCAPED_BRACE.sub(r"\1", text)


def _names(columns: str) -> list[str]:
    return [name.strip().lower() for name in columns.split(",")]
