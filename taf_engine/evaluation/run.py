"""Driving the engine through a test set, one word at a time, with the sentence ends given."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from taf_engine import policies
from taf_engine.engine import Engine
from taf_engine.errors import TafError
from taf_engine.evaluation.instance import Guessed, Instance
from taf_engine.evaluation.language_models import StrictModel
from taf_engine.evaluation.metrics import scores
from taf_engine.evaluation.testset import Example
from taf_engine.events import Committed, Event
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text.languages import language
from taf_engine.text.words import joined, units

WORD_MS, CHARACTER_MS = 400, 200
"""The speaker against whom computing time counts: 150 words or 300 characters a minute."""


class Simulation:
    def __init__(
        self,
        options: Options,
        models: Models,
        guess: bool = False,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        """With `guess`, the engine predicts before each word, as it does in a live run."""
        if len(options.targets) > 1:
            raise TafError("A test set has one reference, so --to takes one language here.")
        if policies.uses_futures(options) and not models.language_model:
            raise TafError(
                "This policy needs a language model. Name one with --lm, or score with --futures 0."
            )
        if models.language_model:
            models = replace(models, language_model=StrictModel(models.language_model))
        self.engine = Engine(options, models, self._take)
        self._source = options.source
        (self._target,) = options.targets
        self._guessing = guess
        self._clock = clock
        self._document = self._text = ""

    def feed(self, words: Sequence[str], last: bool) -> str:
        """What these words commit."""
        before = len(self._text)
        if last:
            self.engine.finish(words)
        else:
            self.engine.extend(words)
        new = self._text[before:]
        if last:
            self._text = ""
        return new

    def skip(self, example: Example) -> None:
        """Go past a sentence that has been scored before."""
        self._enter(example.document)
        self.engine.skip(example.words)

    def translate(self, example: Example) -> Instance:
        self._enter(example.document)
        unit_ms = WORD_MS if language(self._source).spaced else CHARACTER_MS
        prediction = ""
        read = 0
        free_at = 0.0  # when the engine has done its work, in source units
        delays: list[int] = []
        elapsed: list[float] = []
        step_ms: list[float] = []
        hit_ms: list[float] = []
        guesses: list[Guessed] = []
        for count, word in enumerate(example.words, start=1):
            last = count == len(example.words)
            started = self._clock()
            guess = self.engine.predict() if self._guessing else None
            arrived = self._clock()
            new = self.feed([word], last)
            word_ms = 1000 * (self._clock() - arrived)
            guess_ms = 1000 * (arrived - started)
            step_ms.append(round(guess_ms + word_ms, 2))
            if guess:
                shown = prediction + "".join(piece.text for piece in guess.written(self._target))
                hit = guess.word == word and guess.ends == last
                guesses.append(Guessed(read, guess.word, hit, shown))
                if hit:  # whose work must be done first; any other guess makes way
                    hit_ms.append(round(word_ms, 2))
                    free_at += guess_ms / unit_ms
            prediction += new
            read += len(units(word, self._source))
            free_at = max(free_at, read) + word_ms / unit_ms
            written = len(units(prediction, self._target)) - len(delays)
            delays += [read] * written
            elapsed += [round(free_at, 3)] * written
        return Instance(
            source=joined(example.words, spaced=language(self._source).spaced),
            reference=example.reference,
            prediction=" ".join(prediction.split()),
            source_length=read,
            delays=tuple(delays),
            elapsed=tuple(elapsed),
            step_ms=tuple(step_ms),
            guesses=tuple(guesses) if self._guessing else None,
            hit_ms=tuple(hit_ms),
        )

    def _enter(self, document: str) -> None:
        if document != self._document:
            self.engine.forget()
            self._document = document

    def _take(self, event: Event) -> None:
        if isinstance(event, Committed):
            self._text += event.text


def simulate(
    examples: Iterable[Example], options: Options, models: Models, guess: bool = False
) -> Iterator[Instance]:
    return map(Simulation(options, models, guess).translate, examples)


def log_line(index: int, instance: Instance) -> str:
    return json.dumps(instance.to_log(index)) + "\n"


def write_results(
    instances: Sequence[Instance], options: Options, models: Models, folder: Path
) -> dict[str, Any]:
    """Write SimulEval's `instances.log`, and the scores."""
    lines = (log_line(index, instance) for index, instance in enumerate(instances))
    (folder / "instances.log").write_text("".join(lines))
    return write_scores(scores(instances, options.targets[0]), options, models, folder)


def write_scores(
    result: dict[str, Any], options: Options, models: Models, folder: Path
) -> dict[str, Any]:
    """Write SimulEval's `config.yaml`, and our `scores.json`, which is also returned."""
    (folder / "config.yaml").write_text("source_type: text\ntarget_type: text\n")
    result = result | {"models": models.names, "device": models.device, "options": asdict(options)}
    (folder / "scores.json").write_text(json.dumps(result, indent=2) + "\n")
    return result
