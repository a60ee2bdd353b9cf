"""The anchored vote: futures decode in lockstep, and commit only what rests on heard words."""

from collections.abc import Iterator

import numpy as np

from taf_engine.policies.policy import Policy
from taf_engine.policies.step import Choice, Step, Word, whole_words


def anchored_vote(step: Step) -> Iterator[Word | None]:
    return whole_words(_choices(step), step)


def _choices(step: Step) -> Iterator[Choice]:
    backing = np.ones_like(step.shares)
    for position in range(step.room):
        probabilities = step.probabilities(first=position == 0)
        token = int(((step.shares * backing) @ probabilities).argmax())
        # A future keeps its weight for as long as the shared translation is the one that it would
        # write.
        backing = backing * probabilities[:, token] / probabilities.max(axis=1)
        weights = step.shares * backing
        support = float(weights.sum())
        anchored = bool((weights @ step.decoding.attention).argmax() < step.heard_tokens)
        safe = anchored and support >= step.options.threshold - 1e-6
        yield Choice(token, safe, support, tuple(backing.tolist()))
        step.decoding.advance([token] * len(backing))


POLICY = Policy(
    decide=anchored_vote, futures="needed", anchored=True, sweeps=("threshold=0.7,0.85,0.95",)
)
