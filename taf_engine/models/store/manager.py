"""Listing, installing, removing, exporting and importing models.

The command and the window share these jobs. Each returns the lines that say what it did. Its `emit`
may raise to abandon it.
"""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import huggingface_hub

from taf_engine.errors import TafError, first_line
from taf_engine.events import Emit, Notice, Progress
from taf_engine.models.recognisers import FAMILIES
from taf_engine.models.runtimes.device import choose_device
from taf_engine.models.store import (
    bundle,
    catalogue,
    downloads,
    installs,
    inventory,
    passed_over,
    unpack,
)
from taf_engine.models.store.catalogue import PURPOSES
from taf_engine.models.store.choice import Chooser
from taf_engine.models.store.inventory import Stored, size_in_words
from taf_engine.options import Options
from taf_engine.text.languages import AUTO

HEADINGS = ("Model", "For", "Languages", "Licence", "Size", "State")


@dataclass(frozen=True)
class Row:
    name: str
    purpose: str
    languages: str
    licence: str
    size: str
    """On the disk, or else roughly that of the download."""
    state: str
    here: bool

    @property
    def cells(self) -> tuple[str, ...]:
        return self.name, self.purpose, self.languages, self.licence, self.size, self.state


def rows(options: Options, wanted: Sequence[str] = ()) -> list[Row]:
    """What is installed, and what the catalogue has for these languages.

    Given `wanted`, all the models whose names hold one of those parts.
    """
    models = inventory.stored()
    installed = {model.name for model in models}
    found: dict[tuple[str, str], list[Stored]] = {}
    for entry in catalogue.entries():
        if wanted or entry.id in installed or _may_serve(entry, options):
            found[entry.role, entry.id] = []
    for model in models:
        found.setdefault((model.role, model.name), []).append(model)
    by_role = sorted(found, key=lambda key: key[0])
    listed = [_row(role, name, found[role, name]) for role, name in by_role]
    if not wanted:
        return listed
    return [row for row in listed if any(part.lower() in row.name.lower() for part in wanted)]


def pull(names: Sequence[str], options: Options, emit: Emit) -> list[str]:
    """With no names, all that a run with these options needs.

    Models that were passed over are tried again.
    """
    chooser = Chooser(options, choose_device(options.device, emit), emit, retry=True)
    if names:
        known = {entry.id for entry in catalogue.entries()}
        known |= {model.name for model in inventory.stored()}
        meant = [_name_to_pull(name, known) for name in names]
        for name in meant:
            catalogue.warn_of_licence(name, emit)
        roles = {name: _role(name, options, emit) for name in meant}
        chooser.announce_downloads((role, [name]) for name, role in roles.items())
        models = [chooser.obtain(role, name) for name, role in roles.items()]
    elif options.source == AUTO:
        emit(Notice("The spoken language is not named, so only the model for speech is installed."))
        models = list(chooser.take([("asr", options.targets[0])]).values())
    else:
        models = list(chooser.for_run(speech=True).values())
    return [f"{name} is installed." for name in dict.fromkeys(model.name for model in models)]


def remove(names: Sequence[str]) -> list[str]:
    """Every form of each, and its download if that is ours. A user's own folder is left alone."""
    models = inventory.stored()
    unfinished = {name for name in names if downloads.is_ours(name, installs.home())}
    lines = []
    for name in _full_names(names, {model.name for model in models} | unfinished):
        freed = sum(_delete(model.folder) for model in models if model.name == name)
        freed += downloads.free(name, installs.home())
        lines.append(f"Removed {name}, which frees {size_in_words(freed)}.")
        kept = downloads.repository(name)
        if not Path(name).is_absolute() and kept.exists():
            lines.append(f"Its download stays in {kept}, since another program may use it.")
    return lines


