"""Decoding the rest of a sentence that has ended, with no futures and no vote."""

from collections.abc import Iterator

import numpy as np

from taf_engine.policies.step import Step, Tokens
from taf_engine.protocols import Floats
from taf_engine.translation.guards import LoopGuard


def decode_ending(step: Step, guard: LoopGuard) -> Tokens:
    """The tokens after the committed prefix. Each is the likeliest that the guard allows."""
    tokens = step.prefix
    end = step.translator.end

    def allowed(token: int) -> bool:
        if token == end:
            text = step.text(tokens)
            return bool(text.strip()) and guard.allows(text)
        return guard.allows(step.text((*tokens, token)))

    for position in range(step.room):
        (probabilities,) = step.probabilities(first=position == 0)
        token = next(filter(allowed, _likeliest_first(probabilities)), end)
        if token == end:
            break
        tokens += (token,)
        step.decoding.advance([token])
    return tokens[len(step.prefix) :]


def _likeliest_first(probabilities: Floats) -> Iterator[int]:
    yield int(probabilities.argmax())  # nearly always enough, which saves the sort
    ranked = np.argsort(-probabilities, kind="stable")
    yield from ranked[1 : np.count_nonzero(probabilities)].tolist()
