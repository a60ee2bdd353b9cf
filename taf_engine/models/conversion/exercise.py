"""Short runs of a model on sample text or speech, for tracing and for calibration."""

from collections.abc import Callable, Mapping
from itertools import cycle, islice, permutations
from pathlib import Path

import numpy as np

from taf_engine.errors import TafError
from taf_engine.models.language.causal import CausalModel
from taf_engine.models.recognisers import open_recogniser
from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.translators.base import ModelTranslator
from taf_engine.models.translators.chat import as_language_model
from taf_engine.models.translators.factory import translator_for
from taf_engine.models.translators.prompts import prompt_for
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.options import Options
from taf_engine.speech import recording
from taf_engine.text.languages import LANGUAGES

type Exercise = Callable[[Mapping[str, Runner]], None]
"""Uses a model's graphs as a run would."""


def exercise(role: str, folder: Path, sentences: int | None = None) -> Exercise:
    """It reaches every kind of call."""
    lines = Path(__file__).with_name("calibration.txt").read_text("utf-8").splitlines()[:sentences]

    def imagine(runners: Mapping[str, Runner]) -> None:
        tree = TokenTree(runners["continue"])
        model = CausalModel(folder, tree)
        for index, line in enumerate(lines):
            options = Options(context_tokens=32, future_tokens=2)
            model.sample(" ".join(lines[:index]), line, options, index, lambda _: False)
        tree.grow([(1,), (2,), (3,)])

    def translate(runners: Mapping[str, Runner]) -> None:
        for model, line in zip(cycle(_sample_translators(folder, runners)), lines):
            decoding = model.start([line, line[: len(line) // 2]], [])
            for _ in range(min(model.count(line), 24)):
                tokens = decoding.probabilities.argmax(axis=1).tolist()
                decoding.advance(tokens)
            decoding.advance(tokens)  # two tokens in one pass, after a cache
            assert np.isfinite(decoding.probabilities).all()
        if "attend" in runners:  # which may serve as the language model too
            imagine({"continue": as_language_model(runners["attend"])})

    def transcribe(runners: Mapping[str, Runner]) -> None:
        model = open_recogniser(folder, runners, "en", on_gpu=False)
        for audio in islice(recording.decode(recording.SAMPLE, 5), sentences):
            model.rehearse(audio)

    return {"lm": imagine, "mt": translate, "asr": transcribe}[role]


def _sample_translators(folder: Path, runners: Mapping[str, Runner]) -> list[ModelTranslator]:
    """The model in a few of the pairs that it translates."""
    vocabulary = Vocabulary(folder)
    usual = [("en", "de"), ("en", "fr"), ("en", "ro"), ("de", "en"), ("en", "zh")]
    prompts = list(filter(None, (prompt_for(vocabulary, *pair) for pair in usual)))
    if not prompts:
        others = filter(
            None, (prompt_for(vocabulary, *pair) for pair in permutations(LANGUAGES, 2))
        )
        prompts = list(islice(others, 1))
    if not prompts:
        raise TafError("it translates between no two of the languages that can be captioned")
    return [translator_for(vocabulary, runners, prompt) for prompt in prompts]
