"""What the subtitle formats share: times, line breaks, and cues that are only an effect."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from taf_engine.transcripts.timing import Cue

TIME = r"(?:\d{1,3}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"


def seconds(stamp: str) -> float:
    parts = reversed(stamp.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**power for power, part in enumerate(parts)), 3)


def with_breaks(text: str) -> str:
    """With ASS's hard line breaks and spaces written out. Converters leave them in SRT too."""
    return text.replace(r"\N", "\n").replace(r"\h", " ")


def without_effects(cues: list[Cue], source: str) -> list[Cue]:
    """Without hidden notes, and with a highlighted cue only once. `source` is the file's text."""
    if "<font" in source or "{\\" in source:
        # A subtitler hides notes in cues of no duration. A recogniser, which styles nothing, puts
        # real words there.
        cues = [cue for cue in cues if cue.end_s != cue.start_s]
    if "<u>" not in source and "<font" not in source:
        return cues
    kept = []
    for _, alike in groupby(cues, key=lambda cue: cue.text):
        run = list(alike)
        if _highlights(run):
            kept.append(replace(run[0], end_s=run[-1].end_s))
        else:
            kept += run
    return kept


def _highlights(run: Sequence[Cue]) -> bool:
    """Whisper's --highlight_words gives a cue again for each of its words."""
    if not 1 < len(run[0].text.split()) <= len(run):
        return False
    return all(one.end_s == other.start_s for one, other in pairwise(run))
