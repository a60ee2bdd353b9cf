"""Driving the engine through a test set, one word at a time, with the sentence ends given."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from taf_engine.engine import Engine
from taf_engine.errors import TafError
from taf_engine.evaluation.metrics import Instance, scores
from taf_engine.evaluation.testset import Example
from taf_engine.events import Committed, Event
from taf_engine.options import Options
from taf_engine.protocols import Models


def simulate(examples: Iterable[Example], options: Options, models: Models) -> Iterator[Instance]:
    if len(options.targets) > 1:
        raise TafError("A test set has one reference, so --to takes one language here.")
    events: list[Event] = []
    engine = Engine(options, models, events.append)
    document = None
    for example in examples:
        if example.document != document:
            engine.forget()
            document = example.document
        prediction = ""
        delays: list[int] = []
        step_ms = []
        for read, word in enumerate(example.words, start=1):
            started = time.perf_counter()
            (engine.finish if read == len(example.words) else engine.extend)([word])
            step_ms.append(1000 * (time.perf_counter() - started))
            prediction += "".join(event.text for event in events if isinstance(event, Committed))
            delays += [read] * (len(prediction.split()) - len(delays))
            events.clear()
        prediction = " ".join(prediction.split())
        yield Instance(" ".join(example.words), example.reference, prediction, tuple(delays), tuple(step_ms))


def write_results(instances: Sequence[Instance], options: Options, models: Models, folder: Path) -> dict[str, Any]:
    """Write SimulEval's `instances.log` and `config.yaml`, and our `scores.json`, which is also returned."""
    lines = (json.dumps(_log_line(index, instance)) + "\n" for index, instance in enumerate(instances))
    (folder / "instances.log").write_text("".join(lines))
    (folder / "config.yaml").write_text("source_type: text\ntarget_type: text\n")
    result = scores(instances) | {"models": models.names, "device": models.device, "options": asdict(options)}
    (folder / "scores.json").write_text(json.dumps(result, indent=2) + "\n")
    return result


def _log_line(index: int, instance: Instance) -> dict[str, Any]:
    return {
        "index": index,
        "prediction": instance.prediction,
        "delays": instance.delays,
        "elapsed": [0] * len(instance.delays),  # SimulEval keeps no clock for text
        "prediction_length": len(instance.delays),
        "reference": instance.reference,
        "source": instance.source,
        "source_length": len(instance.source.split()),
        "step_ms": [round(step, 2) for step in instance.step_ms],
    }
