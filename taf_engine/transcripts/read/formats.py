"""The formats that a transcript can be read from. Each has a file beside this, and a row here."""

from collections.abc import Callable
from dataclasses import dataclass

from taf_engine.transcripts.read.ass import is_ass, read_ass
from taf_engine.transcripts.read.srt_vtt import is_srt_or_vtt, read_srt_or_vtt
from taf_engine.transcripts.read.whisper_json import is_json, read_whisper
from taf_engine.transcripts.timing import Cue


@dataclass(frozen=True)
class Format:
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool] = lambda _: False
    """Whether a text that opens like this has the format."""
    read: Callable[[str], list[Cue]] | None = None
    """Gives the cues, or a `ValueError` that says what is wrong. Plain text has no cues."""
    may_roll: bool = False
    """Whether a cue may show again what the one before it showed."""
    suffix_decides: bool = False
    """Whether its suffix counts for more than the content of a later row."""


PLAIN = Format(("", ".txt", ".text", ".md"))
FORMATS = (
    Format((".ass", ".ssa"), is_ass, read_ass, may_roll=True),
    Format((".json",), is_json, read_whisper, suffix_decides=True),
    Format((".srt", ".vtt", ".webvtt"), is_srt_or_vtt, read_srt_or_vtt, may_roll=True),
    PLAIN,
)


def format_of(text: str, suffix: str) -> Format:
    """By the content where it tells, and otherwise by the suffix.

    Standard input has no name, and an editor may have added .txt.
    """
    opening = text[:2000].lstrip()
    for row in FORMATS:
        if row.recognises(opening) or (row.suffix_decides and suffix in row.suffixes):
            return row
    return next((row for row in FORMATS if suffix in row.suffixes), PLAIN)
