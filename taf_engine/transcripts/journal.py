"""The journal's format, and the folder of past runs. `docs/events.md` has the format."""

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
MAX_BYTES = 1_000_000_000
MAX_LINE_BYTES = 1_000_000
END = b'{"type": "end"}\n'
"""The last line of a run that was not cut off."""


def is_journal(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_journal(path: Path, emit: Emit = lambda _: None) -> Iterator[Record]:
    """The events of a journal or an event log.

    A crash may tear the last line, and a power cut may spoil several.
    """
    readers = {kind.type: _reader(kind) for kind in Event.__subclasses__()}
    recognised = False
    damaged = 0
    for line in _lines(path):
        try:
            entry = json.loads(line)
            if entry["type"] == "journal":
                _check_version(entry["version"], path)
                recognised = True
            if entry["type"] not in readers:
                continue
            record = (_number(entry["t"]), readers[entry["type"]](entry))
        except KeyError, RecursionError, TypeError, ValueError:
            if line.strip():
                damaged += 1
            if damaged > 100 and not recognised:
                break
            continue
        recognised = True
        yield record
    if not recognised:
        fault = "not a journal, or is damaged" if damaged else "empty"
        raise TafError(f"Cannot read {path}: it is {fault}.")
    if damaged:
        message = (
            f"{path.name} is damaged or cut off. "
            f"Lines that could not be read: {damaged}. The rest is used."
        )
        emit(Notice(message))


def lock_of(path: Path) -> BaseFileLock:
    """A run holds this while it writes. The system lets go of it if the run dies."""
    return FileLock(path.with_suffix(".lock"), timeout=0, mode=0o600, thread_local=False)


def append(path: Path, lines: bytes = b"") -> None:
    """Add to a journal whose run is over, and mark it as ended. One that was deleted stays so."""
    with suppress(FileNotFoundError), path.open("r+b") as file:
        if not _ending(path).endswith(b"\n"):  # the last line is torn
            lines = b"\n" + lines
        file.seek(0, os.SEEK_END)
        file.write(lines + END)
    path.with_suffix(".lock").unlink(missing_ok=True)


type State = Literal["running", "ended", "cut off"]


@dataclass(frozen=True)
class PastRun:
    path: Path
    state: State
    size: int

    @property
    def name(self) -> str:
        """When it began."""
        day, _, time = self.path.stem.partition("_")
        return f"{day} {time[:8].replace('-', ':')}".strip()

    def opening(self) -> str:
        with suppress(TafError):
            talk = Talk.of(islice(read_journal(self.path), 300))
            for sentence in talk.sentences.values():
                return sentence.text(sentence.source)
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
    """Newest first. Only files named as journals count, in case the folder holds others."""
    runs = []
    for path in sorted(folder.glob(f"????-??-??_??-??-??_*{SUFFIX}"), reverse=True):
        with suppress(OSError):  # another window may just have deleted it
            runs.append(PastRun(path, _state(path), path.stat().st_size))
    return runs


def _state(path: Path) -> State:
    if _is_running(path):
        return "running"
    return "ended" if _ending(path) == END else "cut off"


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
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - len(END), 0))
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


def _check_version(version: object, path: Path) -> None:
    if version != VERSION:
        raise TafError(f"Cannot read {path}: it has format {version!r:.20}, from a later release.")


def _reader(kind: Any) -> Callable[[Any], Any]:
    """A function that turns JSON into a value of this type, or raises."""
    if isinstance(kind, type) and is_dataclass(kind):
        return _dataclass_reader(kind)
    if get_origin(kind) is UnionType:
        read = _reader(get_args(kind)[0])
        return lambda value: None if value is None else read(value)
    if get_origin(kind) is tuple:
        read = _reader(get_args(kind)[0])
        return lambda values: tuple(map(read, _checked(values, list)))
    if kind is float:
        return _number
    return lambda value: _checked(value, kind)


def _dataclass_reader(kind: Any) -> Callable[[Any], Any]:
    """Fields that the type does not have are passed over."""
    types = get_type_hints(kind)
    readers = {field.name: _reader(types[field.name]) for field in fields(kind)}

    def read_fields(entry: Any) -> Any:
        return kind(**{name: read(entry[name]) for name, read in readers.items() if name in entry})

    return read_fields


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
