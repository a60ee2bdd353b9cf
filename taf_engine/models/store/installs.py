"""The folder of converted models. Using one that is installed makes no network call."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock, Timeout

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice
from taf_engine.models.store import downloads, install_process

MANIFEST = "manifest.json"
CONVERSION = 1
"""Raise this when the converted files change, so that older ones are made again."""

NO_SHARED_CACHE = "its layers cannot share one cache among several texts, as the futures need"


class Unavailable(TafError):
    def __init__(self, name: str, reason: str, detail: str = "", lasting: bool = True) -> None:
        """`reason` is in a user's words, and `detail` is for a technician.

        A lost connection is not `lasting`.
        """
        self.name = name
        self.reason = reason
        self.detail = detail
        self.lasting = lasting
        self.explanation = f"{reason} ({detail})" if detail else reason
        super().__init__(f"Cannot use the model {name}: {self.explanation}.")


@dataclass(frozen=True)
class Installed:
    name: str
    folder: Path
    source: Path
    runtime: str


def home() -> Path:
    chosen = os.environ.get("TAF_MODELS")
    if chosen:
        return Path(chosen)
    return platformdirs.user_cache_path("taf-captions", appauthor=False) / "models"


def is_installed(role: str, name: str, form: str) -> bool:
    return (_folder(role, name, form) / MANIFEST).exists()


def obtain(role: str, name: str, form: str, emit: Emit) -> Installed:
    """The model in the form that a runtime needs, installed first if it is missing or damaged.

    `emit` is called several times a second during an install, and may raise to abandon it.
    """
    folder = _folder(role, name, form)
    damaged = _damaged_file(folder) if folder.exists() else None
    if damaged:
        emit(Notice(f"{damaged} is missing or damaged, so {name} will be installed again."))
    if not read_manifest(folder):
        with downloads.claiming(name, home()):
            _install(role, name, form, folder, emit)
    return opened(name, folder)


def opened(name: str, folder: Path) -> Installed:
    manifest = read_manifest(folder)
    if manifest["runtime"] not in ("onnx", "torch"):
        raise Unavailable(name, NO_SHARED_CACHE)
    source = folder / manifest["source"]  # an imported source is relative
    return Installed(name, folder, source, manifest["runtime"])


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty unless the folder holds a whole model."""
    return {} if _damaged_file(folder) else dict(json.loads((folder / MANIFEST).read_bytes()))


def folder_for(role: str, name: str, form: str, identity: str = "") -> Path:
    digest = hashlib.sha256(f"{CONVERSION} {identity or name}".encode()).hexdigest()[:8]
    return home() / f"{slug(name)}-{role}-{form}-{digest}"


def slug(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", name)[:80]


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep installs away from a model's folder, or refuse at once if one is at work there."""
    try:
        with FileLock(f"{folder}.lock", timeout=0):
            yield
    except Timeout as error:
        raise TafError(
            f"Another run is installing {folder.name}. Try again when it has finished."
        ) from error


def _damaged_file(folder: Path) -> Path | None:
    path = folder / MANIFEST
    with suppress(AttributeError, KeyError, OSError, TypeError, ValueError):
        for name, size in json.loads(path.read_bytes())["files"].items():
            path = folder / str(name)
            if path.stat().st_size != size:
                return path
        return None
    return path


def _folder(role: str, name: str, form: str) -> Path:
    if not Path(name).is_dir():
        return folder_for(role, name, form)
    # A folder's files may change, as a hub id's installed copy does not.
    source = Path(name).resolve()
    files = sorted(
        (path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in source.iterdir()
    )
    return folder_for(role, source.name, form, repr((source, files)))


def _install(role: str, name: str, form: str, folder: Path, emit: Emit) -> None:
    try:
        status, report = install_process.run([role, name, form, str(folder)], emit)
    finally:
        with suppress(OSError, TafError), locked(folder):
            shutil.rmtree(f"{folder}.partial")
    if "reason" in report:
        raise Unavailable(name, **report)
    if status:  # as when the system runs out of memory
        raise Unavailable(name, "installing it was cut off", f"status {status}", lasting=False)
