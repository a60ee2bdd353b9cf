"""From options to loaded models."""

import gc
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from taf_engine import policies
from taf_engine.addresses import is_address
from taf_engine.errors import Cancelled
from taf_engine.events import Emit, Notice, Progress
from taf_engine.models.language.causal import CausalModel
from taf_engine.models.runtimes.device import choose_device
from taf_engine.models.runtimes.huge_pages import gather_pages
from taf_engine.models.runtimes.onnx_runner import OnnxRunner, thread_count
from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.store import installs
from taf_engine.models.store.choice import Chooser
from taf_engine.models.translators.anchors import anchor
from taf_engine.models.translators.chat import as_language_model
from taf_engine.models.translators.factory import translator_for
from taf_engine.models.translators.prompts import pair_name, prompt_for, unsupported
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.options import Options
from taf_engine.protocols import LanguageModel, Models, Recogniser, Translator
from taf_engine.text.languages import language
from taf_engine.transcripts.read.glossary_file import read_glossary
from taf_engine.transcripts.read.material import read_material

type Runners = dict[str, Runner]
type Weights = tuple[installs.Installed, str, str]
"""A model, its device and its precision."""


class Loader:
    """Keeps the models of its last load, so that a second run, or a change to the first, starts at once."""

    def __init__(self) -> None:
        self._runners: dict[Weights, Runners] = {}
        self._opened: dict[tuple[installs.Installed, str, str, str, str, str], Any] = {}
        self._server: dict[str, LanguageModel] = {}
        self._emit: Emit = lambda _: None
        self._said: set[Notice] = set()

    def load(self, options: Options, emit: Emit = lambda _: None, speech: bool = False) -> Models:
        """The models that `options` call for, installed first if need be, and with `speech` a recogniser.

        `emit` also gets the notices of a model that has to slow down later, in the run.
        """
        language(options.source)
        glossary = read_glossary(options)
        notes = (
            read_material(Path(options.notes), language(options.source)) if options.notes else ""
        )
        device = choose_device(options.device, emit)
        self._emit = emit
        if options.translates and policies.lacks_futures(options, options.futures):
            emit(Notice("A vote needs two futures or more, so a policy that needs none stands in."))
        installed = Chooser(options, device, emit).for_run(speech)
        self._keep(installed.values(), device, options.precision)
        # ONNX Runtime's sessions open side by side. transformers can load only one model at a time.
        with ThreadPoolExecutor(thread_count(), "taf-opener") as pool:
            fresh = {
                model
                for model in installed.values()
                if (model, device, options.precision) not in self._runners
            }
            coming = {
                model: pool.submit(_onnx_runners, model)
                for model in fresh
                if model.runtime == "onnx"
            }
            loaded = {
                (role, target): self._open(
                    role, model, replace(options, target=target), device, emit, coming.get(model)
                )
                for (role, target), model in installed.items()
            }
        if coming:
            gather_pages()
        translators = {target: model for (role, target), model in loaded.items() if role == "mt"}
        names = tuple(dict.fromkeys(model.name for model in installed.values()))
        language_model, recogniser = (loaded.get((role, options.source)) for role in ("lm", "asr"))
        if policies.uses_futures(options) and is_address(options.lm):
            language_model, names = self._reach(options), (*names, options.lm)
        return Models(translators, language_model, recogniser, names, device, glossary, notes)

    def _reach(self, options: Options) -> LanguageModel:
        from taf_engine.models.language.remote import RemoteModel  # aiohttp is slow to import

        if options.lm not in self._server:
            self._server = {options.lm: RemoteModel(options, lambda event: self._emit(event))}
        return self._server[options.lm]

    def _keep(self, models: Iterable[installs.Installed], device: str, precision: str) -> None:
        wanted = {(model, device, precision) for model in models}
        dropped = self._runners.keys() - wanted
        self._runners = {key: kept for key, kept in self._runners.items() if key in wanted}
        self._opened = {key: kept for key, kept in self._opened.items() if key[:3] in wanted}
        if dropped:
            gc.collect()  # torch's modules hold themselves in cycles, and the next model may need their memory

    def _open(
        self,
        role: str,
        model: installs.Installed,
        options: Options,
        device: str,
        emit: Emit,
        coming: Future[Runners] | None,
    ) -> Any:
        weights = (
            model,
            device,
            options.precision,
        )  # which several languages, and two roles, may share
        key = (*weights, role, options.source, options.target)
        if key not in self._opened:
            emit(Progress(f"Loading {model.name}"))
            if weights not in self._runners:
                notify = partial(self._notify, model.name)
                self._runners[weights] = (
                    coming.result() if coming else _torch_runners(role, *weights, notify)
                )
            self._opened[key] = _OPENERS[role](model, self._runners[weights], options, device, emit)
        return self._opened[key]

    def _notify(self, name: str, news: str) -> None:
        with suppress(Cancelled):  # a run that is stopping still has its last sentence to finish
            self._emit(Notice(f"{name} {news}"))


def _onnx_runners(model: installs.Installed) -> Runners:
    return {path.stem: OnnxRunner(path) for path in model.folder.glob("*.onnx")}


def _torch_runners(
    role: str, model: installs.Installed, device: str, precision: str, notify: Callable[[str], None]
) -> Runners:
    from taf_engine.models.runtimes import graphs
    from taf_engine.models.runtimes.cuda import loading
    from taf_engine.models.runtimes.torch_runner import TorchRunner

    if device == "cuda":
        return loading.load(role, model.source, device, precision == "float32", notify)
    return {
        name: TorchRunner(graph, device) for name, graph in graphs.load(role, model.source).items()
    }


def _open_translator(
    model: installs.Installed, runners: Runners, options: Options, device: str, emit: Emit
) -> Translator:
    vocabulary = Vocabulary(model.folder)
    if (prompt := prompt_for(vocabulary, options.source, options.target)) is None:
        raise unsupported(model.name, options)
    translator = translator_for(vocabulary, runners, prompt)
    progress = Progress(f"Finding where {model.name} looks as it translates")
    anchor(translator, options.source, options.target, lambda: emit(progress))
    if not translator.anchored:
        emit(
            Notice(
                f"The attention of {model.name} does not reliably show which word it is translating "
                f"from {pair_name(options)}, so the anchored policy uses a safe vote, which waits longer."
            )
        )
    _ = translator.start(["Warm up."], []).probabilities
    return translator


def _open_language_model(
    model: installs.Installed, runners: Runners, options: Options, device: str, emit: Emit
) -> LanguageModel:
    runner = as_language_model(runners["attend"]) if "attend" in runners else runners["continue"]
    language_model = CausalModel(model.folder, TokenTree(runner))
    language_model.sample("", "Warm up", options, 0, lambda _: True)
    return language_model


def _open_recogniser(
    model: installs.Installed, runners: Runners, options: Options, device: str, emit: Emit
) -> Recogniser:
    from taf_engine.models.recognisers.whisper import FULL_WINDOW_S, SHORT_WINDOW_S, Whisper
    from taf_engine.speech import recording

    # A GPU has time for the window that Whisper was trained on.
    window_s = SHORT_WINDOW_S if device == "cpu" else FULL_WINDOW_S
    whisper = Whisper(model.folder, runners, options.source, window_s)
    # Libraries that clash do so only at the first real words, so silence would prove nothing.
    whisper.hear(next(recording.decode(recording.SAMPLE, 1.0)), [], [])
    return whisper


_OPENERS: dict[str, Callable[[installs.Installed, Runners, Options, str, Emit], Any]] = {
    "mt": _open_translator,
    "lm": _open_language_model,
    "asr": _open_recogniser,
}
