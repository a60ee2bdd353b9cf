"""Which models could not be had, so that a run neither waits for them again nor says so again.

An upgrade may cure any failure, so the record holds only for the release that wrote it.
"""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path

from taf_engine.models.store import installs

NOT_IN_BUNDLE = "it was not in the imported bundle"
PASSING_S = 7 * 24 * 3600
"""How long a failure that may pass, such as a lost connection, is kept.

No conference changes models midway.
"""
_LIBRARIES = ("huggingface-hub", "onnx-ir", "onnxruntime", "onnxscript", "torch", "transformers")


@dataclass
class _Record:
    release: str
    reasons: dict[str, str] = field(default_factory=dict)
    expiries: dict[str, float] = field(default_factory=dict)
    too_large: list[str] = field(default_factory=list)
    """Those of which the user has been told that they do not fit the GPU."""


def reasons() -> dict[str, str]:
    """Why each model could not be had."""
    record = _read()
    now = time.time()
    expired = {name for name, expiry in record.expiries.items() if expiry < now}
    return {name: reason for name, reason in record.reasons.items() if name not in expired}


def remember(failures: Iterable[installs.Unavailable]) -> None:
    record = _read()
    for failure in failures:
        record.reasons[failure.name] = failure.reason
        record.expiries.pop(failure.name, None)
        if not failure.lasting:
            record.expiries[failure.name] = time.time() + PASSING_S
    _write(record)


def forget(name: str) -> None:
    record = _read()
    record.reasons.pop(name, None)
    _write(record)


def newly_too_large(names: Iterable[str]) -> list[str]:
    """Those that have not been given here before."""
    record = _read()
    new = [name for name in dict.fromkeys(names) if name not in record.too_large]
    record.too_large += new
    _write(record)
    return new


@cache
def release() -> str:
    """Changes with the code that installs models, which from git may keep its version number."""
    digest = hashlib.sha256(repr([version(library) for library in _LIBRARIES]).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def _path() -> Path:
    return installs.home() / "passed-over.json"


def _read() -> _Record:
    with suppress(OSError, TypeError, ValueError):
        record = _Record(**json.loads(_path().read_bytes()))
        if record.release == release():
            return record
    return _Record(release())


def _write(record: _Record) -> None:
    if record != _read():
        with suppress(OSError):  # a store that cannot be written to still serves
            installs.home().mkdir(parents=True, exist_ok=True)
            _path().write_text(json.dumps(asdict(record), indent=1))
