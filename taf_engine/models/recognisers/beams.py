"""Beam search over a tree of tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from taf_engine.models.runtimes.token_tree import Branch
from taf_engine.protocols import Floats

MARGIN = 4.0
"""A beam this far below the best in log-probability is dropped, so clear speech needs only one."""


@dataclass(frozen=True)
class _Beam:
    tokens: Branch = ()
    logs: tuple[float, ...] = ()

    @property
    def score(self) -> float:
        return sum(self.logs)


def beam_search(
    logits: Callable[[Sequence[Branch]], Floats], end: int, width: int, limit: int
) -> tuple[Branch, Floats]:
    """The best sequence of at most `limit` tokens, without its end, and each one's probability."""
    beams = [_Beam()]
    ended: list[_Beam] = []
    while beams and len(beams[0].tokens) < limit:
        rows = logits([beam.tokens for beam in beams])
        candidates = []
        for beam, row in zip(beams, rows, strict=True):
            candidates += _extend(beam, row, end)
        floor = max(beam.score for beam in (*candidates, *ended)) - MARGIN
        candidates.sort(key=lambda beam: -beam.score)
        kept = [beam for beam in candidates[:width] if beam.score >= floor]
        ended += [_Beam(beam.tokens[:-1], beam.logs) for beam in kept if beam.tokens[-1] == end]
        beams = [beam for beam in kept if beam.tokens[-1] != end]
        # Behind a better, finished sequence there are only loops, whose tokens are nearly certain.
        if beams and any(beam.score >= beams[0].score for beam in ended):
            break
    best = max(ended or beams, key=lambda beam: beam.score / len(beam.logs))
    return best.tokens, np.exp(np.array(best.logs[: len(best.tokens)], np.float32))


def _extend(beam: _Beam, logits: Floats, end: int) -> list[_Beam]:
    logits = logits - logits.max()
    total = float(np.log(np.exp(logits[logits > -16]).sum()))
    near = np.flatnonzero(logits >= -MARGIN)
    tokens = near[np.argsort(-logits[near], kind="stable")[:16]].tolist()
    # An unlikely end costs only once, so it would beat any long stretch of doubtful words.
    tokens = [token for rank, token in enumerate(tokens) if token != end or rank == 0]
    return [
        _Beam((*beam.tokens, token), (*beam.logs, float(logits[token]) - total)) for token in tokens
    ]
