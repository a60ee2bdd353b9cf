"""Wait-k with stride n (Ma et al., 2019; Zeng et al., 2021): read k words, then write n for each one more."""

from collections.abc import Iterator

from taf_engine.policies.majority import hypothesis
from taf_engine.policies.step import Step, Word
from taf_engine.text.words import words_of


def wait_k(step: Step) -> Iterator[Word | None]:
    quota = (step.heard_words - step.options.wait + 1) * step.options.stride
    tokens, words = step.prefix, hypothesis(step)
    for word in words:
        tokens += word.tokens
        if len(words_of(step.text(tokens))) > quota:
            yield from (None, word)
            break
        yield word
    yield from words
