"""Whisper on short windows, through faster-whisper's parts and CTranslate2."""

import math
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens
from tokenizers import Tokenizer as Vocabulary

from taf_engine.errors import TafError, first_line
from taf_engine.events import Emit, Notice
from taf_engine.models.runtime import thread_count
from taf_engine.models.store import Installed
from taf_engine.protocols import SAMPLE_RATE, Floats

# The encoder's time grows with its window, and it needs nothing like the 30 s that it was trained on.
# It does need silence after the speech, or it runs on and repeats itself.
SHORTEST_WINDOW_S = 10
SILENCE_S = 3
LONGEST_WINDOW_S = 30
TOKENS_PER_S = 8
PROMPT_TOKENS = 32
_FRAMES_PER_S = 50


def open_whisper(model: Installed, language: str, device: str, emit: Emit) -> "Whisper":
    if device == "cuda":
        try:
            return Whisper(model.folder, language, "cuda")
        except (RuntimeError, ValueError) as error:
            emit(Notice(f"Whisper runs on the CPU, since it failed on the GPU: {first_line(error)}"))
    return Whisper(model.folder, language, "cpu")


class Whisper:
    def __init__(self, folder: Path, language: str, device: str) -> None:
        self.model = ctranslate2.models.Whisper(str(folder), device, intra_threads=thread_count())
        if language != "en" and not self.model.is_multilingual:
            raise TafError("This Whisper model hears only English. Name a multilingual one with --asr.")
        vocabulary = Vocabulary.from_file(str(folder / "tokenizer.json"))
        self.tokenizer = Tokenizer(vocabulary, self.model.is_multilingual, "transcribe", language)
        self._features = FeatureExtractor(feature_size=self.model.n_mels)
        self._suppressed = list(get_suppressed_tokens(self.tokenizer, [-1]))
        # A mismatch of CUDA libraries shows only at the first decode.
        self.hear(np.zeros(SAMPLE_RATE, np.float32), [], [])

    def hear(self, audio: Floats, earlier: Sequence[str], forced: Sequence[str]) -> "Pass":
        seconds = len(audio) / SAMPLE_RATE
        window = min(max(math.ceil(seconds + SILENCE_S), SHORTEST_WINDOW_S), LONGEST_WINDOW_S) * SAMPLE_RATE
        features = self._features(np.pad(audio[:window], (0, max(window - len(audio), 0))), padding=0)
        states = self.model.encode(ctranslate2.StorageView.from_array(np.ascontiguousarray(features[None])))
        tokenizer = self.tokenizer
        context = [tokenizer.sot_prev, *self.encode(earlier)[-PROMPT_TOKENS:]] if earlier else []
        prefix = self.encode(forced)
        prompt = [*context, *tokenizer.sot_sequence, tokenizer.no_timestamps, *prefix]
        limit = max(int(seconds * TOKENS_PER_S), len(prefix)) + 8
        # Greedy, with no retries at higher temperatures: those make one pass in ten several times slower.
        # CTranslate2 decodes at most half of `max_length`, forced tokens included.
        (result,) = self.model.generate(
            states,
            [prompt],
            beam_size=1,
            max_length=min(max(2 * limit, limit + len(prompt)), 448),
            suppress_tokens=self._suppressed,
            suppress_blank=False,
        )
        text = tokenizer.decode(result.sequences_ids[0][len(prefix) :])
        # Whatever is glued to the last forced word comes too late.
        words = text.split()[1:] if forced and text[:1] != " " else text.split()
        return Pass(self, states, len(audio), [*forced, *words], words)

    def encode(self, words: Sequence[str]) -> list[int]:
        return list(self.tokenizer.encode("".join(" " + word for word in words)))


class Pass:
    def __init__(self, whisper: Whisper, states: object, samples: int, spoken: list[str], words: list[str]) -> None:
        self.words = words
        self._whisper = whisper
        self._states = states
        self._samples = samples
        self._spoken = spoken

    def ends_s(self) -> list[float]:
        tokens = [self._whisper.encode([word]) for word in self._spoken]
        # Aligning a few milliseconds crashes in native code. The window is padded, so a longer span is there.
        mel_frames = max(self._samples * 2 * _FRAMES_PER_S // SAMPLE_RATE, 2 * _FRAMES_PER_S)
        flat = [token for word in tokens for token in word]
        if not flat:
            return []
        (result,) = self._whisper.model.align(self._states, self._whisper.tokenizer.sot_sequence, [flat], mel_frames)
        starts = dict(reversed(result.alignments))
        return [starts[end] / _FRAMES_PER_S for end in np.cumsum([len(word) for word in tokens]).tolist()]
