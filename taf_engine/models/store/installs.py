"""The folder of converted models. Using one that is installed makes no network call."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
import psutil
from filelock import FileLock, Timeout

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice, Progress
from taf_engine.models.store import downloads

MANIFEST = "manifest.json"
CONVERSION = 1
"""Raise this when the converted files change, so that older ones are made again."""


NO_SHARED_CACHE = "its layers cannot share one cache among several texts, as the futures need"


class Unavailable(TafError):
    def __init__(self, name: str, reason: str, detail: str = "", lasting: bool = True) -> None:
        """`reason` is in a user's words, and `detail` is for a technician. A lost connection is not `lasting`."""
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
    return Path(
        os.environ.get("TAF_MODELS")
        or platformdirs.user_cache_path("taf-captions", appauthor=False) / "models"
    )


def is_installed(role: str, name: str, form: str) -> bool:
    return (_folder(role, name, form) / MANIFEST).exists()


def obtain(role: str, name: str, form: str, emit: Emit) -> Installed:
    """The model in the form that a runtime needs, installed first if it is missing or damaged.

    `emit` is called several times a second during an install, and may raise to abandon it.
    """
    folder = _folder(role, name, form)
    if folder.exists() and (damaged := _damaged_file(folder)):
        emit(Notice(f"{damaged} is missing or damaged, so {name} will be installed again."))
    if not read_manifest(folder):
        with downloads.claiming(name, home()):
            _install(role, name, form, folder, emit)
    return opened(name, folder)


def opened(name: str, folder: Path) -> Installed:
    manifest = read_manifest(folder)
    if manifest["runtime"] not in ("onnx", "torch"):
        raise Unavailable(name, NO_SHARED_CACHE)
    return Installed(
        name, folder, folder / manifest["source"], manifest["runtime"]
    )  # an imported source is relative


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
            if (path := folder / str(name)).stat().st_size != size:
                return path
        return None
    return path


def _folder(role: str, name: str, form: str) -> Path:
    if not Path(name).is_dir():
        return folder_for(role, name, form)
    # A folder's files may change, as a hub id's installed copy does not.
    files = sorted(
        (path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in Path(name).iterdir()
    )
    return folder_for(role, Path(name).resolve().name, form, repr((Path(name).resolve(), files)))


def _install(role: str, name: str, form: str, folder: Path, emit: Emit) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        status = Path(scratch, "status")
        status.touch()
        # -P keeps the working folder's files from being imported.
        command = [
            sys.executable,
            "-P",
            "-m",
            "taf_engine.models.conversion.install",
            role,
            name,
            form,
            str(folder),
            str(status),
        ]
        quiet = subprocess.DEVNULL
        latest: dict[str, Any] = {}
        with (
            subprocess.Popen(
                command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
            ) as child,
            status.open(encoding="utf-8") as lines,
        ):
            try:
                while child.returncode is None:
                    with suppress(subprocess.TimeoutExpired):
                        child.wait(0.2)
                    latest = [latest, *map(json.loads, lines.readlines())][-1]
                    if "text" in latest:
                        emit(Progress(latest["text"], latest.get("fraction")))
            finally:
                _kill_with_children(child)
                child.wait()
                with suppress(OSError, TafError), locked(folder):
                    shutil.rmtree(f"{folder}.partial")
    if "reason" in latest:
        raise Unavailable(name, **latest)
    if child.returncode:  # as when the system runs out of memory
        raise Unavailable(
            name, "installing it was cut off", f"status {child.returncode}", lasting=False
        )


def _kill_with_children(child: subprocess.Popen[bytes]) -> None:
    """Returns once they have let go of their files."""
    if child.returncode is not None:
        return
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(child.pid)
        parent.suspend()  # so that it starts no more
        for process in parent.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
                while process.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.01)
    child.kill()
