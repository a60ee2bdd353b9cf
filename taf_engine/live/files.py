"""Choosing the input that plays a file."""

from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.languages import language
from taf_engine.live.audio import AudioInput, Recording
from taf_engine.live.text import TextInput
from taf_engine.transcripts.files import read_text

TEXT = ("", ".txt", ".text", ".md")
NOT_PLAIN = (".srt", ".vtt", ".ass", ".ssa", ".json", ".tsv", ".csv", ".rtf", ".doc", ".docx", ".odt", ".pdf", ".html")


def open_input(path: Path, source: str, realtime: bool) -> AudioInput | TextInput:
    """Plain text by its extension, and anything else as a recording."""
    if path.suffix.lower() in TEXT:
        return TextInput(read_text(path, language(source)), realtime)
    if path.suffix.lower() in NOT_PLAIN and path.exists():
        raise TafError(f"Cannot read {path}: only plain text and recordings can be replayed.")
    return AudioInput(Recording(path, realtime))
