"""Choosing the input that plays a file."""

from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.inputs.recording import Recording
from taf_engine.live.inputs.text import TextInput
from taf_engine.live.playhead import Playhead
from taf_engine.text.languages import language
from taf_engine.transcripts.read.transcript import is_transcript, read_transcript
from taf_engine.transcripts.timing import WORDS_PER_MINUTE

DOCUMENTS = (
    *(".tsv", ".csv", ".xlsx", ".rtf", ".doc", ".docx", ".odt", ".pptx", ".pdf", ".html", ".xml"),
    *(".ttml", ".dfxp", ".smi", ".scc", ".stl", ".sub"),
)


def open_input(
    path: Path,
    source: str,
    realtime: bool,
    words_per_minute: int = WORDS_PER_MINUTE,
    playhead: Playhead | None = None,
    track: int | None = None,
) -> AudioInput | TextInput:
    """A transcript, or else a recording.

    With `realtime` it follows the `playhead`.
    """
    playhead = playhead or Playhead()
    if path.suffix.lower() in DOCUMENTS and path.exists():
        raise TafError(f"Cannot read {path}: save it as plain text, SRT or WebVTT first.")
    if is_transcript(path):
        return TextInput(
            read_transcript(path, language(source), words_per_minute), realtime, playhead
        )
    return AudioInput(Recording(path, realtime, playhead, source, track))
