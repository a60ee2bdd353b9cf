"""Two changes to how a language model samples: one for every score, and one for a sweep."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from taf_engine.errors import TafError
from taf_engine.options import Options
from taf_engine.protocols import LanguageModel, Models

type _Enough = Callable[[str], bool]


@dataclass(eq=False)
class _Wrapper:
    """A language model that is changed only in how it samples and forks."""

    model: LanguageModel

    def count(self, text: str) -> int:
        return self.model.count(text)

    def likeliest(
        self, context: str, text: str, options: Options, check: Callable[[], None]
    ) -> tuple[str, float]:
        return self.model.likeliest(context, text, options, check)


class StrictModel(_Wrapper):
    """A language model whose silence ends the scoring.

    A live run would go on under another policy.
    """

    def fork(self) -> Self:
        return replace(self, model=self.model.fork())

    def sample(
        self, context: str, text: str, options: Options, sentence: int, enough: _Enough
    ) -> list[str]:
        samples = self.model.sample(context, text, options, sentence, enough)
        if not samples:
            raise TafError(
                "The server gave no futures in time, "
                "so the scores would be those of another policy."
            )
        return samples


@dataclass(eq=False)
class _CachedModel(_Wrapper):
    """A language model that samples each text once, for all the runs that share it."""

    samples: dict[tuple[str, str], tuple[list[str], float]] = field(default_factory=dict)
    """By context and text, with the seconds that they took."""
    saved_s: float = 0.0

    def fork(self) -> Self:
        """Its runs share the model's cache, as they do the futures. None of them guesses."""
        return self

    def sample(
        self, context: str, text: str, options: Options, sentence: int, enough: _Enough
    ) -> list[str]:
        if (context, text) in self.samples:
            samples, took_s = self.samples[context, text]
            self.saved_s += took_s
            return samples
        started = time.perf_counter()
        samples = self.model.sample(context, text, options, sentence, enough)
        self.samples[context, text] = (samples, time.perf_counter() - started)
        return samples


class SharedFutures:
    """The current sentence's futures. A run that reuses some is charged the time that they took."""

    def __init__(self) -> None:
        self._models: dict[object, _CachedModel] = {}

    def clock(self) -> float:
        return time.perf_counter() + sum(model.saved_s for model in self._models.values())

    def clear(self) -> None:
        for model in self._models.values():
            model.samples.clear()

    def share(self, models: Models, options: Options) -> Models:
        """The models, with one language model for all runs that would imagine the same futures."""
        if not models.language_model:
            return models
        key = (
            (options.lm, options.precision, options.device),
            (options.notes, options.context_tokens),
            (options.futures, options.future_tokens, options.top_k, options.seed),
        )
        if key not in self._models:
            self._models[key] = _CachedModel(models.language_model.fork())
        return replace(models, language_model=self._models[key])
