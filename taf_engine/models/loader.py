"""From options to loaded models."""

import ctypes
import platform
import sys
from collections.abc import Callable
from typing import Any

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice, Progress
from taf_engine.languages import language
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
        self._gpu_failure: str | None = None

    def load(self, options: Options, emit: Emit = lambda _: None, speech: bool = False) -> Models:
        """The models that `options` call for, installed first if need be, and with `speech` a recogniser."""
        language(options.source)
        device = choose_device(options.device)
        needed = {"mt": options.translates, "lm": options.votes, "asr": speech}
        if options.translates and options.policy in ("anchored", "taf") and not options.votes:
            emit(Notice("A vote needs two futures or more, so the alignatt policy stands in."))
        devices = {role: device for role, wanted in needed.items() if wanted}
        if speech:
            devices["asr"] = self._speech_device(options, device, emit)
        installed = {role: _obtain(role, options, where, emit) for role, where in devices.items()}
        loaded = {}
        for role, model in installed.items():
            key = (model, devices[role], options.source, options.target if role == "mt" else "")
            if role not in self._kept or self._kept[role][0] != key:
                emit(Progress(f"Loading {model.name}"))
                self._kept.pop(role, None)
                self._kept[role] = (key, _OPENERS[role](model, options, devices[role], emit))
            loaded[role] = self._kept[role][1]
        names = tuple(model.name for model in installed.values())
        return Models(loaded.get("mt"), loaded.get("lm"), loaded.get("asr"), names, device)

    def _speech_device(self, options: Options, device: str, emit: Emit) -> str:
        """Where Whisper can run. On the CPU the catalogue then picks one that is small enough for it."""
        if device != "cuda":
            return "cpu"  # CTranslate2 has no MPS back end
        if self._gpu_failure is None:
            from taf_engine.models.whisper import gpu_failure

            model = _obtain("asr", options, device, emit)
            emit(Progress(f"Trying {model.name} on the GPU"))
            self._gpu_failure = gpu_failure(model.folder)
        if self._gpu_failure:
            emit(Notice(f"Whisper runs on the CPU, since it failed on the GPU: {self._gpu_failure}"))
        return "cpu" if self._gpu_failure else device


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
    on_gpu = device != "cpu"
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
    from taf_engine.models.whisper import Whisper

    return Whisper(model.folder, options.source, device)


_OPENERS: dict[str, Callable[[store.Installed, Options, str, Emit], Any]] = {
    "mt": _open_translator,
    "lm": _open_language_model,
    "asr": _open_recogniser,
}
