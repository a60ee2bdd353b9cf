"""What a policy is given, what it answers, and how tokens become whole words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from taf_engine.options import Options
from taf_engine.protocols import Decoding, Floats, Translator

_BOUNDARIES = tuple(' .,;:!?)]%"“”»…،؛؟')
_KNOWN: WeakKeyDictionary[Translator, NDArray[np.bool_]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Step:
    """An open sentence with each of its futures, being translated under the committed prefix."""

    options: Options
    translator: Translator
    decoding: Decoding
    shares: Floats
    """The part of all samples that each row stands for."""
    heard_tokens: int
    room: int
    """How many more tokens the translation may have."""


@dataclass(frozen=True)
class Word:
    """A word or a punctuation mark, with the support of all rows and the backing of each."""

    tokens: tuple[int, ...]
    support: float
    backing: tuple[float, ...]


@dataclass(frozen=True)
class Choice:
    token: int
    safe: bool
    support: float
    backing: tuple[float, ...]


Policy = Callable[[Step], Iterator[Word | None]]


def text_of(tokens: Iterable[int], translator: Translator) -> str:
    return "".join(translator.pieces[token] for token in tokens)


def next_probabilities(decoding: Decoding, translator: Translator, first: bool) -> Floats:
    """[rows, vocabulary]. The `first` token after committed text may not lengthen its last word."""
    return decoding.probabilities * _boundaries(translator) if first else decoding.probabilities


def whole_words(choices: Iterable[Choice], translator: Translator) -> Iterator[Word | None]:
    """Group a policy's tokens. A word is whole once the token after it would not lengthen it."""
    word: list[Choice] = []
    safe = True
    for choice in choices:
        if _boundaries(translator)[choice.token] and text_of((part.token for part in word), translator).strip():
            yield _joined(word)
            word = []
        ended = choice.token == translator.end  # which never closes an open sentence
        if safe and (ended or not choice.safe):
            safe = False
            yield None
        if ended:
            return
        word.append(choice)


def _joined(choices: Sequence[Choice]) -> Word:
    weakest = min(choices, key=lambda choice: choice.support)
    return Word(tuple(choice.token for choice in choices), weakest.support, weakest.backing)


def _boundaries(translator: Translator) -> NDArray[np.bool_]:
    """For each token, whether the word before it is whole."""
    if translator not in _KNOWN:
        _KNOWN[translator] = np.array([piece.startswith(_BOUNDARIES) for piece in translator.pieces])
        _KNOWN[translator][translator.end] = True
    return _KNOWN[translator]
