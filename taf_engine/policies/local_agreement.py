"""Local agreement (Liu et al., 2020): write what two hypotheses in a row have in common."""

from collections.abc import Iterator
from itertools import accumulate

from taf_engine.options import Options
from taf_engine.policies.classic_hypothesis import hypothesis
from taf_engine.policies.policy import Policy
from taf_engine.policies.step import Step, Word


def local_agreement(step: Step) -> Iterator[Word | None]:
    words = list(hypothesis(step))
    _, *openings = accumulate((word.tokens for word in words), initial=step.prefix)
    agreed = 0
    while agreed < len(words) and openings[agreed] in step.memory:
        agreed += 1
    step.memory.clear()
    step.memory.update(openings)
    return iter([*words[:agreed], None, *words[agreed:]])


def _segment_has_ended(options: Options, before: int, now: int) -> bool:
    return now // options.segment > before // options.segment


POLICY = Policy(
    decide=local_agreement,
    futures="optional",
    is_due=_segment_has_ended,
    sweeps=("futures=0,4 segment=1,2",),
)
