"""NVIDIA's Parakeet TDT: an encoder that hears a whole window, and a small transducer."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Tokenizer

from taf_engine.errors import Supervise, TafError
from taf_engine.models.recognisers.scripts import foreign_tokens
from taf_engine.models.recognisers.speller import Speller
from taf_engine.models.recognisers.transducer import Emission, Tokens, Transducer
from taf_engine.models.runtimes.runner import MASKED, Runner
from taf_engine.protocols import SAMPLE_RATE, Floats, SpokenWord
from taf_engine.speech.sliding import SlidingWindow
from taf_engine.text.languages import LANGUAGES
from taf_engine.text.words import closing_marks

MOST_FRAMES = 400
"""32 s, the longest sound that can be heard at once."""
SHORTEST_S = 0.2
FRAME_S = 0.08
_HOP, _TAPER, _FFT, _PREEMPHASIS = 160, 400, 512, 0.97
_NEW_WORD = "▁"


def open_recogniser(
    folder: Path, runners: Mapping[str, Runner], language: str, on_gpu: bool
) -> Parakeet:
    return Parakeet(folder, runners, language)


class Parakeet:
    def __init__(self, folder: Path, runners: Mapping[str, Runner], language: str) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self.language = language
        self._encode = runners["frames"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._pieces = [self._tokenizer.id_to_token(n) or "" for n in range(config["vocab_size"])]
        bins = config["encoder_config"]["num_mel_bins"]
        self.filters = FeatureExtractor.get_mel_filters(SAMPLE_RATE, _FFT, bins).astype(np.float32)
        self._transducer = Transducer(config, runners)
        self._transducer.bias[foreign_tokens(self._pieces, LANGUAGES[language])] = MASKED
        self._transducer.bias[[piece[:1] == "<" for piece in self._pieces]] = MASKED
        self._transducer.bias[self._transducer.blank] = 0
        self._speller = Speller()

    def hear(self, audio: Floats, new_from_s: float = 0) -> list[SpokenWord]:
        """Terms are looked for only in the words that end after `new_from_s`."""
        if len(audio) < SHORTEST_S * SAMPLE_RATE:
            return []
        (frames,), _ = self._encode([features(audio, self.filters)[None]])
        groups = self._by_word(self._transducer.greedy(frames))
        words = [self._word(group) for group in groups]

        score = cache(partial(self._score, frames, groups))

        def loss(start: int, end: int, text: str) -> float:
            own = tuple(each.token for group in groups[start:end] for each in group)
            other = tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)
            return score(start, end, own) - score(start, end, other)

        first = sum(word.end_s <= new_from_s for word in words)
        return self._speller.respell(words, loss, first)

    def rehearse(self, audio: Floats) -> None:
        (frames,), _ = self._encode([features(audio, self.filters)[None]])
        self._transducer.greedy(frames)
        self._transducer.logs(frames, ())

    def window(self, supervise: Supervise) -> SlidingWindow:
        return SlidingWindow(self.hear, LANGUAGES[self.language], supervise)

    def expect(self, terms: Sequence[str]) -> None:
        self._speller = Speller(terms)

    def identify(self, audio: Floats) -> tuple[str, float]:
        raise TafError("Parakeet does not tell which language it hears. Name it with --from.")

    def _by_word(self, emissions: Sequence[Emission]) -> list[list[Emission]]:
        groups: list[list[Emission]] = []
        for emission in emissions:
            if not groups or self._pieces[emission.token].startswith(_NEW_WORD):
                groups.append([])
            groups[-1].append(emission)
        words: list[list[Emission]] = []
        for group in groups:
            text = self._text(group)
            if text != closing_marks(text):
                words.append(group)
            elif words:  # French puts a space before "?"
                words[-1] += group
        return words

    def _text(self, emissions: Sequence[Emission]) -> str:
        return "".join(self._pieces[each.token] for each in emissions).replace(_NEW_WORD, "")

    def _word(self, emissions: Sequence[Emission]) -> SpokenWord:
        text = self._text(emissions)
        voiced = [each for each in emissions if any(map(str.isalnum, self._pieces[each.token]))]
        voiced = voiced or list(emissions)
        return SpokenWord(
            text,
            start_s=voiced[0].frame * FRAME_S,
            end_s=voiced[-1].next_frame * FRAME_S,
            probability=min(each.probability for each in voiced),
        )

    def _score(
        self, frames: Floats, words: Sequence[list[Emission]], start: int, end: int, tokens: Tokens
    ) -> float:
        """Of `tokens` in place of some words: from the word before into the word after."""
        before = tuple(each.token for word in words[:start] for each in word)
        first = words[start - 1][-1].next_frame if start else 0
        last = len(frames)
        if end < len(words):
            following = words[end][0]
            tokens += (following.token,)
            last = following.frame + 2
        return self._transducer.score(frames[first:last], before, tokens)


def features(audio: Floats, filters: Floats) -> Floats:
    """[hops, mel bins], as from transformers' `ParakeetFeatureExtractor`, which needs torch."""
    emphasised = np.concatenate([audio[:1], audio[1:] - np.float32(_PREEMPHASIS) * audio[:-1]])
    pieces = sliding_window_view(np.pad(emphasised, _TAPER // 2), _TAPER)[::_HOP]
    tapered = pieces[: len(audio) // _HOP] * np.hanning(_TAPER).astype(np.float32)
    power = np.abs(np.fft.rfft(tapered, _FFT)) ** 2
    logs = np.log(power @ filters.T + np.float32(2**-24))
    return np.asarray((logs - logs.mean(axis=0)) / (logs.std(axis=0, ddof=1) + 1e-5), np.float32)
