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
    instances = [each for each in instances if each.guesses is not None and each.delays]
    if not instances:
        return {}
    hits = [guess.hit for instance in instances for guess in instance.guesses or ()]
    hit_ms = [ms for instance in instances for ms in instance.hit_ms]
    outcomes = [_gain_and_withdrawals(instance, lang) for instance in instances]
    gains, withdrawn = zip(*outcomes, strict=True)
    return {
        "guesses": len(hits),
        "hit_rate": round(fmean(hits), 4) if hits else None,
        "awr": round(sum(withdrawn) / sum(len(instance.delays) for instance in instances), 4),
        "al_gain": round(fmean(gains), 4),
        "max_hit_ms": max(hit_ms, default=None),
    }


def _gain_and_withdrawals(instance: Instance, lang: str) -> tuple[float, int]:
    final = _plain_units(instance.prediction, lang)
    shown = {guess.read: _plain_units(guess.shown, lang) for guess in instance.guesses or ()}
    outputs = []
    for read in range(instance.source_length + 1):
        committed = sum(delay <= read for delay in instance.delays)
        outputs.append(shown.get(read) or final[:committed])
    right = [_shared(output, final) for output in outputs]
    # Equation 1: a word's delay lasts until it, and all before it, stand as they will in the end.
    lasting = [min(right[read:]) for read in range(len(right))]
    settled = [sum(count <= index for count in lasting) for index in range(len(final))]
    withdrawn = sum(len(before) - _shared(before, after) for before, after in pairwise(outputs))
    # Equations 2 and 6. The ideal translator's term is the same on both sides.
    return fmean(instance.delays) - fmean(settled), withdrawn


def _plain_units(text: str, lang: str) -> list[str]:
    """Without punctuation, since a comma that comes later does not take back its word."""
    return [plain(unit) for unit in units(text, lang)]


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """The length of their common prefix."""
    for index, (left, right) in enumerate(zip(one, other, strict=False)):
        if left != right:
            return index
    return min(len(one), len(other))
