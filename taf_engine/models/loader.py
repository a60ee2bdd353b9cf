"""From options to loaded models."""

from collections.abc import Callable
from typing import Any

from taf_engine.events import Emit, Notice, Progress
from taf_engine.languages import language
from taf_engine.models import catalogue, store
from taf_engine.models.choice import best_available
from taf_engine.models.device import choose_device
from taf_engine.models.language_model import CausalModel
from taf_engine.models.runtime import OnnxRunner, Runner
from taf_engine.models.token_tree import TokenTree
from taf_engine.models.translator import Seq2Seq
from taf_engine.options import Options
from taf_engine.protocols import LanguageModel, Models, Recogniser, Translator


class Loader:
    """Keeps the last model of each role, so that a second run starts at once."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[object, Any]] = {}

    def load(self, options: Options, emit: Emit = lambda _: None, speech: bool = False) -> Models:
        """The models that `options` call for, installed first if need be, and with `speech` a recogniser."""
        language(options.source)
        device = choose_device(options.device, emit)
        needed = {"mt": options.translates, "lm": options.votes, "asr": speech}
        if options.translates and options.policy in ("anchored", "taf") and not options.votes:
            emit(Notice("A vote needs two futures or more, so the alignatt policy stands in."))
        installed = {role: _obtain(role, options, device, emit) for role, wanted in needed.items() if wanted}
        loaded = {}
        for role, model in installed.items():
            key = (model, device, options.source, options.target if role == "mt" else "")
            if role not in self._kept or self._kept[role][0] != key:
                emit(Progress(f"Loading {model.name}"))
                self._kept.pop(role, None)
                self._kept[role] = (key, _OPENERS[role](model, options, device, emit))
            loaded[role] = self._kept[role][1]
        names = tuple(model.name for model in installed.values())
        return Models(loaded.get("mt"), loaded.get("lm"), loaded.get("asr"), names, device)


def _obtain(role: str, options: Options, device: str, emit: Emit) -> store.Installed:
    on_gpu = device != "cpu"
    form = "torch" if on_gpu or options.precision == "float32" else "int8"
    if name := getattr(options, role):
        if role == "mt":
            catalogue.check_pair(name, options)
        return store.obtain(role, name, form, emit)
    return best_available(role, catalogue.candidates(role, options, "gpu" if on_gpu else "cpu"), form, emit)


def _runners(role: str, model: store.Installed, device: str) -> dict[str, Runner]:
    if model.runtime == "onnx":
        return {path.stem: OnnxRunner(path) for path in model.folder.glob("*.onnx")}
    from taf_engine.models import graphs
    from taf_engine.models.torch_runtime import TorchRunner

    return {name: TorchRunner(graph, device) for name, graph in graphs.load(role, model.source).items()}


def _open_translator(model: store.Installed, options: Options, device: str, emit: Emit) -> Translator:
    task = catalogue.task_for(model.name, model.folder, options)
    translator = Seq2Seq(model.folder, _runners("mt", model, device), task)
    _ = translator.start(["Warm up."], []).probabilities
    return translator


def _open_language_model(model: store.Installed, options: Options, device: str, emit: Emit) -> LanguageModel:
    if model.runtime == "uncached":
        from taf_engine.models import graphs
        from taf_engine.models.torch_runtime import UncachedTree

        emit(Notice(f"{model.name} cannot share a cache among futures, so it will be slow."))
        return CausalModel(model.folder, UncachedTree(graphs.load("lm", model.source)["continue"], device))
    language_model = CausalModel(model.folder, TokenTree(_runners("lm", model, device)["continue"]))
    language_model.sample("", "Warm up", options, 0, lambda _: True)
    return language_model


def _open_recogniser(model: store.Installed, options: Options, device: str, emit: Emit) -> Recogniser:
    from taf_engine.models.whisper import FULL_WINDOW_S, SHORT_WINDOW_S, Whisper
    from taf_engine.speech import recording

    # A GPU has time for the window that Whisper was trained on.
    window_s = SHORT_WINDOW_S if device == "cpu" else FULL_WINDOW_S
    whisper = Whisper(model.folder, _runners("asr", model, device), options.source, window_s)
    # Libraries that clash do so only at the first real words, so silence would prove nothing.
    whisper.hear(next(recording.decode(recording.SAMPLE, 1.0)), [], [])
    return whisper


_OPENERS: dict[str, Callable[[store.Installed, Options, str, Emit], Any]] = {
    "mt": _open_translator,
    "lm": _open_language_model,
    "asr": _open_recogniser,
}
