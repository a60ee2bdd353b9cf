"""Finding the language from the first seconds of speech."""

from collections.abc import Iterable, Sequence

import numpy as np

from taf_engine.errors import TafError
from taf_engine.protocols import SAMPLE_RATE, Floats, Recogniser
from taf_engine.speech.gate import FRAME_S, OPENS, Gate
from taf_engine.speech.listener import LEAD_S, PAUSE_S, SHORTEST_S
from taf_engine.text.languages import LANGUAGES

TRY_EVERY_S, ENOUGH_S = 2.0, 8.0
"""Seconds of voice between tries, and after which the best guess is taken."""
SURE = 0.85

type Placed = tuple[Floats, float]
"""A block of sound, and where in the input it starts."""


def identify(
    blocks: Iterable[Placed], recogniser: Recogniser, gate: Gate
) -> tuple[str, list[Placed]] | None:
    """The language, and the speech that was read to find it. None if there was no speech."""
    held: list[Placed] = []
    voice_s = tried_s = now_s = 0.0
    silence_s = PAUSE_S
    guess = ""
    for block, start_s in blocks:
        now_s = start_s - len(gate.leftover) / SAMPLE_RATE
        for frame, probability in gate(block):
            voiced = probability >= OPENS
            voice_s += FRAME_S * voiced
            silence_s = 0 if voiced else silence_s + FRAME_S
            held.append((frame, now_s))
            now_s += FRAME_S
            # Of a long silence, only enough stays to end one sentence and to lead into the next.
            if silence_s > PAUSE_S + 2 * LEAD_S and len(held) > (lead := round(LEAD_S / FRAME_S)):
                del held[-lead - 1]
        if voice_s - tried_s >= TRY_EVERY_S:
            tried_s = voice_s
            guess, probability = recogniser.identify(_sound_of(held))
            if probability >= SURE or voice_s >= ENOUGH_S:
                break
    if voice_s < SHORTEST_S:
        return None
    held.append((gate.leftover, now_s))
    guess = guess or recogniser.identify(_sound_of(held))[0]
    if guess not in LANGUAGES:
        unsupported = f"the language {guess!r}, which is not supported"
        raise TafError(f"The speech seems to be in {unsupported}. Name it with --from.")
    return guess, _stretches(held)


def _sound_of(frames: Iterable[Placed]) -> Floats:
    return np.concatenate([frame for frame, _ in frames])


def _stretches(frames: Sequence[Placed]) -> list[Placed]:
    """Frames that follow each other, joined."""
    groups = [[frames[0]]]
    for frame, start_s in frames[1:]:
        _, before_s = groups[-1][-1]
        if abs(start_s - before_s - FRAME_S) > FRAME_S / 2:
            groups.append([])
        groups[-1].append((frame, start_s))
    return [(_sound_of(group), group[0][1]) for group in groups]
