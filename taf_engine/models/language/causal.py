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
        positions = config.get("max_position_embeddings") or config.get("n_positions")
        self._max_tokens: int = positions or 2048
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
        opening_mask = self._opening_mask(text)
        uniforms = [
            _stratified_uniforms(options, sentence, position + depth)
            for depth in range(options.future_tokens)
        ]
        futures: list[Branch] = [()] * options.futures

        def extend(index: int) -> bool:
            """Run a future on through whatever the tree already holds. True if it has ended."""
            while futures[index] in self._tree.logits:
                logits = self._tree.logits[futures[index]]
                depth = len(futures[index])
                if depth == 0:
                    logits = logits + opening_mask
                token = _draw(logits, options.top_k, uniforms[depth][index])
                futures[index] += (token,)
                ended = token in self._special or enough(self._decode(futures[index]))
                if ended or depth + 1 == options.future_tokens:
                    return True
            return False

        growing = list(range(options.futures))
        while growing:
            self._tree.grow([futures[index] for index in growing])
            growing = [index for index in growing if not extend(index)]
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
            logits = self._tree.logits[word]
            if not word:
                logits = logits + self._opening_mask(text or context)
            weights = np.exp(np.maximum(logits - logits.max(), -50))
            token = int(logits.argmax())
            so_far = words_of(self._decode(word))
            if so_far and self._ends_word(word, token):
                return so_far[0], probability * self._ending_probability(so_far[0], weights)
            word += (token,)
            probability /= float(weights.sum())
        return "", 0.0

    def _ends_word(self, word: Branch, token: int) -> bool:
        if token in self._special:
            return True
        longer = self._decode((*word, token))
        return longer[-1].isspace() or len(words_of(longer)) > 1

    def _ending_probability(self, word: str, weights: Floats) -> float:
        """That the next token, drawn by its `weights`, leaves the word as it is."""
        if is_unspaced(word):
            return 1.0
        return float(weights[self._after_word == 0].sum() / weights.sum())

    def _read(self, context: str, text: str, options: Options) -> int:
        """Make the texts the tree's trunk, and return the length of the second."""
        earlier = self._encode(context)[-options.context_tokens :] if options.context_tokens else []
        if earlier and not context[-1].isspace():
            text = gap(context, text) + text
        tokens = self._encode(text)
        room = self._max_tokens - max(options.future_tokens, WORD_TOKENS) - len(self._opening)
        self._tree.set_trunk(self._opening + (earlier + tokens)[-room:])
        return len(tokens)

    def _opening_mask(self, text: str) -> Floats | float:
        """The text ends in a finished word, which the next token may not lengthen."""
        return self._after_word if gap(text, "x") and not text[-1].isspace() else 0.0

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _decode(self, tokens: Branch) -> str:
        """The text of a future, without half a character at its end."""
        return " " + str(self._tokenizer.decode(list(tokens))).lstrip(" ").rstrip("\ufffd")


def _stratified_uniforms(options: Options, sentence: int, position: int) -> list[float]:
    """A uniform random number for each future, one from each nth of the range.

    Each future is still a plain top-k sample, but a few of them seldom agree by luck alone.
    """
    random = np.random.default_rng([options.seed, sentence, position])
    strata = random.permutation(options.futures)
    return list((strata + random.random(options.futures)) / options.futures)


def _draw(logits: Floats, top_k: int, uniform: float) -> int:
    """Top-k sampling, with a given uniform random number."""
    best = best_tokens(logits, top_k)
    totals = np.exp(logits[best] - logits[best[0]]).cumsum()
    rank = int(np.searchsorted(totals, uniform * totals[-1]))
    return int(best[min(rank, len(best) - 1)])
