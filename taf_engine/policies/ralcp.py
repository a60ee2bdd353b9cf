"""RALCP (Wang et al., 2024): the paper's vote among all the beams of all the futures."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from taf_engine.policies.policy import Policy
from taf_engine.policies.step import Step, Tokens, Word
from taf_engine.policies.taf import Candidates, vote
from taf_engine.protocols import Floats


class _Beam(NamedTuple):
    cost: float
    tokens: Tokens
    row: int

    @property
    def mean_cost(self) -> float:
        return self.cost / max(len(self.tokens), 1)


def ralcp(step: Step) -> Iterator[Word | None]:
    translations: list[Tokens] = []
    futures: list[int] = []
    for future, beams in enumerate(_beam_search(step)):
        translations += [beam.tokens for beam in beams]
        futures += [future] * len(beams)
    return vote(step, Candidates(step, translations, futures))


def _beam_search(step: Step) -> list[list[_Beam]]:
    """The best translations of each future, by their mean log-probability."""
    width, end = step.options.beams, step.translator.end
    growing = [[_Beam(0.0, (), row)] for row in range(len(step.shares))]
    ended: list[list[_Beam]] = [[] for _ in growing]
    for position in range(step.room):
        probabilities = step.probabilities(first=position == 0)
        count = min(width + 1, probabilities.shape[1])  # one of which may be the end
        best = np.argpartition(probabilities, -count, axis=1)[:, -count:].tolist()
        for future, beams in enumerate(growing):
            longer = _extended(beams, probabilities, best)
            ended[future] += [beam for beam in longer[:width] if beam.tokens[-1] == end]
            kept = [beam for beam in longer if beam.tokens[-1] != end][:width]
            # The search is over once enough translations have ended, the likeliest among them.
            done = len(ended[future]) >= width and kept and min(ended[future]) < kept[0]
            growing[future] = [] if done else kept
        live = [beam for beams in growing for beam in beams]
        if not live:
            break
        step.decoding.keep([beam.row for beam in live])
        step.decoding.advance([beam.tokens[-1] for beam in live])
        rows = iter(range(len(live)))
        growing = [[beam._replace(row=next(rows)) for beam in beams] for beams in growing]
    return [_best([*done, *cut_off], width) for done, cut_off in zip(ended, growing, strict=True)]


def _extended(beams: list[_Beam], probabilities: Floats, best: list[list[int]]) -> list[_Beam]:
    """Each beam with each of the `best` tokens of its row, the likeliest first."""
    longer = []
    for cost, tokens, row in beams:
        for token in best[row]:
            probability = probabilities[row, token]
            if probability:
                longer.append(_Beam(cost - float(np.log(probability)), (*tokens, token), row))
    return sorted(longer)


def _best(beams: list[_Beam], width: int) -> list[_Beam]:
    return sorted(beams, key=lambda beam: beam.mean_cost)[:width]


POLICY = Policy(
    decide=ralcp,
    futures="optional",
    sweeps=("futures=0 beams=8 threshold=0.5,0.75", "futures=4 beams=2 threshold=0.75,1"),
)
