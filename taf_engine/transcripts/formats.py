"""The formats that a talk can be written in. Each has a file in `write/`, and a row here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.ass import ass
from taf_engine.transcripts.write.lag_log import lag_log
from taf_engine.transcripts.write.page import page
from taf_engine.transcripts.write.srt import srt
from taf_engine.transcripts.write.text import text
from taf_engine.transcripts.write.webvtt import vtt

__all__ = ["FORMATS", "Format", "ass", "page", "srt", "text", "vtt"]


@dataclass(frozen=True)
class Format:
    label: str
    """Its entry in a file dialog."""
    write: Callable[..., str]
    """Gives the whole text of a file, from a talk and one of its languages."""
    takes_path: bool = False
    """Whether `write` is given the file's path as well."""

    def content(self, talk: Talk, lang: str, path: Path) -> str:
        return self.write(talk, lang, path) if self.takes_path else self.write(talk, lang)


FORMATS = {
    ".srt": Format("SubRip subtitles (*.srt)", srt),
    ".vtt": Format("WebVTT subtitles (*.vtt)", vtt),
    ".ass": Format("ASS subtitles (*.ass)", ass),
    ".txt": Format("Text (*.txt)", text),
    ".html": Format("Both languages side by side (*.html)", page),
    ".log": Format("Log for OmniSTEval (*.log)", lag_log, takes_path=True),
}
"""By suffix, in the order in which a file dialog offers them."""
