"""Making a downloaded model into the folder that a runtime loads."""

import json
import shutil
import tempfile
from collections.abc import Callable, Mapping
from itertools import cycle, islice, permutations
from pathlib import Path
from typing import Any

import numpy as np
import transformers

from taf_engine.errors import TafError
from taf_engine.languages import LANGUAGES
from taf_engine.models import export, graphs
from taf_engine.models.card import Card
from taf_engine.models.chat import as_language_model, translator_for
from taf_engine.models.description import describe
from taf_engine.models.families import frame_for
from taf_engine.models.language_model import CausalModel
from taf_engine.models.runtime import Runner
from taf_engine.models.static_runtime import static_runners
from taf_engine.models.token_tree import TokenTree, Tree
from taf_engine.models.torch_runtime import TorchRunner, UncachedTree
from taf_engine.models.translator import ModelTranslator
from taf_engine.models.vocabulary import Vocabulary
from taf_engine.models.whisper import SHORT_WINDOW_S, Whisper
from taf_engine.options import Options
from taf_engine.speech import recording

type Report = Callable[[float], None]


def convert(role: str, form: str, source: Path, folder: Path, report: Report) -> dict[str, Any]:
    """Fill `folder`, and return what the loader must know about it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    loaded = graphs.load(role, source)
    shutil.copyfile(source / "config.json", folder / "config.json")
    tokenizer.save_pretrained(folder)
    graph = next(iter(loaded.values()))
    if role != "asr":
        (folder / "vocabulary.json").write_text(json.dumps(describe(tokenizer, graph.model, role)))
    if isinstance(graph, graphs.Continue | graphs.Attend) and not _takes_a_tree(graph, form):
        if role == "mt":
            raise TafError("its layers cannot share one cache among several sources, as a translator's must")
        return {"runtime": "uncached"}
    if form == "torch":
        return {"runtime": "torch"}
    report(0.1)
    with tempfile.TemporaryDirectory(dir=folder) as floats:
        export.export(loaded, exercise(role, folder, sentences=2), Path(floats))
        report(0.8)
        names = list(loaded)
        del loaded, graph
        export.shrink(names, exercise(role, folder), Path(floats), folder)
    return {"runtime": "onnx"}


def exercise(role: str, folder: Path, sentences: int | None = None) -> export.Exercise:
    """A short run on sample text or speech that reaches every kind of call."""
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
        model = Whisper(folder, runners, "en", SHORT_WINDOW_S)
        for audio in islice(recording.decode(recording.SAMPLE, 5), sentences):
            model.hear(audio, lines[0].split(), [])

    return {"lm": imagine, "mt": translate, "asr": transcribe}[role]


def _sample_translators(folder: Path, runners: Mapping[str, Runner]) -> list[ModelTranslator]:
    """The model in a few of the pairs that it translates."""
    vocabulary = Vocabulary(folder)
    usual = [("en", "de"), ("en", "fr"), ("en", "ro"), ("de", "en"), ("en", "zh")]
    frames = [frame for pair in usual if (frame := frame_for(vocabulary, *pair))]
    frames = frames or [frame for pair in permutations(LANGUAGES, 2) if (frame := frame_for(vocabulary, *pair))][:1]
    if not frames:
        raise TafError("it translates between no two of the languages that can be captioned")
    return [translator_for(vocabulary, runners, frame) for frame in frames]


def _takes_a_tree(graph: graphs.Graph, form: str) -> bool:
    """Whether the model gives the same logits in a shared cache as it does on each branch alone."""
    runners: list[Runner] = [TorchRunner(graph, "cpu")]
    if form == "torch":  # which a GPU loads, and there the cache is in no order
        runners += static_runners({"continue": graph}, Card([graph], "cpu", lambda _: None), shortlist=0).values()
    if isinstance(graph, graphs.Attend):
        runners = [as_language_model(runner) for runner in runners]
    alone = UncachedTree(graph, "cpu")
    trees: list[Tree] = [alone, *map(TokenTree, runners)]
    try:
        for tree in trees:
            tree.set_trunk([11, 12, 13])
            tree.grow([(14,), (15,), (16,)])
            tree.grow([(14, 17), (16, 18)])
    except AttributeError, IndexError, RuntimeError, TypeError, ValueError:
        return False
    return all(
        np.allclose(tree.logits[key], logits, atol=2e-3) for tree in trees for key, logits in alone.logits.items()
    )
