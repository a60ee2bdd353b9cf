"""Any transcript as timed words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Protocol

from taf_engine.errors import TafError
from taf_engine.events import TimedWord
from taf_engine.text.languages import Language
from taf_engine.text.sentences import has_ending
from taf_engine.text.words import is_unspaced, spoken_length
from taf_engine.transcripts.files import read_text
from taf_engine.transcripts.mistimed import in_order
from taf_engine.transcripts.read import labels
from taf_engine.transcripts.read.formats import (
    FORMATS,
    MARKDOWN,
    OPENING_CHARACTERS,
    PLAIN,
    Format,
    format_of,
)
from taf_engine.transcripts.read.markdown import without_markdown
from taf_engine.transcripts.read.plain import parts, passages
from taf_engine.transcripts.read.rolling import unrolled
from taf_engine.transcripts.timing import WORDS_PER_MINUTE, Cue, timed_words

SUFFIXES = tuple(suffix for row in FORMATS for suffix in row.suffixes)
BREATH_WORDS = 1.5
"""The rest after a sentence of untimed text."""
PAUSE_S = 1.6
"""Silence that ends a sentence."""
LONG_PAUSE_S = 4.0
"""Silence that does so even where the text reads on."""
MEASURED_CHARACTERS = 1_000_000
"""The length in time of a longer text is judged from this much of it."""
MAX_CUE_CHARACTERS = 1_000_000


class Transcript(Protocol):
    @property
    def duration_s(self) -> float: ...

    def passages(self) -> Iterator[list[TimedWord]]:
        """Runs of words after each of which a sentence ends, with or without punctuation."""


@dataclass(frozen=True)
class Untimed:
    text: str
    words_per_minute: int = WORDS_PER_MINUTE
    may_name_speakers: bool = False

    @property
    def duration_s(self) -> float:
        opening = replace(self, text=self.text[:MEASURED_CHARACTERS])
        end_s = max((words[-1].end for words in opening.passages()), default=0.0)
        return end_s * max(len(self.text) / MEASURED_CHARACTERS, 1)

    def passages(self) -> Iterator[list[TimedWord]]:
        word_s = 60 / self.words_per_minute
        reached_s = 0.0
        texts = parts(self.text)
        if self.may_name_speakers:
            texts = map(labels.without_speakers, texts)
        for words in chain.from_iterable(map(passages, texts)):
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

    @property
    def duration_s(self) -> float:
        return max((words[-1].end for words in timed_words(self.cues) if words), default=0.0)

    def passages(self) -> Iterator[list[TimedWord]]:
        endings = sum(cue.ends_a_sentence for cue in self.cues)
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


def is_transcript(path: Path) -> bool:
    """By its extension, or else by how it opens: "talk.log" may be what Whisper printed."""
    if path.suffix.lower() in SUFFIXES:
        return True
    if not path.is_file():  # what is read from a pipe is gone
        return False
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            opening = file.read(OPENING_CHARACTERS)
    except OSError:
        return False
    return "\0" not in opening and format_of(opening, "") is not PLAIN


def read_transcript(
    path: Path, language: Language, words_per_minute: int = WORDS_PER_MINUTE
) -> Transcript:
    text = read_text(path, language)
    try:
        return _parse(text, path.suffix.lower(), words_per_minute)
    except ValueError as error:
        raise TafError(f"Cannot read {path}: {error}.") from error


def _parse(text: str, suffix: str, words_per_minute: int) -> Transcript:
    if not text or text.isspace():
        raise ValueError("it is empty")
    found = _checked_format(text, suffix)
    if found is MARKDOWN:
        text = without_markdown(text)
        if not text.strip():
            raise ValueError("it has no spoken words")
        found = _checked_format(text, "")
    if not found.read:
        return Untimed(text, words_per_minute, may_name_speakers=True)
    cues = found.read(text)
    if not cues:
        raise ValueError("it has no timed text. If it is plain text, name it .txt")
    if any(len(cue.text) > MAX_CUE_CHARACTERS for cue in cues):
        raise ValueError(f"a cue is longer than the limit of {MAX_CUE_CHARACTERS:,} characters")
    cues = in_order(cues)
    if found.may_roll:
        cues = unrolled(cues)
    cues = labels.spoken(cues)
    if not cues:
        raise ValueError("it has no spoken words")
    return Timed(cues)


def _checked_format(text: str, suffix: str) -> Format:
    found = format_of(text, suffix)
    if found.max_characters and len(text) > found.max_characters:
        raise ValueError(
            f"it is larger than the limit of {found.max_characters:,} characters for its format"
        )
    return found
