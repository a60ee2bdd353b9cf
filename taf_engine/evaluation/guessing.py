"""What branch prediction gains and costs, by the definitions of Yin et al. (2024)."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any

from taf_engine.evaluation.instance import Instance
from taf_engine.text.loops import plain
from taf_engine.text.words import units


def guess_scores(instances: Sequence[Instance], lang: str) -> dict[str, Any]:
    """Nothing, unless guesses were recorded."""
    instances = [
        instance for instance in instances if instance.guesses is not None and instance.delays
    ]
    if not instances:
        return {}
    hits = [guess.hit for instance in instances for guess in instance.guesses or ()]
    hit_ms = [ms for instance in instances for ms in instance.hit_ms]
    gains, withdrawn = zip(
        *(_gain_and_withdrawals(instance, lang) for instance in instances), strict=True
    )
    return {
        "guesses": len(hits),
        "hit_rate": round(fmean(hits), 4) if hits else None,
        "awr": round(sum(withdrawn) / sum(len(instance.delays) for instance in instances), 4),
        "al_gain": round(fmean(gains), 4),
        "max_hit_ms": max(hit_ms, default=None),
    }


def _gain_and_withdrawals(instance: Instance, lang: str) -> tuple[float, int]:
    # A comma that comes later does not take back its word.
    final = list(map(plain, units(instance.prediction, lang)))
    shown = {
        guess.read: list(map(plain, units(guess.shown, lang))) for guess in instance.guesses or ()
    }
    outputs = [
        shown.get(read) or final[: sum(delay <= read for delay in instance.delays)]
        for read in range(instance.source_length + 1)
    ]
    right = [_shared(output, final) for output in outputs]
    # Equation 1: a word's delay lasts until it, and all before it, stand as they will in the end.
    settled = [
        sum(min(right[read:]) <= index for read in range(len(right))) for index in range(len(final))
    ]
    withdrawn = sum(len(before) - _shared(before, after) for before, after in pairwise(outputs))
    # Equations 2 and 6. The ideal translator's term is the same on both sides.
    return fmean(instance.delays) - fmean(settled), withdrawn


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (
        index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]
    )
    return next(differing, min(len(one), len(other)))
