"""Progress and notices on standard error."""

import sys
from collections.abc import Callable
from types import TracebackType
from typing import Self

from rich import progress
from rich.console import Console

from taf_engine.events import Event, Lag, Notice, Progress, Ready, Spoken


class StatusView:
    """A progress bar in a terminal. In a log, one line for each download or conversion."""

    def __init__(self) -> None:
        self._console = Console(
            stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True
        )
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),  # so that captions scroll above the bar
            disable=not self._console.is_terminal,
        )
        self._stage = self._shed = self._title = ""
        self._duration_s = 0.0

    def follow(self, title: str, duration_s: Callable[[], float]) -> None:
        """Show how far this input has been played. Its length is found only if there is a bar."""
        if self._console.is_terminal:
            self._title = title
            self._duration_s = duration_s()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, traceback: TracebackType | None
    ) -> None:
        self._clear()

    def __call__(self, event: Event) -> None:
        match event:
            case Notice(text):
                self._console.print(text)
            case Progress(text, fraction):
                self._advance(text, fraction)
            case Lag(seconds, shed) if shed != self._shed:
                self._shed = shed
                self._console.print(f"Lag {seconds:.1f} s: using {shed or 'all futures again'}.")
            case Ready():
                self._clear()
            case Spoken(words=[*_, word]) if self._title:
                played = min(word.end / self._duration_s, 1) if self._duration_s else None
                self._advance(self._title, played)

    def _advance(self, text: str, fraction: float | None) -> None:
        stage, _, _ = text.partition(": ")
        if stage != self._stage:
            self._clear()
            self._stage = stage
            self._task = self._bar.add_task(text, total=None)
            self._bar.start()
            if not self._console.is_terminal and stage.startswith(("Downloading", "Converting")):
                self._console.print(stage)
        total = None if fraction is None else 1
        self._bar.update(self._task, description=text, completed=fraction, total=total)

    def _clear(self) -> None:
        if self._stage:
            self._bar.remove_task(self._task)
            if self._console.is_terminal:
                self._bar.stop()
        self._stage = ""
