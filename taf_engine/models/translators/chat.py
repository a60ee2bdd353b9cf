"""A decoder-only model as a translator, through its chat template.

All rows lie in one sequence, as in `token_tree`: the request and the words that they share come
once, and a mask lets each row see only those and its own tokens.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from taf_engine.models.runtimes.runner import MASKED, Cache, Runner, causal_mask
from taf_engine.models.runtimes.token_tree import shared_length
from taf_engine.models.translators.base import LazyDecoding, ModelTranslator
from taf_engine.models.translators.prompts import Prompt
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.protocols import Floats

MOST_TOKENS = 512


class ChatTranslator(ModelTranslator):
    def __init__(
        self, vocabulary: Vocabulary, runners: Mapping[str, Runner], prompt: Prompt
    ) -> None:
        super().__init__(vocabulary, runners, prompt, *vocabulary.facts["attention"])
        positions = vocabulary.config.get("max_position_embeddings", 2048)
        room = positions - len(prompt.before) - len(prompt.after)
        self.max_tokens = min(room // 2, MOST_TOKENS)
        self.prefix_cache: tuple[list[int], Cache] = ([], [])
        """The tokens that the latest rows shared, and their cache.

        The next word mostly adds to them.
        """
        self._label = len(vocabulary.encode("x:"))

    def count(self, source: str) -> int:
        return len(self._encode(source))

    def start(
        self, sources: Sequence[str], prefix: Sequence[int], heads: Sequence[int] = ()
    ) -> TreeDecoding:
        # A closing full stop and the line break may be one token.
        lines = [self._encode(source + "\n")[: self.max_tokens] for source in sources]
        rows = [[*self.prompt.before, *line, *self.prompt.after, *prefix] for line in lines]
        counts = [
            min(self.count(source), len(line)) for source, line in zip(sources, lines, strict=True)
        ]
        return TreeDecoding(self, rows, counts, heads or self.heads)

    def _encode(self, text: str) -> list[int]:
        """Its tokens as they come after the label "English:"."""
        return self.vocabulary.encode(f"x: {text}")[self._label :] if text else []


class TreeDecoding(LazyDecoding):
    """Each source is a branch from a trunk of the tokens that all of them share."""

    def __init__(
        self, model: ChatTranslator, rows: list[list[int]], counts: list[int], heads: Sequence[int]
    ) -> None:
        # Each row keeps its last token to itself, for the logits after it.
        self._trunk = rows[0][: shared_length(*(row[:-1] for row in rows))]
        super().__init__(model.vocabulary, [row[len(self._trunk) :] for row in rows])
        self._model = model
        self._heads = np.array(heads, np.int64)
        self._counts = counts
        self._width = max(counts)
        tokens, cache = model.prefix_cache
        self._size = shared_length(tokens, self._trunk)
        self._cache = [array[:, :, : self._size] for array in cache] if self._size else []
        self._slots = [list(range(len(self._trunk))) for _ in rows]

    def keep(self, rows: Sequence[int]) -> None:
        super().keep(rows)
        self._slots = [self._slots[row] for row in rows]
        self._counts = [self._counts[row] for row in rows]

    def _run(self, waiting: list[list[int]]) -> tuple[Floats, Floats]:
        tokens = self._trunk[self._size :]
        positions = list(range(self._size, len(self._trunk)))
        mask = causal_mask(len(tokens) + sum(map(len, waiting)), self._size)
        slots, wanted = [], []
        for own, new in zip(self._slots, waiting, strict=True):
            start = self._size + len(tokens)
            mine = mask[0, 0, len(tokens) : len(tokens) + len(new)]
            mine[:, :start] = MASKED
            mine[:, own] = 0
            slots.append([*own, *range(start, start + len(new))])
            positions += range(len(own), len(own) + len(new))
            tokens += new
            wanted.append(len(tokens) - 1)
        inputs: list[NDArray[Any]] = [
            np.array([tokens], np.int64),
            np.array([positions], np.int64),
            mask,
            np.array(wanted, np.int64),
            self._heads,
        ]
        (logits, attention), self._cache = self._model.runners["attend"](inputs, self._cache)
        self._slots = slots
        self._size += len(tokens)
        trunk_cache = [array[:, :, : len(self._trunk)] for array in self._cache]
        self._model.prefix_cache = (self._trunk, trunk_cache)
        return logits, self._on_source(attention)

    def _on_source(self, attention: Floats) -> Floats:
        first = len(self._model.prompt.before)
        by_head = np.zeros((len(attention), len(self._heads), self._width), np.float32)
        for row, (slots, count) in enumerate(zip(self._slots, self._counts, strict=True)):
            by_head[row, :, :count] = attention[row][:, slots[first : first + count]]
        return by_head


def as_language_model(attend: Runner) -> Runner:
    """The "continue" graph of a model that is loaded as a translator."""

    def run(inputs: Sequence[NDArray[Any]], *caches: Cache) -> tuple[list[Floats], Cache]:
        results, cache = attend([*inputs, np.zeros(1, np.int64)], *caches)
        return results[:1], cache

    return run
