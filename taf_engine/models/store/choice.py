"""Falling down the catalogue to the best models that can be had."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from taf_engine import policies
from taf_engine.addresses import is_address
from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice, Progress
from taf_engine.models.store import catalogue, gpu_fit, installs, inventory, passed_over
from taf_engine.models.store.catalogue import PURPOSES
from taf_engine.models.store.inventory import size_in_words
from taf_engine.options import Options
from taf_engine.text.languages import language

type Use = tuple[str, str]
"""A role, and the language that its model writes."""
NOT_IN_BUNDLE = "it was not in the imported bundle"
HOW_TO_RETRY = "To try again, use Stage → Models, or taf models pull."


class NoneAvailable(TafError):
    def __init__(self, role: str, tried: str) -> None:
        super().__init__(
            f"No model for {PURPOSES[role]} could be had. Tried {tried}. Name one with --{role}."
        )
        self.tried = tried


@dataclass(frozen=True)
class Chooser:
    options: Options
    device: str
    emit: Emit
    retry: bool = False
    """Whether to try the hub again for models that were passed over."""
    _sizes: dict[str, int | None] = field(default_factory=dict)
    """What the hub has said of each download."""
    _announced: set[str] = field(default_factory=set)

    def for_run(self, speech: bool) -> dict[Use, installs.Installed]:
        """The models of a run. There is no language model if a server stands in, or if none can be had."""
        options = self.options
        uses = [("mt", target) for target in options.targets if target in options.translated]
        wanted = {
            "lm": policies.uses_futures(options) and not is_address(options.lm),
            "asr": speech,
        }
        return self.take(uses + [(role, options.source) for role in wanted if wanted[role]])

    def take(self, uses: Sequence[Use]) -> dict[Use, installs.Installed]:
        """For each use the model that the user named, or else the catalogue's best, installed first if need be."""
        chosen: dict[Use, installs.Installed] = {}
        named = {use: name for use in uses if (name := getattr(self.options, use[0]))}
        for (role, target), name in named.items():
            catalogue.check_named(role, name, replace(self.options, target=target), self.emit)
        machine = "cpu" if self.device == "cpu" else "gpu"
        ranked = {
            use: catalogue.candidates(use[0], replace(self.options, target=use[1]), machine)
            for use in uses
            if use not in named
        }
        # On a GPU the others depend on how much memory the named models take, which their files tell.
        known = {use: [name] for use, name in named.items()} | (
            self._worth_trying(ranked) if machine == "cpu" else {}
        )
        self.announce_downloads((role, names) for (role, _), names in known.items())
        for use in named:
            chosen[use] = self._named(use[0], list(chosen.values()))
        if ranked and machine == "gpu":
            ranked = self._fitting(ranked, list(chosen.values()))
            self.announce_downloads(
                (role, names) for (role, _), names in self._worth_trying(ranked).items()
            )
        for use, names in ranked.items():
            try:
                chosen[use] = self.best_available(use[0], names)
            except NoneAvailable as error:
                if use[0] != "lm":
                    raise
                self._do_without_futures(error.tried)
        return {use: chosen[use] for use in uses if use in chosen}

    def best_available(self, role: str, names: Sequence[str]) -> installs.Installed:
        """The first of `names` that can be had. The choice is remembered, so that later runs need no network."""
        skipped = self._skipped(role, names)
        failures: list[installs.Unavailable] = []
        for name in (name for name in names if name not in skipped):
            try:
                model = self.obtain(role, name)
            except installs.Unavailable as error:
                failures.append(error)
                continue
            if failures:
                self.emit(
                    Notice(
                        f"Using {name} for {PURPOSES[role]}. {_in_plain_words(failures)} {HOW_TO_RETRY}"
                    )
                )
                passed_over.remember(failures)
            return model
        if role == "lm":
            passed_over.remember(failures)
        reasons = skipped | {failure.name: failure.explanation for failure in failures}
        raise NoneAvailable(
            role, "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
        )

    def announce_downloads(self, wanted: Iterable[tuple[str, Sequence[str]]]) -> None:
        """Say what will be fetched: for each role, the first of its candidates that the hub gives out."""
        sizes: dict[str, int] = {}
        for role, names in wanted:
            for name in names:
                size = (
                    0
                    if Path(name).is_dir() or self._is_here(role, name)
                    else self._download_size(name)
                )
                if size and name not in self._announced:
                    sizes[name] = size
                if size is not None:
                    break
        if sizes:
            self._announced.update(sizes)
            listed = ", ".join(f"{name} ({size_in_words(size)})" for name, size in sizes.items())
            total = size_in_words(sum(sizes.values()))
            self.emit(Notice(f"First use takes a download of {total} from Hugging Face: {listed}."))

    def obtain(self, role: str, name: str) -> installs.Installed:
        """In this device's form, or else in the form that a bundle brought, since a venue may have no network."""
        imported = self._imported(role, name)
        if not imported or installs.is_installed(role, name, self._form):
            return self._install(role, name)
        model = max(imported, key=lambda model: model.form == self._form)
        if model.form != self._form:
            if self.retry:
                with suppress(installs.Unavailable):
                    return self._install(role, model.name)
            kind = (
                "a CPU, and runs there"
                if model.form == "int8"
                else "a GPU or float32, so it will be slow"
            )
            self.emit(Notice(f"{model.name} was exported for {kind}."))
        return installs.opened(model.name, model.folder)

    def _install(self, role: str, name: str) -> installs.Installed:
        if installs.is_installed(role, name, self._form):
            return installs.obtain(role, name, self._form, self.emit)
        self.announce_downloads([(role, [name])])
        model = installs.obtain(role, name, self._form, self.emit)
        passed_over.forget(name)
        return model

    def _download_size(self, name: str) -> int | None:
        """None if the hub does not give the model out, or cannot be reached."""
        from taf_engine.models.store import hub  # which is slow to import

        if name not in self._sizes:
            self.emit(Progress(f"Looking for {name}"))
            try:
                self._sizes[name] = hub.download_size(name)
            except installs.Unavailable:
                self._sizes[name] = None
        return self._sizes[name]

    def _worth_trying(self, ranked: dict[Use, list[str]]) -> dict[Use, list[str]]:
        skipped = {use: self._skipped(use[0], names) for use, names in ranked.items()}
        return {
            use: [name for name in names if name not in skipped[use]]
            for use, names in ranked.items()
        }

    @property
    def _form(self) -> str:
        return "torch" if self.device != "cpu" or self.options.precision == "float32" else "int8"

    def _named(self, role: str, translators: list[installs.Installed]) -> installs.Installed:
        name = getattr(self.options, role)
        if role == "lm" and translators and Path(name).resolve() == Path(self.options.mt).resolve():
            config = json.loads((translators[0].folder / "config.json").read_bytes())
            if not config.get("is_encoder_decoder"):
                return translators[0]  # a chat model that translates imagines the futures too
        return self.obtain(role, name)

    def _imported(self, role: str, name: str) -> list[inventory.Stored]:
        exact = self.options.precision == "float32"
        return [
            model for model in inventory.imported(role, name) if model.form == "torch" or not exact
        ]

    def _is_here(self, role: str, name: str) -> bool:
        return installs.is_installed(role, name, self._form) or bool(self._imported(role, name))

    def _skipped(self, role: str, names: Sequence[str]) -> dict[str, str]:
        """Those for which the hub is not asked, with the reasons."""
        missing = [name for name in names if not self._is_here(role, name)]
        nothing_to_run = len(missing) == len(names) and role != "lm"  # which a run can do without
        if self.retry or nothing_to_run:
            return {}
        bundled = any(self._imported(role, name) for name in names)
        reasons = dict.fromkeys(missing if bundled else [], NOT_IN_BUNDLE) | passed_over.reasons()
        return {name: reasons[name] for name in missing if name in reasons}

    def _fitting(
        self, ranked: dict[Use, list[str]], named: list[installs.Installed]
    ) -> dict[Use, list[str]]:
        """The candidates with which the whole run fits the GPU. One that does not is a last resort, if it is here."""
        free = gpu_fit.free_bytes(self.device)
        needs = {
            use: {name: gpu_fit.need(name, self.options, self.device) for name in names}
            for use, names in ranked.items()
        }
        fixed = [
            {model.name: gpu_fit.need(model.name, self.options, self.device, model)}
            for model in named
        ]
        limit = gpu_fit.largest_allowed([*needs.values(), *fixed], free)
        fitting = {use: gpu_fit.within(needs[use], limit) for use in ranked}
        left_out = [names[0] for use, names in ranked.items() if names[0] not in fitting[use]]
        if news := passed_over.newly_too_large(left_out):
            too_little = f"which is too little for {', '.join(news)} beside the other models"
            self.emit(
                Notice(f"Using smaller models: the GPU has {free / 1e9:.1f} GB free, {too_little}.")
            )
        return {
            use: names
            + [name for name in ranked[use] if name not in names and self._is_here(use[0], name)]
            for use, names in fitting.items()
        }

    def _do_without_futures(self, tried: str) -> None:
        self.emit(
            Notice(
                f"No language model for {language(self.options.source).name} could be had, so captions come without "
                f"futures. Tried {tried}. Name one with --lm, or try again with taf models pull."
            )
        )


def _in_plain_words(failures: Sequence[installs.Unavailable]) -> str:
    names_by_reason: dict[str, list[str]] = {}
    for failure in failures:
        names_by_reason.setdefault(failure.reason, []).append(inventory.short_name(failure.name))
    return " ".join(
        f"{' or '.join(names)} would be better, but {reason}."
        for reason, names in names_by_reason.items()
    )
