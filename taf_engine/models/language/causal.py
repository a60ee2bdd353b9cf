"""Sampling futures from a causal language model.

The random numbers depend only on the seed and the position in the text. A future whose first word
came true is therefore drawn again, and finds its tokens already computed in the tree.
"""

import json
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Self

import numpy as np

from taf_engine.models.runtimes.runner import MASKED, best_tokens
from taf_engine.models.runtimes.token_tree import Branch, TokenTree
from taf_engine.models.runtimes.tokenizer import plain_tokenizer
from taf_engine.options import Options
from taf_engine.protocols import Floats
from taf_engine.text.words import gap, is_unspaced, words_of

WORD_TOKENS = 6
"""A longer word is not worth guessing."""


class CausalModel:
    def __init__(self, folder: Path, tree: TokenTree) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        vocabulary = json.loads((folder / "vocabulary.json").read_bytes())
        self._tree = tree
        self._opening: list[int] = vocabulary["opening"]
        self._max_tokens: int = (
            config.get("max_position_embeddings") or config.get("n_positions") or 2048
        )
        self._special = {token for token, piece in enumerate(vocabulary["pieces"]) if not piece}
        self._tokenizer = plain_tokenizer(folder / "tokenizer.json", self._special)
        self._after_word = np.array(
            [0 if piece[:1] == " " else MASKED for piece in vocabulary["pieces"]], np.float32
        )

    def fork(self) -> Self:
        twin = copy(self)
        twin._tree = copy(self._tree)
        twin._tree.logits = dict(self._tree.logits)
        return twin

    def count(self, text: str) -> int:
        return len(self._encode(text))

    def sample(
        self,
        context: str,
        text: str,
        options: Options,
        sentence: int,
        enough: Callable[[str], bool],
    ) -> list[str]:
        position = self._read(context, text, options)
        opening = self._opening_mask(text)
        chances = [
            _chances(options, sentence, position + depth) for depth in range(options.future_tokens)
        ]
        futures: list[Branch] = [()] * options.futures
        growing = list(range(options.futures))
        while growing:
            self._tree.grow([futures[index] for index in growing])
            for index in growing.copy():
                # Each future runs on through whatever the tree already holds.
                while (
                    index in growing
                    and (logits := self._tree.logits.get(futures[index])) is not None
                ):
                    depth = len(futures[index])
                    token = _draw(
                        logits if depth else logits + opening, options.top_k, chances[depth][index]
                    )
                    futures[index] += (token,)
                    ended = token in self._special or enough(self._decode(futures[index]))
                    if ended or depth + 1 == options.future_tokens:
                        growing.remove(index)
        return [self._decode(future) for future in futures]

    def likeliest(
        self, context: str, text: str, options: Options, check: Callable[[], None]
    ) -> tuple[str, float]:
        if not (text or (context and options.context_tokens)):
            return "", 0.0
        self._read(context, text, options)
        word: Branch = ()
        probability = 1.0
        while len(word) < WORD_TOKENS and probability >= options.guess_threshold:
            check()
            self._tree.grow([word])
            logits = self._tree.logits[word] + (0 if word else self._opening_mask(text or context))
            weights = np.exp(np.maximum(logits - logits.max(), -50))
            token, so_far = int(logits.argmax()), words_of(self._decode(word))
            longer = self._decode((*word, token))
            if so_far and (
                token in self._special or longer[-1].isspace() or len(words_of(longer)) > 1
            ):
                whole = (
                    1
                    if is_unspaced(so_far[0])
                    else weights[self._after_word == 0].sum() / weights.sum()
                )
                return so_far[0], probability * float(whole)
            word, probability = (*word, token), probability / float(weights.sum())
        return "", 0.0

    def _read(self, context: str, text: str, options: Options) -> int:
        """Make the texts the tree's trunk, and return the length of the second."""
        earlier = self._encode(context)[-options.context_tokens :] if options.context_tokens else []
        tokens = self._encode(
            gap(context, text) + text if earlier and not context[-1].isspace() else text
        )
        room = self._max_tokens - max(options.future_tokens, WORD_TOKENS) - len(self._opening)
        self._tree.set_trunk([*self._opening, *[*earlier, *tokens][-room:]])
        return len(tokens)

    def _opening_mask(self, text: str) -> Floats | float:
        """The text ends in a finished word, which the next token may not lengthen."""
        return self._after_word if gap(text, "x") and not text[-1].isspace() else 0.0

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _decode(self, tokens: Branch) -> str:
        """The text of a future, without half a character at its end."""
        return " " + str(self._tokenizer.decode(list(tokens))).lstrip(" ").rstrip("\ufffd")


def _chances(options: Options, sentence: int, position: int) -> list[float]:
    """A uniform random number for each future, one from each nth of the range.

    Each future is still a plain top-k sample, but a few of them seldom agree by luck alone.
    """
    random = np.random.default_rng([options.seed, sentence, position])
    return list(
        (random.permutation(options.futures) + random.random(options.futures)) / options.futures
    )


def _draw(logits: Floats, top_k: int, chance: float) -> int:
    """Top-k sampling, with `chance` as the uniform random number."""
    best = best_tokens(logits, top_k)
    totals = np.exp(logits[best] - logits[best[0]]).cumsum()
    return int(best[min(int(np.searchsorted(totals, chance * totals[-1])), len(best) - 1)])
