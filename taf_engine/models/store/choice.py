"""Falling down the catalogue to the best models that can be had."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from taf_engine import policies
from taf_engine.addresses import is_address
from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice
from taf_engine.models.store import catalogue, gpu_fit, installs, inventory, passed_over
from taf_engine.models.store.announcer import Announcer
from taf_engine.models.store.catalogue import PURPOSES
from taf_engine.models.store.installs import Installed, Unavailable
from taf_engine.options import Options
from taf_engine.text.languages import AUTO, language

type Use = tuple[str, str]
"""A role, and the language that its model writes."""
type Candidates = dict[Use, list[str]]
"""The names of the models for each use, best first."""

LONGEST_PASS_S = 0.65
"""Of a recogniser, by the speed of its products alone. Words then come about 2.5 s late."""
TOO_SLOW = "this processor is too slow for it"
HOW_TO_RETRY = "To try again, use Stage → Models, or taf models pull."


class NoneAvailable(TafError):
    def __init__(self, role: str, tried: str) -> None:
        super().__init__(
            f"No model for {PURPOSES[role]} could be had. Tried {tried}. Name one with --{role}."
        )
        self.tried = tried


class Chooser:
    def __init__(self, options: Options, device: str, emit: Emit, retry: bool = False) -> None:
        """With `retry`, the hub is asked again for models that were passed over."""
        self._options = options
        self._device = device
        self._emit = emit
        self._retry = retry
        self._form = "torch" if device != "cpu" or options.precision == "float32" else "int8"
        self._announcer = Announcer(self._is_here, emit)

    def for_run(self, speech: bool) -> dict[Use, Installed]:
        """The models of a run.

        There is no language model if a server stands in, or if none can be had.
        """
        options = self._options
        if options.source == AUTO:  # the others depend on the language
            return self.take([("asr", options.targets[0])])
        uses = [("mt", target) for target in options.targets if target in options.translated]
        if policies.uses_futures(options) and not is_address(options.lm):
            uses.append(("lm", options.source))
        if speech:
            uses.append(("asr", options.source))
        return self.take(uses)

    def take(self, uses: Sequence[Use]) -> dict[Use, Installed]:
        """For each use, the model that the user named, or else the catalogue's best.

        Each is installed first if need be.
        """
        on_cpu = self._device == "cpu"
        named: Candidates = {}
        ranked: Candidates = {}
        for role, target in dict.fromkeys(uses):
            options = replace(self._options, target=target)
            name = getattr(options, role)
            if name:
                catalogue.check_named(role, name, options, self._emit)
                named[role, target] = [name]
            else:
                machine = "cpu" if on_cpu else "gpu"
                ranked[role, target] = catalogue.candidates(role, options, machine)

        if on_cpu:
            ranked = {use: self._fast_enough(use[0], names) for use, names in ranked.items()}
        chosen: dict[Use, Installed] = {}
        # A mistake in a name ends the run, and then no download must have been announced.
        for (role, target), (name,) in named.items():
            if not self._announcer.download_size(role, name):
                chosen[role, target] = self._named(role, list(chosen.values()))
        # On a GPU the others depend on the memory that the named ones take, which their files tell.
        self._announce(named | self._worth_trying(ranked) if on_cpu else named)
        for role, target in named:
            if (role, target) not in chosen:
                chosen[role, target] = self._named(role, list(chosen.values()))
        if ranked and not on_cpu:
            ranked = self._fitting(ranked, list(chosen.values()))
            self._announce(self._worth_trying(ranked))

        for (role, target), names in ranked.items():
            try:
                chosen[role, target] = self.best_available(role, names)
            except NoneAvailable as error:
                if role != "lm":
                    raise
                self._do_without_futures(error.tried)
        return {use: chosen[use] for use in uses if use in chosen}

    def best_available(self, role: str, names: Sequence[str]) -> Installed:
        """The first of `names` that can be had.

        The choice is remembered, so that later runs need no network.
        """
        skipped = self._skipped(role, names)
        failures: list[Unavailable] = []
        for name in names:
            if name in skipped:
                continue
            try:
                model = self.obtain(role, name)
            except Unavailable as error:
                failures.append(error)
                continue
            if failures:
                why = _in_plain_words(failures)
                self._emit(Notice(f"Using {name} for {PURPOSES[role]}. {why} {HOW_TO_RETRY}"))
                passed_over.remember(failures)
            return model
        if role == "lm":
            passed_over.remember(failures)
        reasons = skipped | {failure.name: failure.explanation for failure in failures}
        tried = "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
        raise NoneAvailable(role, tried)

    def reason_for(self, recogniser: Installed) -> str:
        """Which recogniser is listening, and why."""
        name = inventory.short_name(recogniser.name)
        if self._options.asr:
            return f"{name}, as named with --asr"
        best = next(entry for entry in catalogue.entries() if entry.role == "asr")
        if best.id == recogniser.name:
            return f"{name}, the most accurate model"
        better = inventory.short_name(best.id)
        if not best.suits(self._options.source, ""):
            return f"{name}, since {better} {catalogue.shortcoming(self._options.source)}"
        reason = self._skipped("asr", [best.id, recogniser.name]).get(best.id)
        if not reason:
            reason = TOO_SLOW if self._device == "cpu" else "the GPU has too little memory"
        return f"{name} in place of {better}, since {reason}"

    def announce_downloads(self, wanted: Iterable[tuple[str, Sequence[str]]]) -> None:
        """Say what will be fetched, given roles and their candidates."""
        self._announcer.announce(wanted)

    def obtain(self, role: str, name: str) -> Installed:
        """In this device's form, or else in one that a bundle brought: a venue may be offline."""
        imported = self._imported(role, name)
        if not imported or installs.is_installed(role, name, self._form):
            return self._install(role, name)
        model = next((model for model in imported if model.form == self._form), imported[0])
        if model.form != self._form:
            if self._retry:
                with suppress(Unavailable):
                    return self._install(role, model.name)
            if model.form == "int8":
                kind = "a CPU, and runs there"
            else:
                kind = "a GPU or float32, so it will be slow"
            self._emit(Notice(f"{model.name} was exported for {kind}."))
        return installs.opened(model.name, model.folder)

    def _install(self, role: str, name: str) -> Installed:
        if installs.is_installed(role, name, self._form):
            return installs.obtain(role, name, self._form, self._emit)
        self.announce_downloads([(role, [name])])
        model = installs.obtain(role, name, self._form, self._emit)
        passed_over.forget(name)
        return model

    def _fast_enough(self, role: str, names: list[str]) -> list[str]:
        """A model that was installed here stays, so that a busy moment changes nothing."""
        skipped = self._skipped(role, names)
        slow = []
        for entry in filter(None, map(catalogue.find, names)):
            settled = entry.id in skipped or installs.is_installed(role, entry.id, self._form)
            if entry.products_m and not settled and _pass_s(entry) > LONGEST_PASS_S:
                slow.append(entry.id)
        passed_over.remember(Unavailable(name, TOO_SLOW) for name in slow)
        others = [name for name in names if name not in slow]
        # At a venue, a bundle's model is better than none.
        return others + [name for name in slow if self._is_here(role, name)]

    def _announce(self, candidates: Candidates) -> None:
        self.announce_downloads((role, names) for (role, _), names in candidates.items())

    def _worth_trying(self, ranked: Candidates) -> Candidates:
        left: Candidates = {}
        for (role, target), names in ranked.items():
            skipped = self._skipped(role, names)
            left[role, target] = [name for name in names if name not in skipped]
        return left

    def _named(self, role: str, translators: list[Installed]) -> Installed:
        name = getattr(self._options, role)
        same_as_translator = Path(name).resolve() == Path(self._options.mt).resolve()
        if role == "lm" and translators and same_as_translator:
            config = json.loads((translators[0].folder / "config.json").read_bytes())
            if not config.get("is_encoder_decoder"):
                return translators[0]  # a chat model that translates imagines the futures too
        return self.obtain(role, name)

    def _imported(self, role: str, name: str) -> list[inventory.Stored]:
        models = inventory.imported(role, name)
        if self._options.precision == "float32":
            return [model for model in models if model.form == "torch"]
        return models

    def _is_here(self, role: str, name: str) -> bool:
        return installs.is_installed(role, name, self._form) or bool(self._imported(role, name))

    def _skipped(self, role: str, names: Sequence[str]) -> dict[str, str]:
        """Those for which the hub is not asked, with the reasons."""
        missing = [name for name in names if not self._is_here(role, name)]
        nothing_to_run = len(missing) == len(names) and role != "lm"  # which a run can do without
        if self._retry or nothing_to_run:
            return {}
        reasons = passed_over.reasons()
        if any(self._imported(role, name) for name in names):
            reasons = dict.fromkeys(missing, passed_over.NOT_IN_BUNDLE) | reasons
        return {name: reasons[name] for name in missing if name in reasons}

    def _fitting(self, ranked: Candidates, named: list[Installed]) -> Candidates:
        """The candidates with which the whole run fits the GPU.

        One that does not fit is a last resort, if it is here.
        """

        def need(name: str, model: Installed | None = None) -> int:
            return gpu_fit.need(name, self._options, self._device, model)

        free = gpu_fit.free_bytes(self._device)
        needs = {use: {name: need(name) for name in names} for use, names in ranked.items()}
        fixed = [{model.name: need(model.name, model)} for model in named]
        limit = gpu_fit.largest_allowed([*needs.values(), *fixed], free)
        candidates: Candidates = {}
        left_out = []
        for (role, target), names in ranked.items():
            fitting = gpu_fit.within(needs[role, target], limit)
            too_large = [name for name in names if name not in fitting]
            last_resorts = [name for name in too_large if self._is_here(role, name)]
            candidates[role, target] = fitting + last_resorts
            if names[0] in too_large:
                left_out.append(names[0])
        self._tell_of_too_large(left_out, free)
        return candidates

    def _tell_of_too_large(self, names: list[str], free: int) -> None:
        news = passed_over.newly_too_large(names)
        if news:
            text = (
                f"Using smaller models: the GPU has {free / 1e9:.1f} GB free, "
                f"which is too little for {', '.join(news)} beside the other models."
            )
            self._emit(Notice(text))

    def _do_without_futures(self, tried: str) -> None:
        spoken = language(self._options.source).name
        text = (
            f"No language model for {spoken} could be had, so captions come without futures. "
            f"Tried {tried}. Name one with --lm, or try again with taf models pull."
        )
        self._emit(Notice(text))


def _pass_s(entry: catalogue.Entry) -> float:
    from taf_engine.models.runtimes import speed  # which is slow to import

    return entry.products_m * 1e6 / speed.products_per_s()


def _in_plain_words(failures: Sequence[Unavailable]) -> str:
    names_by_reason: dict[str, list[str]] = {}
    for failure in failures:
        names_by_reason.setdefault(failure.reason, []).append(inventory.short_name(failure.name))
    return " ".join(
        f"{' or '.join(names)} would be better, but {reason}."
        for reason, names in names_by_reason.items()
    )
