"""Scoring many settings on one test set.

All runs advance together, a sentence at a time, and append to their logs. So a sweep can go on from
where it stopped, and runs that imagine the same futures share them.
"""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from taf_engine import policies
from taf_engine.errors import TafError
from taf_engine.evaluation.instance import Instance
from taf_engine.evaluation.language_models import SharedFutures
from taf_engine.evaluation.metrics import intervals, scores
from taf_engine.evaluation.run import Simulation, log_line, write_scores
from taf_engine.evaluation.settings import Point
from taf_engine.evaluation.testset import Example
from taf_engine.events import Emit, Progress
from taf_engine.options import POLICIES, Options
from taf_engine.protocols import Models
from taf_engine.text.words import words_of

ALL_POLICIES = tuple(
    f"policy={name} {settings}".strip()
    for name in POLICIES
    for settings in policies.named(name).sweeps
)


def sweep(
    examples: Sequence[Example],
    points: Sequence[Point],
    load: Callable[[Options], Models],
    folder: Path,
    emit: Emit,
) -> list[dict[str, Any]]:
    """Each point's scores. Its log goes in a folder of its own."""
    shared = SharedFutures()
    runs: dict[Options, _Run] = {}
    for point in sorted(points, key=_loading_order):
        if point.options not in runs:
            runs[point.options] = _Run(point, load(point.options), shared, folder, examples)
    for index, example in enumerate(examples):
        emit(Progress(f"Sweeping: sentence {index + 1} of {len(examples)}", index / len(examples)))
        shared.clear()
        for run in runs.values():
            run.take(index, example)
    results = {options: run.score(len(examples)) for options, run in runs.items()}
    return [{"curve": point.curve, "run": point.name, **results[point.options]} for point in points]


def _loading_order(point: Point) -> tuple[str, bool, str]:
    """A loader keeps the models of its last load, so runs that can share them load in a row."""
    return point.options.mt, not policies.uses_futures(point.options), point.options.lm


class _Run:
    def __init__(
        self,
        point: Point,
        models: Models,
        shared: SharedFutures,
        folder: Path,
        examples: Sequence[Example],
    ) -> None:
        self._options = point.options
        self._models = models
        sharing = shared.share(models, point.options)
        self._simulation = Simulation(point.options, sharing, clock=shared.clock)
        digest = _digest(point.options, models)
        name = re.sub(r"[^A-Za-z0-9.=-]+", "_", point.name)[:80]
        named = folder / f"{name}-{digest}"
        self._log = next(folder.glob(f"*-{digest}"), named) / "instances.log"
        self._log.parent.mkdir(parents=True, exist_ok=True)
        self._instances = self._resume(examples)

    def take(self, index: int, example: Example) -> None:
        if index < len(self._instances):
            self._simulation.skip(example)
            return
        self._instances.append(self._simulation.translate(example))
        with self._log.open("a") as file:
            file.write(log_line(index, self._instances[-1]))

    def score(self, count: int) -> dict[str, Any]:
        instances = self._instances[:count]
        lang = self._options.targets[0]
        result = scores(instances, lang) | intervals(instances, lang)
        result["folder"] = self._log.parent.name
        return write_scores(result, self._options, self._models, self._log.parent)

    def _resume(self, examples: Sequence[Example]) -> list[Instance]:
        with self._log.open("a+b") as file:
            file.seek(0)
            *lines, _ = file.read().split(b"\n")
            try:
                instances = [Instance.from_log(json.loads(line)) for line in lines]
            except (KeyError, TypeError, ValueError) as error:
                raise TafError(
                    f"Cannot go on from {self._log}: it is damaged. Delete it."
                ) from error
            # An interruption may have torn the last line.
            file.truncate(sum(len(line) + 1 for line in lines))
        for instance, example in zip(instances, examples, strict=False):
            same_source = tuple(words_of(instance.source)) == example.words
            if not same_source or instance.reference != example.reference:
                raise TafError(
                    f"{self._log} belongs to another test set. Give --out another folder."
                )
        return instances


def _digest(options: Options, models: Models) -> str:
    """Of all that a run's result depends on, so that no other is taken for it."""
    folders = [Path(name) for name in (options.lm, options.mt) if name and Path(name).is_dir()]
    changed = [path.stat().st_mtime_ns for folder in folders for path in sorted(folder.iterdir())]
    contents = filter(None, (models.glossary.rows, models.notes, changed))
    return hashlib.sha256(repr((asdict(options), models.names, *contents)).encode()).hexdigest()[:8]
