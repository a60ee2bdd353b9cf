"""Putting a cue with a mistyped time back between its neighbours, so that no other has to move."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from taf_engine.transcripts.timing import HOUR_S, LONGEST_WORD_S, Cue

OVERLAP_S = 5.0
"""A cue may start this much before the one above it. More is a mistake."""
LONGEST_S = 600.0
"""No cue stays on this much longer than its words take."""
MOST_IN_A_ROW = 5
"""More cues than this with the same fault are a part of the file with its own clock."""


def in_order(cues: Sequence[Cue]) -> list[Cue]:
    mended = list(map(_with_a_likely_length, cues))
    for index in range(1, len(mended)):
        if mended[index].start_s < mended[index - 1].start_s - OVERLAP_S:
            _move_strays(mended, index)
    return mended


def _with_a_likely_length(cue: Cue) -> Cue:
    """Only one of its two times may be mistyped. Its neighbours will show whether the start was."""
    longest_s = LONGEST_S + LONGEST_WORD_S * len(cue.text)
    length_s = cue.end_s - cue.start_s
    if -OVERLAP_S <= length_s <= longest_s or length_s % HOUR_S > longest_s:
        return cue
    if length_s < 0 <= cue.start_s + length_s // HOUR_S * HOUR_S:
        return replace(cue, start_s=round(cue.start_s + length_s // HOUR_S * HOUR_S, 3))
    return replace(cue, end_s=round(cue.start_s + length_s % HOUR_S, 3))


def _move_strays(cues: list[Cue], fall: int) -> None:
    """The time falls back at `fall`. The fault is in the fewest cues before it or from it on."""
    for count in range(1, MOST_IN_A_ROW + 1):
        runs = (range(fall - count, fall), range(fall, fall + count))
        fitting = [run for run in runs if _leaves_order(cues, run)]
        if fitting:
            run = min(fitting, key=lambda run: _span_without(cues, run, fall))
            cues[run.start : run.stop] = _moved(cues, run)
            return


def _leaves_order(cues: Sequence[Cue], run: range) -> bool:
    if run.start < 0 or run.stop > len(cues) or len(run) == len(cues):
        return False
    if run.start == 0 or run.stop == len(cues):
        return True
    return cues[run.start - 1].start_s <= cues[run.stop].start_s


def _span_without(cues: Sequence[Cue], run: range, fall: int) -> float:
    near = range(max(fall - len(run) - 1, 0), min(fall + len(run) + 1, len(cues)))
    times = [cues[index].start_s for index in near if index not in run]
    return max(times) - min(times)


def _moved(cues: Sequence[Cue], run: range) -> list[Cue]:
    """By whole hours or minutes if that puts them in the gap, and otherwise to the gap's start."""
    strays = cues[run.start : run.stop]
    first, last = strays[0], strays[-1]
    before = cues[run.start - 1] if run.start else Cue(0, 0, "")
    until_s = cues[run.stop].start_s if run.stop < len(cues) else float("inf")
    # At the start of a file, the gap is open to the front.
    near_s = before.start_s if run.start else until_s
    for step_s in (HOUR_S, 60):
        steps = (first.start_s - near_s) // step_s + (0 if run.start else 1)
        shift_s = -steps * step_s
        fits = before.start_s <= first.start_s + shift_s and last.start_s + shift_s <= until_s
        if fits and abs(first.start_s + shift_s - near_s) <= LONGEST_S:
            return [_shifted(cue, shift_s) for cue in strays]
    from_s = min(before.end_s, until_s) if run.start else max(until_s - _length_s(strays), 0)
    return _packed(strays, from_s, until_s)


def _length_s(cues: Sequence[Cue]) -> float:
    return sum(max(cue.end_s - cue.start_s, 0) for cue in cues)


def _packed(cues: Sequence[Cue], from_s: float, until_s: float) -> list[Cue]:
    """One straight after the other, as far as there is room."""
    times = [min(from_s + _length_s(cues[:count]), until_s) for count in range(len(cues) + 1)]
    spans = zip(cues, pairwise(times), strict=True)
    return [replace(cue, start_s=start, end_s=end, marks=()) for cue, (start, end) in spans]


def _shifted(cue: Cue, shift_s: float) -> Cue:
    start_s, end_s = round(cue.start_s + shift_s, 3), round(cue.end_s + shift_s, 3)
    # Stamps inside a cue may have been right all along.
    marks = [(rest, t if start_s <= t <= end_s else t + shift_s) for rest, t in cue.marks]
    return replace(cue, start_s=start_s, end_s=end_s, marks=tuple(marks))
