"""What all translators share: they decode a token at a time, over several sources."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.translators.prompts import Prompt
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.protocols import Floats

MOST_UNCALIBRATED_HEADS = 32


class ModelTranslator(ABC):
    """Heads are numbered through the layers: layer * heads in a layer + head."""

    max_tokens: int

    def __init__(
        self,
        vocabulary: Vocabulary,
        runners: Mapping[str, Runner],
        prompt: Prompt,
        layers: int,
        heads: int,
    ) -> None:
        self.vocabulary = vocabulary
        self.runners = runners
        self.prompt = prompt
        self.pieces = vocabulary.pieces
        self.end = vocabulary.end
        self.shape = (layers, heads)
        # Until calibration finds better heads, take some from all but the lowest third of the
        # layers, which does not follow the alignment.
        upper = range(layers // 3 * heads, layers * heads)
        stride = math.ceil(len(upper) / MOST_UNCALIBRATED_HEADS)
        self.heads: Sequence[int] = upper[::stride]
        self.anchored = False
        self.knows: Callable[[str], bool] = lru_cache(maxsize=4096)(
            lambda letter: vocabulary.unknown not in vocabulary.encode(letter)
        )

    def text(self, tokens: Sequence[int]) -> str:
        return self.vocabulary.text(tokens)

    @abstractmethod
    def count(self, source: str) -> int: ...

    @abstractmethod
    def start(
        self, sources: Sequence[str], prefix: Sequence[int], heads: Sequence[int] = ()
    ) -> LazyDecoding:
        """`heads` stand in for the translator's own."""


class LazyDecoding(ABC):
    """A `Decoding` that runs a pass only when its result is asked for.

    That is how a prefix gets forced in parallel.
    """

    def __init__(self, vocabulary: Vocabulary, waiting: list[list[int]]) -> None:
        self._vocabulary = vocabulary
        self._waiting = waiting

    @property
    def probabilities(self) -> Floats:
        self._catch_up()
        return self._probabilities

    @property
    def attention(self) -> Floats:
        attention: Floats = self.by_head.mean(axis=1)
        return attention

    @property
    def by_head(self) -> Floats:
        """[rows, heads, source tokens]"""
        self._catch_up()
        return self._by_head

    def advance(self, tokens: Sequence[int]) -> None:
        for waiting, token in zip(self._waiting, tokens, strict=True):
            waiting.append(token)

    def keep(self, rows: Sequence[int]) -> None:
        self._waiting = [list(self._waiting[row]) for row in rows]

    def _catch_up(self) -> None:
        if self._waiting[0]:
            logits, self._by_head = self._run(self._waiting)
            self._probabilities = self._vocabulary.probabilities(logits)
            self._waiting = [[] for _ in self._waiting]

    @abstractmethod
    def _run(self, waiting: list[list[int]]) -> tuple[Floats, Floats]:
        """The logits after each row's waiting tokens, and `by_head`."""
