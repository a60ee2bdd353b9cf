"""Quality and lag, computed from a log of instances."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF


@dataclass(frozen=True)
class Instance:
    """One sentence's record."""

    source: str
    reference: str
    prediction: str
    delays: tuple[int, ...]
    """For each predicted word, the source words that had been read when its first piece was committed."""
    step_ms: tuple[float, ...]
    """For each source word, all the computing that it caused."""


def average_lagging(delays: Sequence[float], source_length: int, target_length: int) -> float:
    """AL (Ma et al., 2019): the mean lag behind an ideal translator, up to the first word after the source's end."""
    lags = []
    for index, delay in enumerate(delays):
        lags.append(delay - index * source_length / target_length)
        if delay >= source_length:
            break
    return fmean(lags)


def scores(instances: Sequence[Instance]) -> dict[str, Any]:
    predictions = [instance.prediction for instance in instances]
    references = [[instance.reference for instance in instances]]
    bleu, chrf = BLEU(), CHRF()
    lengths = [
        (instance.delays, len(instance.source.split()), len(instance.reference.split()))
        for instance in instances
        if instance.delays
    ]
    # LAAL (Papi et al., 2022) takes the longer of reference and prediction, so that padding earns nothing.
    laal = [average_lagging(delays, source, max(target, len(delays))) for delays, source, target in lengths]
    al = [average_lagging(*entry) for entry in lengths]
    step_ms = [step for instance in instances for step in instance.step_ms]
    return {
        "bleu": round(bleu.corpus_score(predictions, references).score, 3),
        "chrf": round(chrf.corpus_score(predictions, references).score, 3),
        "laal": round(fmean(laal), 3) if lengths else None,
        "al": round(fmean(al), 3) if lengths else None,
        "mean_ms_per_word": round(fmean(step_ms), 2),
        "p95_ms_per_word": round(float(np.percentile(step_ms, 95)), 2),
        "sentences": len(instances),
        "words": len(step_ms),
        "bleu_signature": str(bleu.get_signature()),
        "chrf_signature": str(chrf.get_signature()),
    }
