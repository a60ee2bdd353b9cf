"""The journal's format, which `docs/events.md` describes: reading it, and amending it."""

import json
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from filelock import BaseFileLock, FileLock, Timeout

from taf_engine.errors import TafError
from taf_engine.events import Committed, Emit, Event, Heard, Notice, Withdrawn
from taf_engine.transcripts.journal.redaction import Redaction
from taf_engine.transcripts.saving import PRIVATE, whole_file
from taf_engine.transcripts.talk import Record
from taf_engine.transcripts.timing import MAX_S
from taf_engine.transcripts.write.event_lines import json_line

VERSION = 1
SUFFIX = ".jsonl"
MAX_BYTES = 1_000_000_000
MAX_LINE_BYTES = 1_000_000
END = b'{"type": "end"}\n'
"""The last line of a run that was not cut off."""
_DAMAGE = (KeyError, RecursionError, TypeError, ValueError)
"""What reading a spoilt line may raise."""


def is_journal(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def read_journal(path: Path, emit: Emit = lambda _: None) -> Iterator[Record]:
    """The events of a journal or an event log, without any text that was withdrawn.

    A crash may tear the last line, and a power cut may spoil several.
    """
    redact = _redaction(path)
    recognised = False
    damaged = 0
    for line in _lines(path):
        try:
            entry = json.loads(line)
            record = _record(entry, path)
        except _DAMAGE:
            if line.strip():
                damaged += 1
            if damaged > 100 and not recognised:
                break
            continue
        recognised |= record is not None or entry["type"] == "journal"
        if record:
            t, event = record
            kept = redact(event)
            if kept:
                yield t, kept
    if not recognised:
        fault = "not a journal, or is damaged" if damaged else "empty"
        raise TafError(f"Cannot read {path}: it is {fault}.")
    if damaged:
        message = (
            f"{path.name} is damaged or cut off. "
            f"Lines that could not be read: {damaged}. The rest is used."
        )
        emit(Notice(message))


def withdrawn_in(path: Path) -> set[int]:
    return {event.sentence for event in _events_of(path, Withdrawn)}


def heard_in(path: Path) -> Iterator[Heard]:
    """The words that stand. This is far quicker than reading every event."""
    withdrawn = withdrawn_in(path)
    return (event for event in _events_of(path, Heard) if event.sentence not in withdrawn)


def is_event_log(path: Path) -> bool:
    """Whether the file opens with an event. A journal opens with its header, and is none."""
    with suppress(TafError, *_DAMAGE), closing(_lines(path)) as lines:
        return _record(json.loads(next(lines, b"")), path) is not None
    return False


def purge(path: Path, emit: Emit) -> None:
    """Write a journal anew without its withdrawn text. One that is running is left to its run."""
    if not path.exists():
        return
    try:
        with lock_of(path):
            _rewrite(path)
        path.with_suffix(".lock").unlink(missing_ok=True)
    except Timeout:
        pass
    except (OSError, TafError) as error:
        emit(Notice(f"Withdrawn text may stay in {path} until it is next opened. {error}"))


def lock_of(path: Path) -> BaseFileLock:
    """A run holds this while it writes. The system lets go of it if the run dies."""
    return FileLock(path.with_suffix(".lock"), timeout=0, mode=PRIVATE, thread_local=False)


def append(path: Path, lines: bytes = b"") -> None:
    """Add to a journal whose run is over, and mark it as ended. One that was deleted stays so."""
    with suppress(FileNotFoundError), path.open("r+b") as file:
        if not ending(path).endswith(b"\n"):  # the last line is torn
            lines = b"\n" + lines
        file.seek(0, os.SEEK_END)
        file.write(lines + END)
    path.with_suffix(".lock").unlink(missing_ok=True)


def ending(path: Path) -> bytes:
    """The last bytes, as many as `END` has."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - len(END), 0))
        return file.read()


def _rewrite(path: Path) -> None:
    if not withdrawn_in(path):
        return
    with closing(_redacted_lines(path)) as lines:
        if all(kept == line for line, kept in lines):
            return
    with whole_file(path, mode=PRIVATE) as file, closing(_redacted_lines(path)) as lines:
        file.buffer.writelines(kept for _, kept in lines)


def _redacted_lines(path: Path) -> Generator[tuple[bytes, bytes]]:
    """Each line, and what may stay of it."""
    redact = _redaction(path)
    for line in _lines(path):
        try:
            kept = _redacted(line, redact, path)
        except _DAMAGE:
            kept = b""  # a torn line may hold any words, and is never read
        yield line, kept


def _redacted(line: bytes, redact: Redaction, path: Path) -> bytes:
    """A line that has nothing to hide stays as it is, with any fields of a later release."""
    record = _record(json.loads(line), path)
    if not record:
        return line
    t, event = record
    kept = redact(event)
    if kept == event:
        return line
    return json_line(t, kept).encode() if kept else b""


def _redaction(path: Path) -> Redaction:
    withdrawn = withdrawn_in(path)
    words = chain(_events_of(path, Heard), _events_of(path, Committed))
    return Redaction(withdrawn, words if withdrawn else ())


def _events_of[E: Event](path: Path, kind: type[E]) -> Iterator[E]:
    """Most other lines are not even parsed."""
    name = f'"{kind.type}"'.encode()
    for line in _lines(path):
        if name in line:
            with suppress(*_DAMAGE):
                record = _record(json.loads(line), path)
                if record and isinstance(record[1], kind):
                    yield record[1]


def _record(entry: Any, path: Path) -> Record | None:
    """None for a line that is no event, or one of an unknown type."""
    if entry["type"] == "journal":
        _check_version(entry["version"], path)
    read = _event_readers().get(entry["type"])
    return (_number(entry["t"]), read(entry)) if read else None


@cache
def _event_readers() -> dict[str, Callable[[Any], Event]]:
    return {kind.type: _reader(kind) for kind in Event.__subclasses__()}


def _lines(path: Path) -> Generator[bytes]:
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
