"""The translation that the classic policies work on.

Each token is the one that most futures would write next: the paper's equations 3 to 6. With no
futures there is one row, and this is greedy decoding.
"""

from collections.abc import Iterator

import numpy as np

from taf_engine.policies.step import Choice, Step, Word, whole_words


def hypothesis(step: Step) -> Iterator[Word]:
    return filter(None, whole_words(majority(step), step))


def majority(step: Step) -> Iterator[Choice]:
    """A row with no share has no vote, and goes its own way."""
    shares = step.shares
    for position in range(step.room):
        probabilities = step.probabilities(first=position == 0)
        best = probabilities.argmax(axis=1)
        # A tie goes to the token with more probability behind it.
        token = max(
            best.tolist(),
            key=lambda each: (shares @ (best == each), shares @ probabilities[:, each]),
        )
        # With no vote, the translator's own probability stands for the support.
        backing = best == token if len(best) > 1 else probabilities[:, token]
        yield Choice(token, True, float(shares @ backing), tuple(map(float, backing)))
        step.decoding.advance(np.where(shares, token, best).tolist())
