"""The JSON of Whisper and its offshoots. A `ValueError` says what is wrong with a file."""

import json
import unicodedata
from typing import Any

from taf_engine.text.words import joined, words_of
from taf_engine.transcripts.timing import MAX_S, WORDS_PER_MINUTE, Cue, size

WORD_S = 60 / WORDS_PER_MINUTE
"""What a word is taken to last where a segment has no end."""
_LISTS = ("segments", "transcription", "chunks", "words")
"""Where openai-whisper and WhisperX, whisper.cpp, transformers and OpenAI's service keep the text."""


def read_whisper(text: str) -> list[Cue]:
    try:
        stored = json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        raise ValueError(
            f"its JSON {'breaks off' if cut else 'is not valid'} at line {error.lineno}"
        ) from error
    except RecursionError as error:
        raise ValueError("its JSON is nested too deeply") from error
    if isinstance(stored, dict):
        stored = next(filter(None, map(stored.get, _LISTS)), [stored] if "text" in stored else None)
    if not isinstance(stored, list) or not all(isinstance(segment, dict) for segment in stored):
        raise ValueError("it is JSON, but has no list of segments as Whisper writes it")
    cues: list[Cue] = []
    for segment in stored:
        cues.append(_cue(segment, cues[-1].end_s if cues else 0.0))
    return cues


def _cue(segment: dict[str, Any], reached_s: float) -> Cue:
    listed = segment.get("words")
    words = [word for word in listed if isinstance(word, dict)] if isinstance(listed, list) else []
    text = _text(segment) or joined(_text(word).strip() for word in words)
    marks, rest = [], 0
    for word in reversed(words):
        start_s, end_s = _times(word)
        marks += [(rest, end_s), (rest := rest + size(_text(word)), start_s)]
    known = tuple((rest, time_s) for rest, time_s in reversed(marks) if time_s is not None)
    start_s, end_s = _times(segment)
    if start_s is None:
        start_s = known[0][1] if known else reached_s
    if end_s is None or end_s < start_s:
        end_s = max(
            [start_s + WORD_S * len(words_of(text)) * (not known), *(time_s for _, time_s in known)]
        )
    return Cue(start_s, end_s, text, str(segment.get("speaker") or ""), known)


def _text(entry: dict[str, Any]) -> str:
    text = entry.get("text", entry.get("word"))
    return (
        unicodedata.normalize("NFC", text.encode(errors="replace").decode())
        if isinstance(text, str)
        else ""
    )


def _times(entry: dict[str, Any]) -> tuple[float | None, float | None]:
    match entry:
        case {"offsets": {"from": start, "to": end}}:
            return _seconds(start, 1000), _seconds(end, 1000)
        case {"timestamp": [start, end]}:
            return _seconds(start), _seconds(end)
    return _seconds(entry.get("start")), _seconds(entry.get("end"))


def _seconds(value: Any, per_second: int = 1) -> float | None:
    try:
        seconds = float(value) / per_second
    except TypeError, ValueError:
        return None
    return seconds if 0 <= seconds < MAX_S else None
