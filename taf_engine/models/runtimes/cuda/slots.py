"""A static cache for a tree of tokens, in which nothing is ever moved.

Each token's keys and values stay in the slot that they were written to. Cutting the cache back, or
picking nodes from it, only makes a new list of slots, and the mask does the rest. A slot is free
once no list names it, so several users can share one cache.
"""

from collections.abc import Sequence
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from transformers import Cache, DynamicLayer

SCRATCH = 0
"""The slot that padding writes to."""


class Slots:
    """Stands for all of a cache's arrays, and takes their index `[:, :, tokens]`."""

    def __init__(self, numbers: NDArray[np.int64], living: WeakSet[Slots]) -> None:
        self.numbers = numbers
        self._living = living
        living.add(self)

    def __getitem__(self, index: tuple[slice, slice, slice | list[int]]) -> Slots:
        return Slots(self.numbers[index[2]], self._living)

    def grown(self, count: int) -> Slots:
        """These slots, then the lowest free ones."""
        taken = np.concatenate([[SCRATCH], *(slots.numbers for slots in self._living)])
        free = np.ones(taken.max() + 1 + count, bool)
        free[taken] = False
        return Slots(np.concatenate([self.numbers, np.flatnonzero(free)[:count]]), self._living)


def no_slots() -> Slots:
    """The empty list that all others of one cache grow from."""
    return Slots(np.zeros(0, np.int64), WeakSet())


def static_cache(buffers: Sequence[Tensor], width: int, slots: Tensor) -> Cache:
    """The first `width` slots as a cache of transformers', which writes new tokens to `slots`."""
    views = [buffer[:, :, :width] for buffer in buffers]
    pairs = zip(views[::2], views[1::2], strict=True)
    return Cache(layers=[_Layer(keys, values, slots) for keys, values in pairs])


class _Layer(DynamicLayer):
    def __init__(self, keys: Tensor, values: Tensor, slots: Tensor) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.keys: Tensor = keys
        self.values: Tensor = values
        self.is_initialized = True
        self._slots = slots

    def update(
        self, key_states: Tensor, value_states: Tensor, *args: Any, **kwargs: Any
    ) -> tuple[Tensor, Tensor]:
        keys = self.keys.index_copy_(2, self._slots, key_states)
        values = self.values.index_copy_(2, self._slots, value_states)
        return keys, values
