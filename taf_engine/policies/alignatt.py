"""AlignAtt (Papi et al., 2023): write until the translator attends to the newest source tokens."""

from collections.abc import Iterator

from taf_engine.policies.policy import Policy
from taf_engine.policies.step import Choice, Step, Word, whole_words


def alignatt(step: Step) -> Iterator[Word | None]:
    return whole_words(_choices(step), step)


def _choices(step: Step) -> Iterator[Choice]:
    for position in range(step.room):
        (probabilities,) = step.probabilities(first=position == 0)
        token = int(probabilities.argmax())
        attended = int(step.decoding.attention[0].argmax())
        safe = attended < step.heard_tokens - step.options.held_tokens
        # With no vote, the translator's own probability stands for the support.
        support = float(probabilities[token])
        yield Choice(token, safe, support, (support,))
        step.decoding.advance([token])


POLICY = Policy(decide=alignatt, futures="unused", sweeps=("held-tokens=1,2",))
