"""Encoder-decoder translators: Marian, T5, MADLAD, M2M100 and NLLB."""

from collections.abc import Mapping, Sequence

import numpy as np

from taf_engine.models.runtimes.runner import MASKED, Cache, Runner, causal_mask
from taf_engine.models.translators.base import LazyDecoding, ModelTranslator
from taf_engine.models.translators.prompts import Prompt
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.protocols import Floats


class EncoderDecoderTranslator(ModelTranslator):
    def __init__(
        self, vocabulary: Vocabulary, runners: Mapping[str, Runner], prompt: Prompt
    ) -> None:
        config = vocabulary.config
        layers = (
            config.get("decoder_layers") or config.get("num_decoder_layers") or config["num_layers"]
        )
        heads = config.get("decoder_attention_heads") or config["num_heads"]
        super().__init__(vocabulary, runners, prompt, layers, heads)
        self._positions: int = config.get("max_position_embeddings", 1024)
        self.max_tokens = self._positions - len(prompt.forced) + 1

    def count(self, source: str) -> int:
        return len(self.vocabulary.encode(source))

    def start(
        self, sources: Sequence[str], prefix: Sequence[int], heads: Sequence[int] = ()
    ) -> BatchDecoding:
        longest = self._positions - len(self.prompt.before) - len(self.prompt.after)
        texts = [self.vocabulary.encode(source)[:longest] for source in sources]
        return BatchDecoding(self, texts, prefix, heads or self.heads)


class BatchDecoding(LazyDecoding):
    """Each source is a row of one padded batch."""

    def __init__(
        self,
        model: EncoderDecoderTranslator,
        texts: list[list[int]],
        prefix: Sequence[int],
        heads: Sequence[int],
    ) -> None:
        prompt = model.prompt
        super().__init__(model.vocabulary, [[*prompt.forced, *prefix] for _ in texts])
        rows = [[*prompt.before, *text, *prompt.after] for text in texts]
        lengths = np.array([[len(row)] for row in rows])
        columns = np.arange(lengths.max())
        tokens = np.array([row + [model.end] * (len(columns) - len(row)) for row in rows], np.int64)
        self._decode = model.runners["decode"]
        self._heads = list(heads)
        self._text = slice(len(prompt.before), len(columns) - len(prompt.after))
        self._is_text = columns < lengths - len(prompt.after)
        self._source_mask = np.where(columns < lengths, np.float32(0), MASKED)[:, None, None]
        _, self._cross = model.runners["encode"]([tokens, self._source_mask])
        self._sources = list(range(len(rows)))
        self._past: Cache = []
        self._length = 0

    def keep(self, rows: Sequence[int]) -> None:
        rows = list(rows)
        super().keep(rows)
        sources = [self._sources[row] for row in rows]
        # Beams mostly stay with their source, which saves the larger copy.
        if sources != self._sources:
            self._cross = [array[rows] for array in self._cross]
            self._source_mask = self._source_mask[rows]
            self._is_text = self._is_text[rows]
        self._sources = sources
        self._past = [array[rows] for array in self._past]

    def _run(self, waiting: list[list[int]]) -> tuple[Floats, Floats]:
        new = len(waiting[0])
        inputs = (np.array(waiting, np.int64), causal_mask(new, self._length), self._source_mask)
        (logits, attention), self._past = self._decode(inputs, self._cross, self._past)
        self._length += new
        by_head = attention.reshape(len(waiting), -1, attention.shape[-1])[:, self._heads]
        return logits, (by_head * self._is_text[:, None])[..., self._text]
