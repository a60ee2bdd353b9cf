"""Importing a bundle. All of it is checked in a scratch folder before the store changes."""

import json
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from taf_engine.errors import TafError, first_line
from taf_engine.events import Emit
from taf_engine.models.store import bundle, catalogue, installs, inventory, passed_over
from taf_engine.models.store.passed_over import NOT_IN_BUNDLE

MAX_FILES = 5000
MAX_INDEX_BYTES = 10_000_000


class _Refused(Exception):
    """Why a bundle is not imported."""


@dataclass(frozen=True)
class _Packed:
    name: str
    role: str
    form: str
    facts: dict[str, Any]
    required: list[str]
    sha256: dict[str, str]

    def __post_init__(self) -> None:
        known = (
            self.role in catalogue.PURPOSES
            and self.form in ("int8", "torch")
            and self.facts["runtime"].isalpha()
        )
        named = 0 < len(self.name) < 1000 and self.name.isprintable()
        if not (known and named and self._has_required_files()):
            raise ValueError("it describes no usable model")

    def _has_required_files(self) -> bool:
        return "config.json" in self.required and set(self.required) <= self.sha256.keys()

    @property
    def folder(self) -> Path:
        return installs.folder_for(self.role, self.name, self.form)


def import_bundle(path: Path, emit: Emit) -> list[inventory.Stored]:
    """Its models replace any installed copies of them. `emit` may raise to abandon it."""
    # The nearest folder that exists is on the store's disk, and a refusal then leaves not even
    # an empty store.
    home = installs.home()
    nearest = next(folder for folder in (home, *home.absolute().parents) if folder.is_dir())
    try:
        with zipfile.ZipFile(path) as archive:
            size = _checked_size(archive, path.stat().st_size, nearest)
            models, lacking = _read_index(archive)
            _check_file_names(archive, models)
            with tempfile.TemporaryDirectory(prefix=".taf-import-", dir=nearest) as scratch:
                advance = bundle.progress(f"Importing {path.name}", size, emit)
                for number, model in enumerate(models):
                    _extract(archive, model, Path(scratch, str(number)), advance)
                _move_in(models, Path(scratch))
    except (EOFError, NotImplementedError, UnicodeError, zipfile.BadZipFile) as error:
        raise _refusal(path, f"it is damaged, or no bundle ({first_line(error)})") from error
    except OSError as error:
        raise _refusal(path, error.strerror or first_line(error)) from error
    except _Refused as error:
        raise _refusal(path, str(error)) from error
    passed_over.remember(
        installs.Unavailable(name, NOT_IN_BUNDLE) for name in lacking if catalogue.find(name)
    )
    folders = {model.folder for model in models}
    return [model for model in inventory.stored() if model.folder in folders]


def _refusal(path: Path, reason: str) -> TafError:
    return TafError(f"Cannot import {path}: {reason}. Nothing was changed.")


def _checked_size(archive: zipfile.ZipFile, file_size: int, disk: Path) -> int:
    members = archive.infolist()
    if len(members) > MAX_FILES:
        raise _Refused(f"it holds more than {MAX_FILES:,} files")
    if bundle.INDEX not in archive.namelist():
        raise _Refused(f"it has no {bundle.INDEX}, so taf models export did not make it")
    for member in members:
        if member.compress_type != zipfile.ZIP_STORED or member.flag_bits & 1:
            raise _Refused("it has been compressed or encrypted. Use the file as it was exported")
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
            raise _Refused(f"{member.filename[:80]!r} is a link or a folder, and not a file")
    # With no compression, only members that overlap or lie about their size could outgrow the file.
    size = sum(member.file_size for member in members)
    if size > file_size:
        raise _Refused("its files claim to be larger than it is")
    free = shutil.disk_usage(disk).free
    if size > free:
        raise _Refused(f"it needs {size / 1e9:.1f} GB, and {disk} has {free / 1e9:.1f} GB free")
    return size


def _read_index(archive: zipfile.ZipFile) -> tuple[list[_Packed], list[str]]:
    """The bundle's models, and the names of those that its maker had passed over."""
    try:
        with archive.open(bundle.INDEX) as file:
            index = json.loads(file.read(MAX_INDEX_BYTES))
        if (index["format"], index["conversion"]) != (bundle.FORMAT, installs.CONVERSION):
            raise _Refused("another release of this program made it. Export it again with this one")
        models = [_Packed(**entry) for entry in index["models"]]
        lacking = list(index["passed_over"])
        if not models or len({model.folder for model in models}) < len(models):
            raise ValueError("it lists no model, or one twice")
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise _Refused(f"its {bundle.INDEX} cannot be read ({first_line(error)!r})") from error
    return models, lacking


def _check_file_names(archive: zipfile.ZipFile, models: list[_Packed]) -> None:
    """The archive holds just the files that its index lists, and each is one that a model has."""
    listed = [bundle.INDEX]
    for number, model in enumerate(models):
        for name in model.sha256:
            if not bundle.CARRIED.fullmatch(name) or name == installs.MANIFEST:
                fault = "leaves its folder, or is no kind of file that a model has"
                raise _Refused(f"{name[:80]!r} {fault}")
            listed.append(f"{number}/{name}")
    unmatched = set(listed) ^ set(archive.namelist())
    if unmatched:
        name = min(unmatched)
        fault = "missing" if name in listed else "not on its list of files"
        raise _Refused(f"{name[:80]!r} is {fault}")
    if len(listed) != len(archive.namelist()):
        raise _Refused("it holds a file twice")


def _extract(
    archive: zipfile.ZipFile, model: _Packed, folder: Path, advance: Callable[[int], None]
) -> None:
    for name, checksum in model.sha256.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(f"{folder.name}/{name}") as source, path.open("xb") as target:
            if bundle.copy(source, target, advance) != checksum:
                raise _Refused(f"{name} of {model.name} is damaged")
        if name.endswith(".index.json") and not _names_only_safetensors(path):
            raise _Refused(f"{name} of {model.name} names weights that are not safetensors")
    sizes = {name: (folder / name).stat().st_size for name in model.required}
    manifest = {**model.facts, "source": bundle.SOURCE, "files": sizes, "imported_as": model.name}
    (folder / installs.MANIFEST).write_text(json.dumps(manifest))


def _names_only_safetensors(index: Path) -> bool:
    """transformers unpickles a shard with any other ending."""
    try:
        with index.open("rb") as file:
            shards = json.loads(file.read(MAX_INDEX_BYTES))["weight_map"].values()
        return all(
            shard.endswith(".safetensors") and bundle.CARRIED.fullmatch(f"source/{shard}")
            for shard in shards
        )
    except AttributeError, KeyError, RecursionError, TypeError, ValueError:
        return False


def _move_in(models: list[_Packed], scratch: Path) -> None:
    """All or none: Windows does not let go of a model that is in use."""
    installs.home().mkdir(parents=True, exist_ok=True)
    with ExitStack() as locks, ExitStack() as undo:

        def move(before: Path, after: Path) -> None:
            before.rename(after)
            undo.callback(after.rename, before)

        for number, model in enumerate(models):
            locks.enter_context(installs.locked(model.folder))
            if model.folder.exists():
                move(model.folder, scratch / f"old-{number}")
            move(scratch / str(number), model.folder)
        undo.pop_all()
