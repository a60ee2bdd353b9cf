"""What every runtime offers: a way to run a graph from `graphs`."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from taf_engine.protocols import Floats

type Cache = list[Any]
"""Keys and values in the runtime's own arrays, which stay on its device."""

MASKED = np.float32(-1e9)


class Runner(Protocol):
    def __call__(
        self, inputs: Sequence[NDArray[Any]], *caches: Cache
    ) -> tuple[list[Floats], Cache]:
        """The graph's results, and the cache that it returns. The last of `caches` may be empty."""


def causal_mask(new: int, past: int) -> Floats:
    """[1, 1, new, past + new]: each new token sees the past, itself and those before it."""
    return np.triu(np.full((new, past + new), MASKED), past + 1)[None, None]


def best_tokens(logits: Floats, count: int) -> NDArray[np.intp]:
    """The `count` likeliest, best first.

    Partitioning a whole vocabulary for each draw would outlast a GPU's pass.
    """
    groups = min(max(256, 2 * count), len(logits))
    # At least `count` tokens reach the count-th best of the groups' maxima, and few others do.
    maxima = logits[: len(logits) // groups * groups].reshape(-1, groups).max(axis=0)
    near = np.flatnonzero(logits >= np.sort(maxima)[-count:][0])
    return near[np.argsort(-logits[near], kind="stable")[:count]]
