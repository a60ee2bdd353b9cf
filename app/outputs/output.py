"""What an output is, and what a run asks of the outputs."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from taf_engine.events import Event
from taf_engine.transcripts.exports import files_for
from taf_engine.transcripts.talk import Talk


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What one run is to write."""

    journal: bool = False
    names_journal: bool = False
    """Whether a notice says where the journal is."""
    events: Path | None = None
    files: tuple[Path, ...] = ()
    languages: Sequence[str] = ()
    """Those of the `files`."""
    overwrite: bool = False

    @property
    def exports(self) -> dict[Path, str]:
        """Each file to export, and its language."""
        return files_for(self.files, self.languages)

    @property
    def paths(self) -> list[Path]:
        """The exports and the event log."""
        return [*self.exports, self.events] if self.events else list(self.exports)


class Output(Protocol):
    """A place that events go to. It outlasts a run, and is idle in one that does not ask for it."""

    def opened(self, plan: Plan, talk: Talk) -> AbstractContextManager[None]:
        """Its part in one run. One thread may enter this, and another leave it."""

    def take(self, t: float, event: Event) -> None:
        """Any thread may call this, one at a time. The operator's events also come between runs."""
