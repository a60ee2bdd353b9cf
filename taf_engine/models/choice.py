"""Falling down the catalogue to the best models that can be had."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from taf_engine.addresses import is_address
from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice
from taf_engine.languages import language
from taf_engine.models import catalogue, inventory, memory, store
from taf_engine.models.catalogue import PURPOSES
from taf_engine.options import Options

type Use = tuple[str, str]
"""A role, and the language that its model writes."""
NOT_IN_BUNDLE = "it was not in the imported bundle"


class NoneAvailable(TafError):
    def __init__(self, role: str, tried: str) -> None:
        super().__init__(f"No model for {PURPOSES[role]} could be had. Tried {tried}. Name one with --{role}.")
        self.tried = tried


@dataclass(frozen=True)
class Chooser:
    options: Options
    device: str
    emit: Emit
    retry: bool = False
    """Whether to try the hub again for models that were passed over."""

    def for_run(self, speech: bool) -> dict[Use, store.Installed]:
        """The models of a run. There is no language model if a server stands in, or if none can be had."""
        options = self.options
        uses = [("mt", target) for target in options.targets if target in options.translated]
        wanted = {"lm": options.votes and not is_address(options.lm), "asr": speech}
        return self.take(uses + [(role, options.source) for role in wanted if wanted[role]])

    def take(self, uses: Sequence[Use]) -> dict[Use, store.Installed]:
        """For each use the model that the user named, or else the catalogue's best, installed first if need be."""
        chosen: dict[Use, store.Installed] = {}
        for use in (use for use in uses if getattr(self.options, use[0])):
            chosen[use] = self._named(*use, list(chosen.values()))
        machine = "cpu" if self.device == "cpu" else "gpu"
        ranked = {
            use: catalogue.candidates(use[0], replace(self.options, target=use[1]), machine)
            for use in uses
            if use not in chosen
        }
        if ranked and machine == "gpu":
            ranked = self._fitting(ranked, list(chosen.values()))
        for use, names in ranked.items():
            try:
                chosen[use] = self.best_available(use[0], names)
            except NoneAvailable as error:
                if use[0] != "lm":
                    raise
                self._do_without_futures(error.tried)
        return {use: chosen[use] for use in uses if use in chosen}

    def best_available(self, role: str, names: Sequence[str]) -> store.Installed:
        """The first of `names` that can be had. The choice is remembered, so that later runs need no network."""
        skipped = {} if self.retry else self._skipped(role, names)
        reasons: dict[str, str] = {}
        failures: dict[str, str] = {}
        for name in names:
            if name in skipped:
                reasons[name] = skipped[name]
                continue
            try:
                model = self.obtain(role, name)
            except store.Unavailable as error:
                reasons[name] = failures[name] = error.reason
                continue
            if reasons:
                self.emit(Notice(f"Using {name} for {PURPOSES[role]}. Passed over {_listed(reasons)}."))
            inventory.remember(failures)
            return model
        if role == "lm":
            inventory.remember(failures)
        raise NoneAvailable(role, _listed(reasons))

    def obtain(self, role: str, name: str) -> store.Installed:
        """In this device's form, or else in the form that a bundle brought, since a venue may have no network."""
        imported = self._imported(role, name)
        if not imported or store.is_installed(role, name, self._form):
            return store.obtain(role, name, self._form, self.emit)
        model = max(imported, key=lambda model: model.form == self._form)
        if model.form != self._form:
            if self.retry:
                with suppress(store.Unavailable):
                    return store.obtain(role, model.name, self._form, self.emit)
            kind = "a CPU, and runs there" if model.form == "int8" else "a GPU or float32, so it will be slow"
            self.emit(Notice(f"{model.name} was exported for {kind}."))
        return store.opened(model.name, model.folder)

    @property
    def _form(self) -> str:
        return "torch" if self.device != "cpu" or self.options.precision == "float32" else "int8"

    def _named(self, role: str, target: str, translators: list[store.Installed]) -> store.Installed:
        name = getattr(self.options, role)
        if role == "lm" and translators and Path(name).resolve() == Path(self.options.mt).resolve():
            config = json.loads((translators[0].folder / "config.json").read_bytes())
            if not config.get("is_encoder_decoder"):
                return translators[0]  # a chat model that translates imagines the futures too
        catalogue.check_named(role, name, replace(self.options, target=target), self.emit)
        return self.obtain(role, name)

    def _imported(self, role: str, name: str) -> list[inventory.Stored]:
        exact = self.options.precision == "float32"
        return [model for model in inventory.imported(role, name) if model.form == "torch" or not exact]

    def _is_here(self, role: str, name: str) -> bool:
        return store.is_installed(role, name, self._form) or bool(self._imported(role, name))

    def _skipped(self, role: str, names: Sequence[str]) -> dict[str, str]:
        """Those for which the hub is not asked, with the reasons."""
        missing = [name for name in names if not self._is_here(role, name)]
        if len(missing) == len(names) and role != "lm":  # which a run can do without
            return {}
        bundled = any(self._imported(role, name) for name in names)
        reasons = dict.fromkeys(missing if bundled else [], NOT_IN_BUNDLE) | inventory.passed_over()
        return {name: reasons[name] for name in missing if name in reasons}

    def _fitting(self, ranked: dict[Use, list[str]], named: list[store.Installed]) -> dict[Use, list[str]]:
        """The candidates with which the whole run fits the GPU. One that does not is a last resort, if it is here."""
        free = memory.free_bytes(self.device)
        needs = {use: {name: memory.need(name, self.options) for name in names} for use, names in ranked.items()}
        fixed = [{model.name: memory.need(model.name, self.options, model)} for model in named]
        limit = memory.largest_allowed([*needs.values(), *fixed], free)
        fitting = {use: memory.within(needs[use], limit) for use in ranked}
        if left_out := dict.fromkeys(names[0] for use, names in ranked.items() if names[0] not in fitting[use]):
            self.emit(Notice(f"Passed over {', '.join(left_out)}: the GPU has {free / 1e9:.1f} GB free for this run."))
        return {
            use: names + [name for name in ranked[use] if name not in names and self._is_here(use[0], name)]
            for use, names in fitting.items()
        }

    def _do_without_futures(self, tried: str) -> None:
        self.emit(
            Notice(
                f"No language model for {language(self.options.source).name} could be had, so captions come without "
                f"futures. Tried {tried}. Name one with --lm, or try again with taf models pull."
            )
        )


def _listed(reasons: dict[str, str]) -> str:
    return "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
