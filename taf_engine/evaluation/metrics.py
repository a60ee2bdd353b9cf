"""Quality and lag, computed from a log of instances."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from taf_engine.evaluation.guessing import guess_scores
from taf_engine.evaluation.instance import Instance
from taf_engine.text.languages import language

RESAMPLES = 1000
_LAGS = ("laal", "al", "laal_ca", "al_ca")
"""Those with "_ca" are computation-aware."""


def average_lagging(delays: Sequence[float], source_length: int, target_length: int) -> float:
    """AL (Ma et al., 2019).

    It is the mean lag behind an ideal translator, up to the first word after the source's end.
    """
    lags = []
    for index, delay in enumerate(delays):
        lags.append(delay - index * source_length / target_length)
        if delay >= source_length:
            break
    return fmean(lags)


def scores(instances: Sequence[Instance], lang: str) -> dict[str, Any]:
    """`lang` is the language of the translations."""
    predictions = [instance.prediction for instance in instances]
    references = [[instance.reference for instance in instances]]
    bleu, chrf = _bleu(lang), CHRF()
    lags = [_lags(instance, lang) for instance in instances if instance.delays]
    step_ms = [step for instance in instances for step in instance.step_ms]
    return {
        "bleu": round(bleu.corpus_score(predictions, references).score, 3),
        "chrf": round(chrf.corpus_score(predictions, references).score, 3),
        **{name: _mean([each[name] for each in lags]) for name in _LAGS},
        "mean_ms_per_word": round(fmean(step_ms), 2),
        "p95_ms_per_word": round(float(np.percentile(step_ms, 95)), 2),
        **guess_scores(instances, lang),
        "sentences": len(instances),
        "words": len(step_ms),
        "bleu_signature": str(bleu.get_signature()),
        "chrf_signature": str(chrf.get_signature()),
    }


def intervals(instances: Sequence[Instance], lang: str) -> dict[str, list[float]]:
    """The 95% confidence intervals of BLEU and LAAL, by resampling sentences (Koehn, 2004)."""
    bleu = _bleu(lang)
    sentences = [bleu.corpus_score([each.prediction], [[each.reference]]) for each in instances]
    rows = [[*score.counts, *score.totals, score.sys_len, score.ref_len] for score in sentences]
    counts = np.array(rows)
    laal = np.array([_lags(instance, lang).get("laal", np.nan) for instance in instances])
    random = np.random.default_rng(0)
    samples = []
    for _ in range(RESAMPLES):
        drawn = random.integers(len(instances), size=len(instances))
        total = counts[drawn].sum(axis=0).tolist()
        score = BLEU.compute_bleu(total[:4], total[4:8], total[8], total[9], smooth_method="exp")
        samples.append((score.score, np.nanmean(laal[drawn])))
    bounds = np.nanpercentile(samples, [2.5, 97.5], axis=0).round(3).T.tolist()
    return {"bleu_interval": bounds[0], "laal_interval": bounds[1]}


def _bleu(lang: str) -> BLEU:
    return BLEU(tokenize=language(lang).bleu_tokeniser)


def _lags(instance: Instance, lang: str) -> dict[str, float]:
    if not instance.delays:
        return {}
    # As SimulEval does, this counts the spaces of a Chinese or Japanese reference.
    reference = len(instance.reference.split(" ") if language(lang).spaced else instance.reference)
    # LAAL (Papi et al., 2022) takes the longer of reference and prediction, so that padding earns
    # nothing.
    longer = max(reference, len(instance.delays))
    return {
        "al": average_lagging(instance.delays, instance.source_length, reference),
        "al_ca": average_lagging(instance.elapsed, instance.source_length, reference),
        "laal": average_lagging(instance.delays, instance.source_length, longer),
        "laal_ca": average_lagging(instance.elapsed, instance.source_length, longer),
    }


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 3) if values else None
