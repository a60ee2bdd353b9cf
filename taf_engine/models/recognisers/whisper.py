"""Whisper on short windows, with faster-whisper's features and tokenizer.

Words that are already stable are forced in one parallel pass, where CTranslate2 would decode each
again for every beam. All beams share one cache, as a tree. Attention gives each word's time.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens
from numpy.typing import NDArray
from tokenizers import Tokenizer as Vocabulary

from taf_engine.errors import Supervise, TafError
from taf_engine.models.recognisers.beams import beam_search
from taf_engine.models.recognisers.scripts import foreign_tokens
from taf_engine.models.recognisers.speller import Speller
from taf_engine.models.runtimes.runner import MASKED, Cache, Runner
from taf_engine.models.runtimes.token_tree import Branch, TokenTree
from taf_engine.protocols import SAMPLE_RATE, Floats, SpokenWord
from taf_engine.speech.utterance import Utterance
from taf_engine.text.languages import LANGUAGES
from taf_engine.text.words import is_unspaced, joined, words_of

# The encoder's time grows with its window, and it needs nothing like the 30 s that it was trained
# on. It does need silence after the speech, or it runs on and repeats itself.
SHORT_WINDOW_S, FULL_WINDOW_S = 10, 30
SILENCE_S = 3
TOKENS_PER_S, UNSPACED_TOKENS_PER_S = 8, 12
BEAMS = 5
LABEL_WORDS = 3
"""The longest label of a sound, such as "soft piano music"."""
_LABEL = re.compile(r" ?[\[(*♪♫]")
_FRAMES_PER_S = 50


def open_recogniser(
    folder: Path, runners: Mapping[str, Runner], language: str, on_gpu: bool
) -> Whisper:
    # A GPU has time for the window that Whisper was trained on.
    return Whisper(folder, runners, language, FULL_WINDOW_S if on_gpu else SHORT_WINDOW_S)


class Whisper:
    def __init__(
        self, folder: Path, runners: Mapping[str, Runner], language: str, window_s: int
    ) -> None:
        """`window_s` is the least that the encoder sees, with silence as padding."""
        config = json.loads((folder / "config.json").read_bytes())
        self._size: int = config["vocab_size"]
        self._multilingual = self._size >= 51_865  # OpenAI's own test
        if language != "en" and not self._multilingual:
            raise TafError(
                "This Whisper model hears only English. Name a multilingual one with --asr."
            )
        self._runners = runners
        self.language = language
        self._speller = Speller()
        self._window_s = window_s
        self._max_tokens: int = config["max_target_positions"]
        self._vocabulary = Vocabulary.from_file(str(folder / "tokenizer.json"))
        self._tokenizer = Tokenizer(self._vocabulary, self._multilingual, "transcribe", language)
        # Whisper has one tag for both Chinese scripts. Its authors advise a prompt.
        self._style = self._tokens(words_of(LANGUAGES[language].script_prompt))
        self._tokens_per_s = TOKENS_PER_S if LANGUAGES[language].spaced else UNSPACED_TOKENS_PER_S
        self._features = FeatureExtractor(feature_size=config["num_mel_bins"])
        texts = self._token_texts()
        self._suppressed = np.zeros(self._size, np.float32)
        self._suppressed[list(get_suppressed_tokens(self._tokenizer, [-1]))] = MASKED
        self._labels = {token for token, text in enumerate(texts) if _LABEL.match(text)}
        self._suppressed[self._tokenizer.eot + 1 :] = MASKED
        foreign = foreign_tokens(texts, LANGUAGES[language])
        self._suppressed[: len(foreign)][foreign] = MASKED

    def hear(self, audio: Floats, forced: Sequence[str] = ()) -> list[SpokenWord]:
        """The rest of the words in `audio`, which opens with those `forced`."""
        seconds = len(audio) / SAMPLE_RATE
        tree = self._tree(audio, max(math.ceil(seconds + SILENCE_S), self._window_s))
        tokenizer = self._tokenizer
        prompt = [tokenizer.sot_prev, *self._style] if self._style else []
        prefix = self._tokens(forced)[-self._max_tokens // 2 :]
        trunk = [*prompt, *tokenizer.sot_sequence, tokenizer.no_timestamps, *prefix]
        likely = max(int(seconds * self._tokens_per_s) - len(prefix), 0) + 8
        tree.set_trunk(trunk)
        # There are no retries at higher temperatures, which make a pass several times slower.
        limit = min(likely, self._max_tokens - len(trunk))
        tokens, probabilities = beam_search(
            partial(self._logits, tree), tokenizer.eot, BEAMS, limit
        )
        ends_s = np.minimum(self._token_ends_s(tree, tokens), np.float32(seconds))
        found = list(spans(tokens, tokenizer.decode, forced[-1] if forced else ""))
        words = [
            SpokenWord(text, float(ends_s[end - 1]), float(probabilities[start:end].min()))
            for text, start, end in found
        ]

        if not forced and len(words) <= LABEL_WORDS and self._would_label(tree):
            return []

        def loss(start: int, end: int, text: str) -> float:
            first, last = found[start][1], found[end - 1][2]
            following = (*tokens, tokenizer.eot)[last]
            own = self._score(tree, tokens[:first], [*tokens[first:last], following])
            return own - self._score(tree, tokens[:first], [*self._tokens([text]), following])

        return self._speller.respell(words, loss)

    def rehearse(self, audio: Floats) -> None:
        self.hear(audio)

    def window(self, supervise: Supervise) -> Utterance:
        return Utterance(self.hear, supervise)

    def expect(self, terms: Sequence[str]) -> None:
        self._speller = Speller(terms)

    def identify(self, audio: Floats) -> tuple[str, float]:
        if not self._multilingual:
            return "en", 1.0
        tree = self._tree(audio, FULL_WINDOW_S)
        first = self._tokenizer.sot + 1  # the languages' tags stand between these two
        tree.set_trunk([self._tokenizer.sot])
        logits = tree.logits[()][first : self._tokenizer.translate]
        tag = str(self._vocabulary.id_to_token(first + int(logits.argmax())))
        return tag.strip("<|>"), float(1 / np.exp(logits - logits.max()).sum())

    def _would_label(self, tree: TokenTree) -> bool:
        """Whether it would open with "[" or "♪". Denied those, it writes "Music" as a word."""
        return int(tree.logits[()][: self._tokenizer.eot].argmax()) in self._labels

    def _token_texts(self) -> list[str]:
        """Of the tokens before the first control token. Half a character is no letter."""
        return list(
            self._vocabulary.decode_batch([[token] for token in range(self._tokenizer.eot)])
        )

    def _logits(self, tree: TokenTree, branches: Sequence[Branch]) -> Floats:
        tree.grow(branches)
        rows = np.stack([tree.logits[branch][: self._size] for branch in branches])
        return rows + self._suppressed

    def _score(self, tree: TokenTree, before: Branch, tokens: Sequence[int]) -> float:
        """The log-probability of `tokens` after those `before`."""
        branches = [(*before, *tokens[:count]) for count in range(len(tokens))]
        logits = self._logits(tree, branches)
        logits -= logits.max(axis=1, keepdims=True)
        totals = np.exp(np.maximum(logits, -50)).sum(axis=1)
        return float((logits[np.arange(len(tokens)), tokens] - np.log(totals)).sum())

    def _token_ends_s(self, tree: TokenTree, tokens: Branch) -> Floats:
        tree.grow([tokens])
        nodes = [tree.logits[tokens[:end]] for end in range(len(tokens) + 1)]
        ends_s = _ends_s(np.stack([node[self._size :] for node in nodes]))
        if len(tokens) > 1 and not any(map(str.isalnum, self._tokenizer.decode([tokens[-1]]))):
            # A closing full stop has no sound, and nothing after it to give way to.
            ends_s[-1] = ends_s[-2]
        return ends_s

    def _tree(self, audio: Floats, window_s: int) -> TokenTree:
        """A decoder that listens to `audio`. Each node holds its logits, then its attention."""
        window = min(window_s, FULL_WINDOW_S) * SAMPLE_RATE
        padded = np.pad(audio[:window], (0, max(window - len(audio), 0)))
        features = self._features(padded, padding=0)
        _, cross = self._runners["listen"]([np.ascontiguousarray(features[None], np.float32)])

        def run(inputs: Sequence[NDArray[Any]], *past: Cache) -> tuple[list[Floats], Cache]:
            results, cache = self._runners["transcribe"](inputs, cross, *past)
            return [np.concatenate(results, axis=1)], cache

        return TokenTree(run)

    def _tokens(self, words: Sequence[str]) -> list[int]:
        """As Whisper writes them: a space opens the text, unless that is Chinese or Japanese."""
        text = joined(words)
        return list(
            self._tokenizer.encode(" " + text if text and not is_unspaced(text[0]) else text)
        )


def spans(
    tokens: Sequence[int], decode: Callable[[list[int]], str], before: str
) -> Iterator[tuple[str, int, int]]:
    """Each word, with the start and end of its tokens.

    A token may hold several characters, or a part of one. What lengthens the word `before` is left
    out, since it comes too late, and so is half a character.
    """
    text, start = before, 0
    owners = [(0, 0)] * len("".join(words_of(before)))  # for each character of a word
    for end in range(1, len(tokens) + 1):
        piece = decode(list(tokens[start:end]))
        if end == len(tokens) or not (piece.isspace() or piece.endswith("\ufffd")):
            piece = piece.replace("\ufffd", "")
            text += piece
            owners += [(start, end)] * len("".join(words_of(piece)))
            start = end
    place = 0
    for word in words_of(text):
        (first, end), (_, last) = owners[place], owners[place + len(word) - 1]
        if end:
            yield word, first, last
        place += len(word)


def _ends_s(attention: Floats) -> Floats:
    """From [tokens + 1, frames]: a token ends where its attention gives way to the next one's."""
    frames = np.cumsum(attention[:-1] - attention[1:], axis=1).argmax(axis=1) + 1
    return np.asarray(np.maximum.accumulate(frames) / _FRAMES_PER_S, np.float32)
