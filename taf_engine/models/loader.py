"""From options to loaded models."""

import ctypes
import platform
import sys
from collections.abc import Callable
from typing import Any

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice, Progress
from taf_engine.models import catalogue, store
from taf_engine.models.choice import best_available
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
        device = choose_device(options.device)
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


def choose_device(wanted: str) -> str:
    if wanted == "cpu" or (wanted == "auto" and not _may_have_gpu()):
        return "cpu"
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if wanted != "auto" and not present[wanted]:
        raise TafError(f"--device {wanted} was asked for, but torch finds no such device. Try --device cpu.")
    return next((name for name, found in present.items() if found and wanted in ("auto", name)), "cpu")


def _may_have_gpu() -> bool:
    """A quick look for a driver, which spares other machines the seconds that importing torch takes."""
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _obtain(role: str, options: Options, device: str, emit: Emit) -> store.Installed:
    # CTranslate2 has no MPS back end, so Whisper runs on a Mac's CPU.
    on_gpu = device == "cuda" or (device == "mps" and role != "asr")
    if role == "asr":
        form = "float32" if options.precision == "float32" else "float16" if on_gpu else "int8"
    else:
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
    from taf_engine.models.whisper import open_whisper

    return open_whisper(model, options.source, device, emit)


_OPENERS: dict[str, Callable[[store.Installed, Options, str, Emit], Any]] = {
    "mt": _open_translator,
    "lm": _open_language_model,
    "asr": _open_recogniser,
}
