"""Finding the language from the first seconds of speech."""

from collections.abc import Iterable

import numpy as np

from taf_engine.errors import TafError
from taf_engine.protocols import Floats, Recogniser
from taf_engine.speech.gate import FRAME_S, OPENS, Gate
from taf_engine.speech.listener import LEAD_S, PAUSE_S, SHORTEST_S
from taf_engine.text.languages import LANGUAGES

TRY_EVERY_S, ENOUGH_S = 2.0, 8.0
"""Seconds of voice between tries, and after which the best guess is taken."""
SURE = 0.85


def identify(
    blocks: Iterable[Floats], recogniser: Recogniser, gate: Gate
) -> tuple[str, Floats] | None:
    """The language, and the speech that was read to find it. None if there was no speech."""
    held: list[Floats] = []
    voice_s = tried_s = 0.0
    silence_s = PAUSE_S
    guess = ""
    for block in blocks:
        for frame, probability in gate(block):
            voiced = probability >= OPENS
            voice_s += FRAME_S * voiced
            silence_s = 0 if voiced else silence_s + FRAME_S
            held.append(frame)
            # Of a long silence, only enough stays to end one sentence and to lead into the next.
            if silence_s > PAUSE_S + 2 * LEAD_S and len(held) > (lead := round(LEAD_S / FRAME_S)):
                del held[-lead - 1]
        if voice_s - tried_s >= TRY_EVERY_S:
            tried_s = voice_s
            guess, probability = recogniser.identify(np.concatenate(held))
            if probability >= SURE or voice_s >= ENOUGH_S:
                break
    if voice_s < SHORTEST_S:
        return None
    audio = np.concatenate([*held, gate.leftover])
    guess = guess or recogniser.identify(audio)[0]
    if guess not in LANGUAGES:
        unsupported = f"the language {guess!r}, which is not supported"
        raise TafError(f"The speech seems to be in {unsupported}. Name it with --from.")
    return guess, audio
