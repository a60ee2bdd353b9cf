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

_MARKS = tuple(' .,;:!?)]%"“”»…،؛؟')
_KNOWN: WeakKeyDictionary[Translator, NDArray[np.bool_]] = WeakKeyDictionary()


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
        """[rows, vocabulary]. The `first` token after committed text may not lengthen its last word."""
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


def boundaries(translator: Translator, before: str) -> NDArray[np.bool_]:
    """For each token, whether it leaves the last word of `before` as it is."""
    if translator not in _KNOWN:
        after_a_word = [
            piece.startswith(_MARKS) or is_unspaced(piece[:1]) for piece in translator.pieces
        ]
        after_a_character = [piece != CONTINUATION for piece in translator.pieces]
        _KNOWN[translator] = np.array([after_a_word, after_a_character])
        _KNOWN[translator][:, translator.end] = True
    mask: NDArray[np.bool_] = _KNOWN[translator][int(is_unspaced(before[-1:]))]
    return mask
