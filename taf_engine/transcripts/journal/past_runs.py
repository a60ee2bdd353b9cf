"""The folder of journals."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Literal

from filelock import Timeout

from taf_engine.errors import TafError
from taf_engine.transcripts.journal import END, SUFFIX, ending, heard_in, lock_of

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
        """Its first sentence that stands, if any does."""
        with suppress(TafError):
            for _, pieces in groupby(heard_in(self.path), lambda heard: heard.sentence):
                return "".join(piece.text for piece in pieces).strip()
        return ""

    def delete(self) -> None:
        if _is_running(self.path):
            raise TafError(f"The run of {self.name} is still going on, so its journal stays.")
        try:
            # A crash in the middle of a purge leaves a copy.
            copies = self.path.parent.glob(f"{self.path.name}.*.tmp")
            for file in (self.path, self.path.with_suffix(".lock"), *copies):
                file.unlink(missing_ok=True)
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
    return "ended" if ending(path) == END else "cut off"


def _is_running(path: Path) -> bool:
    if not path.with_suffix(".lock").exists():
        return False
    try:
        with lock_of(path):
            return False
    except Timeout:
        return True