def export(path: Path, names: Sequence[str], overwrite: bool, emit: Emit) -> list[str]:
    """With no names, all that are installed."""
    # A folder that has changed was installed once for each state of it, and the newest counts.
    newest = {(model.name, model.role, model.form): model for model in inventory.stored()}
    models = list(newest.values())
    if names:
        meant = _full_names(names, {model.name for model in models})
        models = [model for model in models if model.name in meant]
    if not models:
        raise TafError("No model is installed. Install those of a run with taf models pull.")
    bundle.export(path, models, overwrite, emit)
    listed = ", ".join(dict.fromkeys(model.name for model in models))
    return [f"Wrote {path} ({size_in_words(path.stat().st_size)}) with {listed}."]


def import_bundles(paths: Sequence[Path], emit: Emit) -> list[str]:
    lines = []
    for path in paths:
        for model in unpack.import_bundle(path, emit):
            line = f"Imported {model.name}."
            if not catalogue.find(model.name):
                line += f" Use it with --{model.role} {inventory.short_name(model.name)}"
            lines.append(line)
    return list(dict.fromkeys(lines))


def _may_serve(entry: catalogue.Entry, options: Options) -> bool:
    if entry.role == "asr":
        return True
    return any(entry.suits(options.source, target) for target in options.translated)


def _name_to_pull(name: str, known: set[str]) -> str:
    if Path(name).is_dir():
        return name
    return inventory.full_name(name, known) or name


def _delete(folder: Path) -> int:
    """An installed model goes whole or not at all. Returns the bytes that it held."""
    with installs.locked(folder), tempfile.TemporaryDirectory(dir=installs.home()) as scratch:
        size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        folder.rename(Path(scratch, "old"))
    return size


def _full_names(names: Sequence[str], known: set[str]) -> list[str]:
    meant = {name: inventory.full_name(name, known) for name in names}
    unknown = [name for name in names if not meant[name]]
    if unknown:
        raise TafError(
            f"No model called {unknown[0]} is installed. taf models list shows those that are."
        )
    return list(dict.fromkeys(meant.values()))


def _read_config(name: str) -> dict[str, Any]:
    """The config.json of a folder, or of a model on the hub."""
    if Path(name).is_dir():
        return dict(json.loads(Path(name, "config.json").read_bytes()))
    with tempfile.TemporaryDirectory() as scratch:
        huggingface_hub.hf_hub_download(name, "config.json", local_dir=scratch)
        return _read_config(scratch)


def _role(name: str, options: Options, emit: Emit) -> str:
    """The role that the options, the catalogue or the store give a model, or else its config."""
    roles = [role for role in PURPOSES if getattr(options, role) == name]
    roles += [entry.role for entry in catalogue.entries() if entry.id == name]
    roles += [model.role for model in inventory.stored() if model.name == name]
    if roles:
        return roles[0]
    emit(Progress(f"Looking for {name}"))
    try:
        config = _read_config(name)
    except (OSError, TypeError, ValueError) as error:
        raise installs.Unavailable(
            name, f"its config.json cannot be had ({first_line(error)})"
        ) from error
    if config.get("model_type") in FAMILIES:
        return "asr"
    return "mt" if config.get("is_encoder_decoder") else "lm"


def _row(role: str, name: str, models: list[Stored]) -> Row:
    row = Row(name, PURPOSES[role], "unknown", "unknown", "", "not installed", bool(models))
    entry = catalogue.find(name)
    if entry:
        row = replace(
            row,
            languages=" ".join(entry.pairs or entry.languages) or "all",
            licence=f"{entry.licence}, non-commercial" if entry.non_commercial else entry.licence,
            size=f"~{size_in_words(entry.download_mb * 10**6)}",
        )
        if name in passed_over.reasons():
            row = replace(row, state="passed over")
        elif "cpu" not in entry.machines:
            row = replace(row, state="for a GPU")
    if models:
        forms = ", ".join(sorted({model.form for model in models if model.whole}))
        state = f"installed ({forms})" if forms else "damaged"
        row = replace(row, size=size_in_words(sum(model.size for model in models)), state=state)
    return row
