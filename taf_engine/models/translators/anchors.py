"""Finding the attention heads that point at the source word being translated.

No alignment is given. The model translates a few sentences, and again with each word left out. A
target token that becomes unlikely without one word, and only without that one, rests on it. The
best heads are those that look at that word while the token is written.
"""

import hashlib
import json
import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from taf_engine.models.translators.base import ModelTranslator
from taf_engine.protocols import Floats
from taf_engine.text.words import joined
from taf_engine.translation.guards import length_limit

HEADS = 16
"""The most heads in an anchor. On the tuning talks, 16 stopped more wrong words than 4 or 8."""
LEAST_AGREEMENT = 0.7
SLACK = 0.08
LEAST_TOKENS = 10
MARGIN = 1.5
"""How much more log-probability a token must lose without its word than without any other."""
_RANKED = 32


@dataclass(frozen=True)
class Anchor:
    ranking: list[int]
    """The best heads, best first."""
    agreement: list[float]
    """For the first 1, 2, 3... together: the share of tokens where they peak on the right word."""
    tokens: int

    @property
    def heads(self) -> list[int]:
        """As many of the best as agree with the probes nearly as well as any number does."""
        near = max(self.agreement, default=0) - SLACK
        shares = self.agreement[:HEADS]
        counts = [count for count, share in enumerate(shares, start=1) if share >= near]
        return self.ranking[: max(counts, default=HEADS)]

    @property
    def reliable(self) -> bool:
        if self.tokens < LEAST_TOKENS:
            return False
        return self.agreement[len(self.heads) - 1] >= LEAST_AGREEMENT


def anchor(
    translator: ModelTranslator, source: str, target: str, report: Callable[[], None]
) -> Anchor:
    """Give the translator its heads. They are found once for a pair, and kept beside the model."""
    sentences = probes(source)
    digest = hashlib.sha256(repr((sentences, MARGIN)).encode()).hexdigest()[:8]
    path = translator.vocabulary.folder / f"anchor-{source}-{target}-{digest}.json"
    try:
        found = Anchor(**json.loads(path.read_bytes()))
    except OSError, TypeError, ValueError:
        found = calibrate(translator, sentences, report)
        with suppress(OSError):  # a store that cannot be written costs only the time
            path.write_text(json.dumps(asdict(found)))
    if found.reliable:
        translator.heads = found.heads
        translator.anchored = True
    return found


def probes(source: str) -> list[str]:
    """Sentences in a language, with spaces between their words even where it writes none."""
    by_language = tomllib.loads(Path(__file__).with_name("probes.toml").read_text("utf-8"))
    return list(by_language.get(source, []))


def calibrate(
    translator: ModelTranslator, sentences: Sequence[str], report: Callable[[], None] = lambda: None
) -> Anchor:
    cases: list[tuple[Floats, NDArray[np.bool_]]] = []
    for sentence in sentences:
        report()
        cases += _cases(translator, sentence.split(" "))
    if not cases:
        return Anchor([], [], 0)
    # Peaking on the word counts most. Among equals, a head that puts more of its weight there is
    # the surer one.
    scores = sum(
        word[attention.argmax(axis=1)] + attention[:, word].sum(axis=1) / 2
        for attention, word in cases
    )
    ranking: list[int] = np.argsort(-scores, kind="stable")[:_RANKED].tolist()
    hits = [word[attention[ranking].cumsum(axis=0).argmax(axis=1)] for attention, word in cases]
    return Anchor(ranking, np.mean(hits, axis=0).round(3).tolist(), len(cases))


def _cases(
    translator: ModelTranslator, words: list[str]
) -> Iterator[tuple[Floats, NDArray[np.bool_]]]:
    """A case for each target token that rests on one word.

    It holds the attention of all heads, and marks the source tokens that make up that word.
    """
    ends = [translator.count(joined(words[: index + 1])) for index in range(len(words))]
    word_of = np.searchsorted(ends, np.arange(ends[-1]), side="right")
    ablated = [joined(words[:index] + words[index + 1 :]) for index in range(len(words))]
    sources = [joined(words), *ablated]
    layers, heads = translator.shape
    decoding = translator.start(sources, [], range(layers * heads))
    for _ in range(min(length_limit(ends[-1], ended=False), translator.max_tokens - 1)):
        token = int(decoding.probabilities[0].argmax())
        if token == translator.end:
            return
        logs = np.log(decoding.probabilities[:, token])
        losses = logs[0] - logs[1:]
        second, first = np.argsort(losses)[-2:]
        margin = losses[first] - max(losses[second], 0)
        word = word_of == first
        if margin >= MARGIN and word.any():
            yield decoding.by_head[0, :, : len(word)], word[: decoding.by_head.shape[2]]
        decoding.advance([token] * len(sources))
