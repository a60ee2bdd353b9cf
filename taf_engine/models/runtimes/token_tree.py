"""A language model's cache, kept across words and shared among futures.

The cache is one sequence: a trunk of real text, then the nodes of all branches in the order they
were computed. A mask lets each node see only the trunk and its own ancestors, so nothing is copied
for each future, and one pass extends them all.
"""

from collections.abc import Sequence

import numpy as np

from taf_engine.models.runtimes.runner import MASKED, Cache, Runner, causal_mask
from taf_engine.protocols import Floats

type Branch = tuple[int, ...]
"""The tokens from the end of the trunk to a node. The empty branch is the trunk's last token."""


class TokenTree:
    def __init__(self, run: Runner) -> None:
        self.logits: dict[Branch, Floats] = {}
        """What may follow each branch that has been computed."""
        self._run = run
        self._trunk: list[int] = []
        self._slots: dict[Branch, int] = {}
        self._cache: Cache = []

    def set_trunk(self, tokens: list[int]) -> None:
        """Make `tokens` the real text, and keep all that was computed for it or beyond it."""
        shared = shared_length(self._trunk, tokens)
        came_true = tuple(tokens[len(self._trunk) :])
        if shared == len(self._trunk) and came_true in self.logits:
            self._follow(came_true)
            return
        kept = min(shared, len(tokens) - 1)  # the last token always runs, for its logits
        past = [array[:, :, :kept] for array in self._cache] if kept else []
        new = np.array([tokens[kept:]], np.int64)
        positions = np.arange(kept, len(tokens), dtype=np.int64)[None]
        inputs = (new, positions, causal_mask(new.size, kept), np.array([new.size - 1], np.int64))
        (logits,), self._cache = self._run(inputs, past)
        self._trunk = list(tokens)
        self._slots = {}
        self.logits = {(): logits[0]}

    def grow(self, branches: Sequence[Branch]) -> None:
        """Compute, in one pass, the logits after each branch. Their parents must be in the tree."""
        new = [branch for branch in dict.fromkeys(branches) if branch not in self.logits]
        if not new:
            return
        size = len(self._trunk) + len(self._slots)
        slots = self._slots | {branch: size + row for row, branch in enumerate(new)}
        mask = np.full((len(new), size + len(new)), MASKED)
        mask[:, : len(self._trunk)] = 0
        for row, branch in enumerate(new):
            mask[row, [slots[branch[:depth]] for depth in range(1, len(branch) + 1)]] = 0
        tokens = np.array([[branch[-1] for branch in new]], np.int64)
        positions = np.array([[len(self._trunk) + len(branch) - 1 for branch in new]], np.int64)
        inputs = (tokens, positions, mask[None, None], np.arange(len(new), dtype=np.int64))
        (logits,), self._cache = self._run(inputs, self._cache)
        self._slots = slots
        self.logits.update(zip(new, logits, strict=True))

    def _follow(self, path: Branch) -> None:
        """Move `path` into the trunk, and drop the branches that do not pass through it."""
        depth = len(path)
        beyond = [
            branch for branch in self._slots if len(branch) > depth and branch[:depth] == path
        ]
        along = [path[:end] for end in range(1, depth + 1)]
        kept = [*range(len(self._trunk)), *(self._slots[branch] for branch in along + beyond)]
        self._cache = [array[:, :, kept] for array in self._cache]
        self._trunk = [*self._trunk, *path]  # a fork may share the old list
        self.logits = {branch[depth:]: self.logits[branch] for branch in (path, *beyond)}
        self._slots = {
            branch[depth:]: len(self._trunk) + index for index, branch in enumerate(beyond)
        }


def shared_length(*sequences: Sequence[int]) -> int:
    """The length of their longest common prefix."""
    for index, tokens in enumerate(zip(*sequences, strict=False)):
        if len(set(tokens)) > 1:
            return index
    return min(map(len, sequences))
