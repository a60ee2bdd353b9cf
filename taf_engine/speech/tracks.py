"""Which of a file's sound tracks to caption. They are counted from 1, as players show them."""

from collections.abc import Sequence
from dataclasses import dataclass

from taf_engine.errors import TafError
from taf_engine.text.languages import LANGUAGES


@dataclass(frozen=True)
class Track:
    number: int
    tag: str
    """Its language as the file gives it, such as "ger", "deu" or "de-AT". It may be empty."""
    is_default: bool = False
    is_extra: bool = False
    """A commentary, or a description for those who cannot see the picture."""

    def __str__(self) -> str:
        return f"{self.number} ({self.tag})" if self.tag else str(self.number)

    def is_in(self, code: str) -> bool:
        language = LANGUAGES.get(code)
        codes = (code, language.long_code, *language.other_codes) if language else ()
        return self.tag.lower().partition("-")[0] in codes


def choose_track(tracks: Sequence[Track], source: str, number: int | None = None) -> Track:
    """The one with that number, else the one in the source language, else the default one."""
    if number is None:
        return max(
            tracks, key=lambda each: (not each.is_extra, each.is_in(source), each.is_default)
        )
    if not 1 <= number <= len(tracks):
        raise TafError(f"There is no sound track {number}, only {', '.join(map(str, tracks))}.")
    return tracks[number - 1]
