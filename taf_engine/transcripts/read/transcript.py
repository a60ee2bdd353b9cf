"""Any transcript as timed words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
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
from taf_engine.transcripts.read.formats import FORMATS, format_of
from taf_engine.transcripts.read.plain import passages
from taf_engine.transcripts.read.rolling import unrolled
from taf_engine.transcripts.timing import WORDS_PER_MINUTE, Cue, timed_words

SUFFIXES = tuple(suffix for row in FORMATS for suffix in row.suffixes)
BREATH_WORDS = 1.5
"""The rest after a sentence of untimed text."""
PAUSE_S = 1.6
"""Silence that ends a sentence."""
LONG_PAUSE_S = 4.0
"""Silence that does so even where the text reads on."""

_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")  # in text that a program printed for a terminal


class Transcript(Protocol):
    def passages(self) -> Iterator[list[TimedWord]]:
        """Runs of words after each of which a sentence ends, with or without punctuation."""


@dataclass(frozen=True)
class Untimed:
    text: str
    words_per_minute: int = WORDS_PER_MINUTE

    def passages(self) -> Iterator[list[TimedWord]]:
        word_s = 60 / self.words_per_minute
        reached_s = 0.0
        for words in passages(self.text):
            timed = []
            for word in words:
                end_s = reached_s + word_s * spoken_length([word])
                timed.append(TimedWord(word, round(reached_s, 3), round(end_s, 3)))
                reached_s = end_s
                if has_ending(word):
                    reached_s += word_s * BREATH_WORDS
            yield timed


@dataclass(frozen=True)
class Timed:
    cues: Sequence[Cue]

    def passages(self) -> Iterator[list[TimedWord]]:
        endings = sum(has_ending(cue.text.rstrip()[-8:]) for cue in self.cues)
        punctuated = endings > len(self.cues) / 20
        passage: list[TimedWord] = []
        speaker = ""
        for cue, words in zip(self.cues, timed_words(self.cues), strict=True):
            new_speaker = cue.speaker not in ("", speaker)
            # With neither spaces nor punctuation, a cue's end is the only sign of a sentence's.
            afresh = new_speaker or (not punctuated and is_unspaced(cue.text))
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
        return _parse(text, path.suffix.lower(), words_per_minute)
    except ValueError as error:
        raise TafError(f"Cannot read {path}: {error}.") from error


def _parse(text: str, suffix: str, words_per_minute: int) -> Transcript:
    if not text.strip():
        raise ValueError("it is empty")
    found = format_of(text, suffix)
    if not found.read:
        return Untimed(labels.without_speakers(text), words_per_minute)
    cues = found.read(text)
    if not cues:
        raise ValueError("it has no timed text. If it is plain text, name it .txt")
    if found.may_roll:
        cues = unrolled(cues)
    cues = labels.spoken(cues)
    if not cues:
        raise ValueError("it has no spoken words")
    return Timed(cues)
