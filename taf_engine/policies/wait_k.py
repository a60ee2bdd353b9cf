"""Wait-k with stride n (Ma et al., 2019; Zeng et al., 2021).

Read k words, then write n for each one more.
"""

from collections.abc import Iterator

from taf_engine.options import Options
from taf_engine.policies.classic_hypothesis import hypothesis
from taf_engine.policies.policy import Policy
from taf_engine.policies.step import Step, Word
from taf_engine.text.words import words_of


def wait_k(step: Step) -> Iterator[Word | None]:
    quota = (step.heard_words - step.options.wait + 1) * step.options.stride
    tokens = step.prefix
    words = hypothesis(step)
    for word in words:
        tokens += word.tokens
        if len(words_of(step.text(tokens))) > quota:
            yield from (None, word)
            break
        yield word
    yield from words


def _has_waited(options: Options, before: int, now: int) -> bool:
    return now > before and now >= options.wait


POLICY = Policy(
    decide=wait_k, futures="optional", is_due=_has_waited, sweeps=("futures=0,4 wait=1,2,3",)
)
