"""The JSON of Whisper and its offshoots."""

import json
import re
from typing import Any

from taf_engine.text.words import joined, words_of
from taf_engine.transcripts.files import tidy
from taf_engine.transcripts.timing import MAX_S, WORD_S, Cue, size

_LISTS = ("segments", "transcription", "chunks", "words")
"""The keys that hold the text.

They are those of openai-whisper and WhisperX, whisper.cpp, transformers and OpenAI's service.
"""


def is_json(opening: str) -> bool:
    return bool(re.match(r'(\[\s*)?\{\s*"', opening))


def read_whisper(text: str) -> list[Cue]:
    cues: list[Cue] = []
    for segment in _segments(_parse(text)):
        cues.append(_cue(segment, cues[-1].end_s if cues else 0.0))
    return cues


def _parse(text: str) -> Any:
    try:
        return json.loads(text, parse_int=float)
    except json.JSONDecodeError as error:
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        fault = "breaks off" if cut else "is not valid"
        raise ValueError(f"its JSON {fault} at line {error.lineno}") from error
    except RecursionError as error:
        raise ValueError("its JSON is nested too deeply") from error


def _segments(stored: Any) -> list[dict[str, Any]]:
    if isinstance(stored, dict):
        lists = [stored[key] for key in _LISTS if stored.get(key)]
        if lists:
            stored = lists[0]
        elif "text" in stored:
            stored = [stored]
    if not isinstance(stored, list) or not all(isinstance(segment, dict) for segment in stored):
        raise ValueError("it is JSON, but has no list of segments as Whisper writes it")
    return stored


def _cue(segment: dict[str, Any], reached_s: float) -> Cue:
    listed = segment.get("words")
    words = [word for word in listed if isinstance(word, dict)] if isinstance(listed, list) else []
    text = _text(segment) or joined(_text(word).strip() for word in words)
    marks = _marks(words)
    start_s, end_s = _times(segment)
    if start_s is None:
        start_s = marks[0][1] if marks else reached_s
    if end_s is None or end_s < start_s:
        if marks:
            end_s = max(start_s, *(time_s for _, time_s in marks))
        else:
            end_s = start_s + WORD_S * len(words_of(text))
    return Cue(start_s, end_s, text, str(segment.get("speaker") or ""), marks)


def _marks(words: list[dict[str, Any]]) -> tuple[tuple[int, float], ...]:
    """When the words start and end, as `Cue.marks` holds it. Not every word has times."""
    marks = []
    rest = 0
    for word in reversed(words):
        start_s, end_s = _times(word)
        marks.append((rest, end_s))
        rest += size(_text(word))
        marks.append((rest, start_s))
    return tuple((rest, time_s) for rest, time_s in reversed(marks) if time_s is not None)


def _text(entry: dict[str, Any]) -> str:
    text = entry.get("text", entry.get("word"))
    if not isinstance(text, str):
        return ""
    return tidy(text.encode(errors="replace").decode())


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
