"""Whisper on short windows, through faster-whisper's parts and CTranslate2."""

import math
import subprocess
import sys
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens
from tokenizers import Tokenizer as Vocabulary

from taf_engine.errors import TafError
from taf_engine.models.runtime import thread_count
from taf_engine.protocols import SAMPLE_RATE, Floats, SpokenWord
from taf_engine.speech import recording

# The encoder's time grows with its window, and it needs nothing like the 30 s that it was trained on.
# It does need silence after the speech, or it runs on and repeats itself.
SHORTEST_WINDOW_S = 10
SILENCE_S = 3
LONGEST_WINDOW_S = 30
TOKENS_PER_S = 8
PROMPT_TOKENS = 96
BEAMS = 5
_FRAMES_PER_S = 50


class Whisper:
    def __init__(self, folder: Path, language: str, device: str) -> None:
        self._model = ctranslate2.models.Whisper(str(folder), device, intra_threads=thread_count())
        if language != "en" and not self._model.is_multilingual:
            raise TafError("This Whisper model hears only English. Name a multilingual one with --asr.")
        vocabulary = Vocabulary.from_file(str(folder / "tokenizer.json"))
        self._tokenizer = Tokenizer(vocabulary, self._model.is_multilingual, "transcribe", language)
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        self._suppressed = list(get_suppressed_tokens(self._tokenizer, [-1]))
        # Libraries that do not match fail only at the first real words, so silence would prove nothing.
        self.hear(next(recording.decode(recording.SAMPLE, 1.0)), [], [])

    def hear(self, audio: Floats, earlier: Sequence[str], forced: Sequence[str]) -> list[SpokenWord]:
        seconds = len(audio) / SAMPLE_RATE
        states = self._encode(audio, max(math.ceil(seconds + SILENCE_S), SHORTEST_WINDOW_S))
        words = [*forced, *self._decode(states, seconds, earlier, forced)]
        return self._align(states, seconds, words) if words else []

    def identify(self, audio: Floats) -> tuple[str, float]:
        if not self._model.is_multilingual:
            return "en", 1.0
        tag, probability = self._model.detect_language(self._encode(audio, LONGEST_WINDOW_S))[0][0]
        return tag.strip("<|>"), probability

    def _encode(self, audio: Floats, window_s: int) -> Any:
        window = min(window_s, LONGEST_WINDOW_S) * SAMPLE_RATE
        features = self._features(np.pad(audio[:window], (0, max(window - len(audio), 0))), padding=0)
        return self._model.encode(ctranslate2.StorageView.from_array(np.ascontiguousarray(features[None])))

    def _decode(self, states: Any, seconds: float, earlier: Sequence[str], forced: Sequence[str]) -> list[str]:
        tokenizer = self._tokenizer
        context = [tokenizer.sot_prev, *self._tokens(earlier)[-PROMPT_TOKENS:]] if earlier else []
        prefix = self._tokens(forced)
        prompt = [*context, *tokenizer.sot_sequence, tokenizer.no_timestamps, *prefix]
        limit = max(int(seconds * TOKENS_PER_S), len(prefix)) + 8
        # No retries at higher temperatures: those make one pass in ten several times slower.
        # CTranslate2 decodes at most half of `max_length`, forced tokens included.
        (result,) = self._model.generate(
            states,
            [prompt],
            beam_size=BEAMS,
            max_length=min(max(2 * limit, limit + len(prompt)), 448),
            suppress_tokens=self._suppressed,
            suppress_blank=False,
        )
        text: str = tokenizer.decode(result.sequences_ids[0][len(prefix) :])
        # Whatever is glued to the last forced word comes too late.
        return text.split()[1:] if forced and text[:1] != " " else text.split()

    def _align(self, states: Any, seconds: float, words: Sequence[str]) -> list[SpokenWord]:
        """Each word's end and probability, from one parallel pass over them all."""
        tokens = [self._tokens([word]) for word in words]
        # Aligning a few milliseconds crashes in native code. The window is padded, so a longer span is there.
        mel_frames = int(max(seconds, 1) * 2 * _FRAMES_PER_S)
        flat = [token for word in tokens for token in word]
        (result,) = self._model.align(states, self._tokenizer.sot_sequence, [flat], mel_frames)
        starts, probabilities = dict(reversed(result.alignments)), result.text_token_probs
        bounds = pairwise(accumulate(map(len, tokens), initial=0))
        return [
            SpokenWord(word, starts[end] / _FRAMES_PER_S, min(probabilities[start:end]))
            for word, (start, end) in zip(words, bounds, strict=True)
        ]

    def _tokens(self, words: Sequence[str]) -> list[int]:
        return list(self._tokenizer.encode("".join(" " + word for word in words)))


def gpu_failure(folder: Path) -> str:
    """Why the model cannot decode on the GPU, or nothing. A child tries, since a missing library can abort it."""
    command = [sys.executable, "-P", "-m", __name__, str(folder)]
    child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    return [f"status {child.returncode}", *child.stderr.strip().splitlines()][-1][:200] if child.returncode else ""


if __name__ == "__main__":
    Whisper(Path(sys.argv[1]), "en", "cuda")
