"""The journal's format, and the folder of past runs. `docs/replay.md` describes both."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass
from itertools import islice
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from filelock import BaseFileLock, FileLock, Timeout

from taf_engine.errors import TafError
from taf_engine.events import Emit, Event, Heard, Notice
from taf_engine.transcripts.talk import Record, Talk
from taf_engine.transcripts.timing import MAX_S

VERSION = 1
SUFFIX = ".jsonl"
MAX_BYTES, MAX_LINE_BYTES = 1_000_000_000, 1_000_000
END = b'{"type": "end"}\n'
"""The last line of a run that was not cut off."""


def is_journal(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_journal(path: Path, emit: Emit = lambda _: None) -> Iterator[Record]:
    """The events of a journal or an event log. A crash may tear the last line, and a power cut may spoil several."""
    kinds = {kind.type: _reader(kind) for kind in Event.__subclasses__()}
    known = damaged = 0
    for line in _lines(path):
        try:
            entry = json.loads(line)
            if entry["type"] == "journal" and entry["version"] != VERSION:
                raise TafError(
                    f"Cannot read {path}: it has format {entry['version']!r:.20}, from a later release."
                )
            record = (
                (_number(entry["t"]), kinds[entry["type"]](entry))
                if entry["type"] in kinds
                else None
            )
        except KeyError, RecursionError, TypeError, ValueError:
            damaged += bool(line.strip())
            if damaged > 100 and not known:
                break
            continue
        known += bool(record) or entry["type"] == "journal"
        if record:
            yield record
    if not known:
        raise TafError(
            f"Cannot read {path}: it is {'not a journal, or is damaged' if damaged else 'empty'}."
        )
    if damaged:
        emit(
            Notice(
                f"{path.name} is damaged or cut off. Lines that could not be read: {damaged}. The rest is used."
            )
        )


def lock_of(path: Path) -> BaseFileLock:
    """A run holds this while it writes. The system lets go of it if the run dies."""
    return FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600, thread_local=False)


def append(path: Path, lines: bytes = b"") -> None:
    """Add to a journal whose run is over, and mark it as ended. One that was deleted stays so."""
    with suppress(FileNotFoundError), path.open("r+b") as file:
        torn = not _ending(path).endswith(b"\n")
        file.seek(0, os.SEEK_END)
        file.write(b"\n" * torn + lines + END)
    path.with_suffix(".lock").unlink(missing_ok=True)


@dataclass(frozen=True)
class PastRun:
    path: Path
    state: Literal["running", "ended", "cut off"]
    size: int

    @property
    def name(self) -> str:
        """When it began."""
        day, _, time = self.path.stem.partition("_")
        return f"{day} {time[:8].replace('-', ':')}".strip()

    def opening(self) -> str:
        with suppress(TafError):
            talk = Talk.of(islice(read_journal(self.path), 300))
            return next(
                (sentence.text(sentence.source) for sentence in talk.sentences.values()), ""
            )
        return ""

    def has_words(self) -> bool:
        with suppress(TafError):
            return any(isinstance(event, Heard) for _, event in read_journal(self.path))
        return False

    def delete(self) -> None:
        if _is_running(self.path):
            raise TafError(f"The run of {self.name} is still going on, so its journal stays.")
        try:
            self.path.unlink(missing_ok=True)
            self.path.with_suffix(".lock").unlink(missing_ok=True)
        except OSError as error:
            raise TafError(f"Cannot delete {self.path}: {error.strerror}.") from error


def past_runs(folder: Path) -> list[PastRun]:
    """Newest first. Only files that are named as journals count, in case the folder holds others."""
    runs = []
    for path in sorted(folder.glob(f"????-??-??_??-??-??_*{SUFFIX}"), reverse=True):
        with suppress(OSError):  # another window may just have deleted it
            running, size = _is_running(path), path.stat().st_size
            runs.append(
                PastRun(
                    path,
                    "running" if running else "ended" if _ending(path) == END else "cut off",
                    size,
                )
            )
    return runs


def _is_running(path: Path) -> bool:
    if not path.with_suffix(".lock").exists():
        return False
    try:
        with lock_of(path):
            return False
    except Timeout:
        return True


def _ending(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(END), 0))
        return file.read()


def _lines(path: Path) -> Iterator[bytes]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise TafError(
                f"Cannot read {path}: it is larger than the limit of {MAX_BYTES // 10**6} MB."
            )
        with path.open("rb") as file:
            yield from iter(lambda: file.readline(MAX_LINE_BYTES), b"")
    except OSError as error:
        raise TafError(f"Cannot read {path}: {error.strerror}.") from error


def _reader(kind: Any) -> Callable[[Any], Any]:
    """Turns JSON into a value of this type, or raises. Fields that the type does not have are passed over."""
    if isinstance(kind, type) and is_dataclass(kind):
        parts = {field.name: _reader(get_type_hints(kind)[field.name]) for field in fields(kind)}
        return lambda entry: kind(
            **{name: read(entry[name]) for name, read in parts.items() if name in entry}
        )
    if get_origin(kind) in (tuple, UnionType):
        read = _reader(get_args(kind)[0])
        if get_origin(kind) is UnionType:
            return lambda value: None if value is None else read(value)
        return lambda values: tuple(map(read, _checked(values, list)))
    return _number if kind is float else lambda value: _checked(value, kind)


def _checked(value: Any, kind: type) -> Any:
    if not isinstance(value, kind) or (isinstance(value, int) and abs(value) > 2**31):
        raise TypeError(kind)
    if isinstance(value, str):
        value.encode()  # JSON can hold half a character, which no file can
    return value


def _number(value: Any) -> float:
    if not 0 <= value < MAX_S:
        raise ValueError(value)
    return float(value)
