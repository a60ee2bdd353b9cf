"""Timing each stage on this machine."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from statistics import fmean

import numpy as np

from taf_engine import policies
from taf_engine.engine import Engine
from taf_engine.options import Options
from taf_engine.protocols import Models, Recogniser
from taf_engine.speech import recording
from taf_engine.speech.gate import Gate
from taf_engine.speech.listener import STEP_S, Listener
from taf_engine.translation.futures import Imagination

type Sentences = list[list[str]]


@dataclass(frozen=True)
class Timing:
    stage: str
    count: int
    mean_ms: float
    p95_ms: float

    @classmethod
    def of(cls, stage: str, times_ms: list[float]) -> Timing:
        p95_ms = float(np.percentile(times_ms, 95))
        return cls(stage, len(times_ms), round(fmean(times_ms), 1), round(p95_ms, 1))


def time_ms(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def stages(sentences: Sentences, options: Options, models: Models) -> Iterator[Timing]:
    if models.recogniser:
        yield Timing.of(f"Recognising {STEP_S} s more of speech", _recognising(models.recogniser))
    if models.language_model and policies.uses_futures(options):
        imagination = Imagination(models.language_model, options.context_tokens)
        times = list(_imagining(sentences, imagination, options))
        yield Timing.of("Imagining a word's futures", times)
    engine = Engine(options, models, lambda _: None)
    steps, ends = [], []
    for words in sentences:
        steps += [time_ms(partial(engine.extend, [word])) for word in words[:-1]]
        ends.append(time_ms(partial(engine.finish, words[-1:])))
    yield Timing.of("A word's whole step, futures included", steps)
    yield Timing.of("Finishing a sentence", ends)


def _recognising(recogniser: Recogniser) -> list[float]:
    listener = Listener(recogniser, Gate())
    blocks = islice(recording.decode(recording.SAMPLE, STEP_S + 0.02), 40)
    times = []
    for block in blocks:
        heard: list[object] = []
        elapsed = time_ms(partial(heard.extend, listener.feed(block)))
        if heard:  # silence costs no pass
            times.append(elapsed)
    return times


def _imagining(sentences: Sentences, imagination: Imagination, options: Options) -> Iterator[float]:
    for number, words in enumerate(sentences):
        for end in range(1, len(words)):
            imagine = partial(imagination.imagine, number, words[:end], (), options, lambda: None)
            yield time_ms(imagine)
        imagination.remember(number, " ".join(words))
