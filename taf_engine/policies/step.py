"""What a policy is given, what it answers, and how tokens become whole words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from taf_engine.options import Options
from taf_engine.protocols import CONTINUATION, Decoding, Floats, Translator
from taf_engine.text.words import is_unspaced

type Tokens = tuple[int, ...]
type Mask = NDArray[np.bool_]

_MARKS = tuple(' .,;:!?)]%"“”»…،؛؟')
_BOUNDARIES: WeakKeyDictionary[Translator, tuple[Mask, Mask]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Step:
    """An open sentence with each of its futures, being translated under the committed prefix."""

    options: Options
    translator: Translator
    decoding: Decoding
    shares: Floats
    """The part of all samples that each row stands for."""
    prefix: Tokens
    heard_words: int
    heard_tokens: int
    room: int
    """How many more tokens the translation may have."""
    memory: set[Tokens]
    """What the policy keeps from one step of a sentence to the next."""
    check: Callable[[], None]
    """Raises if the step is no longer wanted."""

    def probabilities(self, first: bool) -> Floats:
        """[rows, vocabulary] for the next token.

        The `first` token after committed text may not lengthen its last word.
        """
        self.check()
        if first and self.prefix:
            return self.decoding.probabilities * boundaries(self.translator, self.text(self.prefix))
        return self.decoding.probabilities

    def text(self, tokens: Sequence[int]) -> str:
        return self.translator.text(tokens)


@dataclass(frozen=True)
class Word:
    """A word or a punctuation mark, with the support of all rows and the backing of each."""

    tokens: Tokens
    support: float
    backing: tuple[float, ...]


@dataclass(frozen=True)
class Choice:
    token: int
    safe: bool
    support: float
    backing: tuple[float, ...]


def whole_words(choices: Iterable[Choice], step: Step) -> Iterator[Word | None]:
    """Group a policy's tokens. A word is whole once the token after it would not lengthen it."""
    word: list[Choice] = []
    safe = True
    for choice in choices:
        text = step.text([part.token for part in word])
        if text.strip() and boundaries(step.translator, text)[choice.token]:
            weakest = min(word, key=lambda part: part.support)
            yield Word(tuple(part.token for part in word), weakest.support, weakest.backing)
            word = []
        ended = choice.token == step.translator.end  # which never closes an open sentence
        if safe and (ended or not choice.safe):
            safe = False
            yield None
        if ended:
            return
        word.append(choice)


def boundaries(translator: Translator, before: str) -> Mask:
    """For each token, whether it leaves the last word of `before` as it is."""
    if translator not in _BOUNDARIES:
        _BOUNDARIES[translator] = _find_boundaries(translator)
    after_a_word, after_a_character = _BOUNDARIES[translator]
    return after_a_character if is_unspaced(before[-1:]) else after_a_word


def _find_boundaries(translator: Translator) -> tuple[Mask, Mask]:
    """The boundaries after a word, and those after a Chinese or Japanese character."""
    pieces = translator.pieces
    after_a_word = np.array([each.startswith(_MARKS) or is_unspaced(each[:1]) for each in pieces])
    after_a_character = np.array([each != CONTINUATION for each in pieces])
    after_a_word[translator.end] = after_a_character[translator.end] = True
    return after_a_word, after_a_character
