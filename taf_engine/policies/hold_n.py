"""Hold-n (Liu et al., 2020): write the hypothesis without its last n tokens.

A future's translation runs on past what was said. So the futures only choose the tokens, and the
hypothesis is as long as that of the last row, which translates the heard words alone.
"""

from collections.abc import Iterator
from dataclasses import replace

from taf_engine.policies.classic_hypothesis import majority
from taf_engine.policies.policy import Policy
from taf_engine.policies.step import Step, Word, whole_words


def hold_n(step: Step) -> Iterator[Word | None]:
    choices = []
    for choice in majority(step):
        choices.append(choice)
        heard_alone = step.probabilities(first=len(choices) == 1)[-1]
        if step.translator.end in (choice.token, heard_alone.argmax()):
            break
    written = len(choices) - 1 - step.options.held_tokens
    marked = (replace(choice, safe=index < written) for index, choice in enumerate(choices))
    return whole_words(marked, step)


POLICY = Policy(
    decide=hold_n, futures="optional", heard_alone=True, sweeps=("futures=0,4 held-tokens=1,2",)
)
