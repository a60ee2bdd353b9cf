"""Any transcript as timed words."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from taf_engine.errors import TafError
from taf_engine.events import TimedWord
from taf_engine.text.languages import Language
from taf_engine.text.sentences import has_ending
from taf_engine.text.words import is_unspaced, spoken_length
from taf_engine.transcripts.files import read_text
from taf_engine.transcripts.read import labels
from taf_engine.transcripts.read.plain import passages
from taf_engine.transcripts.read.rolling import unrolled
from taf_engine.transcripts.read.subtitles import TIMING, read_ass, read_cues
from taf_engine.transcripts.read.whisper_json import read_whisper
from taf_engine.transcripts.timing import WORDS_PER_MINUTE, Cue, timed_words

SUFFIXES = ("", ".txt", ".text", ".md", ".srt", ".vtt", ".webvtt", ".ass", ".ssa", ".json")
BREATH_WORDS = 1.5
"""The rest after a sentence of untimed text."""
PAUSE_S, LONG_PAUSE_S = 1.6, 4.0
"""Silence that ends a sentence, and that which does so even where the text reads on."""

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")  # in text that a program printed for a terminal


class Transcript(Protocol):
    def passages(self) -> Iterator[list[TimedWord]]:
        """Runs of words after each of which a sentence ends, with or without punctuation."""


@dataclass(frozen=True)
class Untimed:
    text: str
    words_per_minute: int = WORDS_PER_MINUTE

    def passages(self) -> Iterator[list[TimedWord]]:
        word_s, reached_s = 60 / self.words_per_minute, 0.0
        for words in passages(self.text):
            timed = []
            for word in words:
                end_s = reached_s + word_s * spoken_length([word])
                timed.append(TimedWord(word, round(reached_s, 3), round(end_s, 3)))
                reached_s = end_s + word_s * BREATH_WORDS * has_ending(word)
            yield timed


@dataclass(frozen=True)
class Timed:
    cues: Sequence[Cue]

    def passages(self) -> Iterator[list[TimedWord]]:
        punctuated = (
            sum(has_ending(cue.text.rstrip()[-8:]) for cue in self.cues) > len(self.cues) / 20
        )
        passage: list[TimedWord] = []
        speaker = ""
        for cue, words in zip(self.cues, timed_words(self.cues), strict=True):
            # With neither spaces nor punctuation, a cue's end is the only sign of a sentence's.
            afresh = cue.speaker not in ("", speaker) or (not punctuated and is_unspaced(cue.text))
            speaker = cue.speaker or speaker
            for word in words:
                pause_s = LONG_PAUSE_S if punctuated and word.text[0].islower() else PAUSE_S
                if passage and (afresh or word.start - passage[-1].end >= pause_s):
                    yield passage
                    passage = []
                passage.append(word)
                afresh = False
        if passage:
            yield passage


def read_transcript(
    path: Path, language: Language, words_per_minute: int = WORDS_PER_MINUTE
) -> Transcript:
    text = unicodedata.normalize("NFC", _COLOUR.sub("", read_text(path, language)))
    text = re.sub(r"\r{0,2}\n|\r", "\n", text)
    try:
        if not text.strip():
            raise ValueError("it is empty")
        if not (read := _reader(text, path.suffix.lower())):
            return Untimed(labels.without_speakers(text), words_per_minute)
        if not (cues := read(text)):
            raise ValueError("it has no timed text. If it is plain text, name it .txt")
        if not (cues := labels.spoken(cues if read is read_whisper else unrolled(cues))):
            raise ValueError("it has no spoken words")
    except ValueError as error:
        raise TafError(f"Cannot read {path}: {error}.") from error
    return Timed(cues)


def _reader(text: str, suffix: str) -> Callable[[str], list[Cue]] | None:
    """By the content where it tells, since standard input has no name, and an editor may have added .txt."""
    opening = text[:2000].lstrip()
    if re.match(r"(?i)\[(script info|events)\]", opening):
        return read_ass
    if re.match(r'(\[\s*)?\{\s*"', opening) or suffix == ".json":
        return read_whisper
    if opening.startswith("WEBVTT") or any(map(TIMING.match, opening.split("\n")[:4])):
        return read_cues
    return {
        ".srt": read_cues,
        ".vtt": read_cues,
        ".webvtt": read_cues,
        ".ass": read_ass,
        ".ssa": read_ass,
    }.get(suffix)
