"""From options to loaded models."""

import gc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from taf_engine import policies
from taf_engine.addresses import is_address
from taf_engine.errors import Cancelled
from taf_engine.events import Emit, Event, Notice, Progress
from taf_engine.models.opening import OPENERS, Runners
from taf_engine.models.runtimes.device import choose_device
from taf_engine.models.runtimes.huge_pages import gather_pages
from taf_engine.models.runtimes.onnx_runner import OnnxRunner, thread_count
from taf_engine.models.store import installs
from taf_engine.models.store.choice import Chooser
from taf_engine.options import Options
from taf_engine.protocols import LanguageModel, Models
from taf_engine.text.glossary import Glossary
from taf_engine.text.languages import AUTO, language
from taf_engine.transcripts.read.glossary_file import read_glossary
from taf_engine.transcripts.read.material import read_material


class _Weights(NamedTuple):
    """Several languages, and two roles, may share them."""

    model: installs.Installed
    device: str
    precision: str


class _Job(NamedTuple):
    weights: _Weights
    role: str
    source: str
    target: str


class Loader:
    """Keeps the models of its last load, so that the next run, or a change, starts at once."""

    def __init__(self) -> None:
        self._runners: dict[_Weights, Runners] = {}
        self._opened: dict[_Job, Any] = {}
        self._server: dict[str, LanguageModel] = {}
        self._emit: Emit = lambda _: None
        self._said: set[Notice] = set()

    def load(self, options: Options, emit: Emit = lambda _: None, speech: bool = False) -> Models:
        """The models that `options` call for, installed first if need be.

        With `speech` there is a recogniser too. What an earlier load has said is not said again.
        `emit` also gets the notices of a model that has to slow down later, in the run.
        """
        said_now: set[Notice] = set()

        def emit_once(event: Event) -> None:
            if isinstance(event, Notice):
                if event in self._said or event in said_now:
                    return
                said_now.add(event)
            emit(event)

        self._emit = emit
        models = self._load(options, emit_once, speech)
        self._said |= said_now  # after a failure, the next try must explain itself again
        return models

    def _load(self, options: Options, emit: Emit, speech: bool) -> Models:
        if speech and options.source == AUTO:  # only the recogniser, to find the language
            glossary, notes = Glossary(), ""
        else:
            spoken = language(options.source)
            glossary = read_glossary(options, emit)
            notes = read_material(Path(options.notes), spoken) if options.notes else ""
        device = choose_device(options.device, emit)
        if options.translates and policies.lacks_futures(options, options.futures):
            emit(Notice("A vote needs two futures or more, so a policy that needs none stands in."))
        chooser = Chooser(options, device, emit)
        installed = chooser.for_run(speech)
        jobs = [
            _Job(_Weights(model, device, options.precision), role, options.source, target)
            for (role, target), model in installed.items()
        ]
        self._keep_only({job.weights for job in jobs})
        self._open(jobs, options, emit)
        translators = {job.target: self._opened[job] for job in jobs if job.role == "mt"}
        by_role = {job.role: self._opened[job] for job in jobs}
        names = tuple(dict.fromkeys(model.name for model in installed.values()))
        language_known = options.source != AUTO
        if language_known and policies.uses_futures(options) and is_address(options.lm):
            by_role["lm"] = self._reach_server(options)
            names += (options.lm,)
        reasons = [chooser.reason_for(job.weights.model) for job in jobs if job.role == "asr"]
        return Models(
            translators=translators,
            language_model=by_role.get("lm"),
            recogniser=by_role.get("asr"),
            names=names,
            device=device,
            glossary=glossary,
            notes=notes,
            listening="".join(reasons),
        )

    def _keep_only(self, wanted: set[_Weights]) -> None:
        dropped = self._runners.keys() - wanted
        self._runners = {key: kept for key, kept in self._runners.items() if key in wanted}
        self._opened = {job: kept for job, kept in self._opened.items() if job.weights in wanted}
        if dropped:
            gc.collect()  # torch's modules hold themselves in cycles, and the memory may be needed

    def _open(self, jobs: list[_Job], options: Options, emit: Emit) -> None:
        fresh = dict.fromkeys(job.weights for job in jobs if job.weights not in self._runners)
        # ONNX Runtime's sessions open side by side. transformers loads only one model at a time.
        with ThreadPoolExecutor(thread_count(), "taf-opener") as pool:
            sessions = {
                weights: pool.submit(_onnx_runners, weights.model)
                for weights in fresh
                if weights.model.runtime == "onnx"
            }
            for job in (job for job in jobs if job not in self._opened):
                model, device, _ = weights = job.weights
                emit(Progress(f"Loading {model.name}"))
                if weights in sessions:
                    self._runners[weights] = sessions[weights].result()
                elif weights not in self._runners:
                    self._runners[weights] = self._torch_runners(job.role, weights)
                pair = replace(options, target=job.target)
                opener = OPENERS[job.role]
                self._opened[job] = opener(model, self._runners[weights], pair, device, emit)
        if sessions:
            gather_pages()

    def _torch_runners(self, role: str, weights: _Weights) -> Runners:
        from taf_engine.models import in_torch  # which takes seconds to import

        model, device, precision = weights
        if device != "cuda":
            return in_torch.plain_runners(role, model.source, device)
        notify = partial(self._notify, model.name)
        return in_torch.cuda_runners(role, model.source, device, precision == "float32", notify)

    def _reach_server(self, options: Options) -> LanguageModel:
        from taf_engine.models.language.remote import RemoteModel  # aiohttp is slow to import

        if options.lm not in self._server:
            self._server = {options.lm: RemoteModel(options, lambda event: self._emit(event))}
        return self._server[options.lm]

    def _notify(self, name: str, news: str) -> None:
        with suppress(Cancelled):  # a run that is stopping still has its last sentence to finish
            self._emit(Notice(f"{name} {news}"))


def _onnx_runners(model: installs.Installed) -> Runners:
    return {path.stem: OnnxRunner(path) for path in model.folder.glob("*.onnx")}
