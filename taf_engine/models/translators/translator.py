"""Translators, decoded a token at a time over several sources. Those with an encoder are here too."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from taf_engine.models.runtimes.runner import MASKED, Cache, Runner, causal_mask
from taf_engine.models.translators.families import Frame
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.protocols import Floats

MOST_UNCALIBRATED_HEADS = 32


class ModelTranslator(ABC):
    """What all families share. Heads are numbered through the layers: layer * heads in a layer + head."""

    max_tokens: int

    def __init__(
        self,
        vocabulary: Vocabulary,
        runners: Mapping[str, Runner],
        frame: Frame,
        layers: int,
        heads: int,
    ) -> None:
        self.vocabulary = vocabulary
        self.runners = runners
        self.frame = frame
        self.pieces = vocabulary.pieces
        self.end = vocabulary.end
        self.shape = (layers, heads)
        # Until calibration finds better ones. The lowest third of the layers does not follow the alignment.
        upper = range(layers // 3 * heads, layers * heads)
        self.heads: Sequence[int] = upper[:: -(-len(upper) // MOST_UNCALIBRATED_HEADS)]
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
    ) -> Rows:
        """`heads` stand in for the translator's own."""


class Rows(ABC):
    """A `Decoding`. A pass runs only when its result is asked for, which is how a prefix gets forced in parallel."""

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


class Seq2Seq(ModelTranslator):
    """Marian, T5, MADLAD, M2M100 and NLLB."""

    def __init__(self, vocabulary: Vocabulary, runners: Mapping[str, Runner], frame: Frame) -> None:
        config = vocabulary.config
        layers = (
            config.get("decoder_layers") or config.get("num_decoder_layers") or config["num_layers"]
        )
        heads = config.get("decoder_attention_heads") or config["num_heads"]
        super().__init__(vocabulary, runners, frame, layers, heads)
        self._positions: int = config.get("max_position_embeddings", 1024)
        self.max_tokens = self._positions - len(frame.first) + 1

    def count(self, source: str) -> int:
        return len(self.vocabulary.encode(source))

    def start(
        self, sources: Sequence[str], prefix: Sequence[int], heads: Sequence[int] = ()
    ) -> Lockstep:
        longest = self._positions - len(self.frame.before) - len(self.frame.after)
        texts = [self.vocabulary.encode(source)[:longest] for source in sources]
        return Lockstep(self, texts, prefix, heads or self.heads)


class Lockstep(Rows):
    def __init__(
        self, model: Seq2Seq, texts: list[list[int]], prefix: Sequence[int], heads: Sequence[int]
    ) -> None:
        frame = model.frame
        super().__init__(model.vocabulary, [[*frame.first, *prefix] for _ in texts])
        rows = [[*frame.before, *text, *frame.after] for text in texts]
        lengths = np.array([[len(row)] for row in rows])
        columns = np.arange(lengths.max())
        tokens = np.array([row + [model.end] * (len(columns) - len(row)) for row in rows], np.int64)
        self._decode = model.runners["decode"]
        self._heads = list(heads)
        self._text = slice(len(frame.before), len(columns) - len(frame.after))
        self._is_text = columns < lengths - len(frame.after)
        self._source_mask = np.where(columns < lengths, np.float32(0), MASKED)[:, None, None]
        _, self._cross = model.runners["encode"]([tokens, self._source_mask])
        self._sources = list(range(len(rows)))
        self._past: Cache = []
        self._length = 0

    def keep(self, rows: Sequence[int]) -> None:
        super().keep(rows := list(rows))
        sources = [self._sources[row] for row in rows]
        if (
            sources != self._sources
        ):  # beams mostly stay with their source, which saves the larger copy
            self._cross = [array[rows] for array in self._cross]
            self._source_mask, self._is_text = self._source_mask[rows], self._is_text[rows]
        self._sources = sources
        self._past = [array[rows] for array in self._past]

    def _run(self, waiting: list[list[int]]) -> tuple[Floats, Floats]:
        new = len(waiting[0])
        inputs = (np.array(waiting, np.int64), causal_mask(new, self._length), self._source_mask)
        (logits, attention), self._past = self._decode(inputs, self._cross, self._past)
        self._length += new
        by_head = attention.reshape(len(waiting), -1, attention.shape[-1])[:, self._heads]
        return logits, (by_head * self._is_text[:, None])[..., self._text]
