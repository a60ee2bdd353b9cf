"""The formats that a transcript can be read from. Each has a file beside this, and a row here."""

from collections.abc import Callable
from dataclasses import dataclass

from taf_engine.transcripts.read.ass import is_ass, read_ass
from taf_engine.transcripts.read.markdown import is_markdown
from taf_engine.transcripts.read.srt_vtt import is_srt_or_vtt, read_srt_or_vtt
from taf_engine.transcripts.read.stamped import is_stamped, read_stamped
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
    max_characters: int | None = 10_000_000
    """It is read whole, which takes many times its size. None leaves only the limit of a file."""


OPENING_CHARACTERS = 4000
PLAIN = Format(("", ".txt", ".text"), max_characters=None)
MARKDOWN = Format((".md", ".markdown"), is_markdown, suffix_decides=True, max_characters=2_000_000)
FORMATS = (
    Format((".ass", ".ssa"), is_ass, read_ass, may_roll=True),
    Format((".json",), is_json, read_whisper, suffix_decides=True, max_characters=None),
    Format((".srt", ".vtt", ".webvtt"), is_srt_or_vtt, read_srt_or_vtt, may_roll=True),
    MARKDOWN,
    Format((".sbv", ".lrc"), is_stamped, read_stamped, may_roll=True),
    PLAIN,
)


def format_of(text: str, suffix: str) -> Format:
    """By the content where it tells, and otherwise by the suffix.

    Standard input has no name, and an editor may have added .txt.
    """
    opening = text[:OPENING_CHARACTERS].lstrip()
    for row in FORMATS:
        if row.recognises(opening) or (row.suffix_decides and suffix in row.suffixes):
            return row
    return next((row for row in FORMATS if suffix in row.suffixes), PLAIN)
