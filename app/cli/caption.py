"""`taf replay` and `taf listen`."""

import io
import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from app.cli.console import StatusView
from app.microphone import find_input
from taf_engine.errors import TafError
from taf_engine.events import Emit, Event, Notice, Ready
from taf_engine.live.audio import AudioInput
from taf_engine.live.capture import Capture
from taf_engine.live.files import open_input
from taf_engine.live.session import Input, Session
from taf_engine.options import Options
from taf_engine.transcripts.writers import EventLog, SentenceLines, whole_file

PREVIEW_WORDS = 2


@dataclass(frozen=True)
class Outputs:
    files: tuple[Path, ...]
    events: Path | None
    overwrite: bool
    port: int | None
    share: bool

    def texts(self, options: Options) -> dict[Path, str]:
        """The files to write, and the language of each. With several, OUT.txt becomes OUT.de.txt and so on."""
        several = len(options.targets) > 1
        for path in self.files:
            if path.suffix.lower() != ".txt":
                raise TafError(f"Cannot write {path}: -o takes a .txt file.")
        return {
            path.with_suffix(f".{lang}{path.suffix}") if several else path: lang
            for path in self.files
            for lang in options.targets
        }

    def check(self, options: Options, inputs: Sequence[Path] = ()) -> None:
        taken = [*inputs, *([Path(options.glossary)] if options.glossary else [])]
        for path in filter(None, (*self.texts(options), self.events)):
            if any(_same_file(path, other) for other in taken):
                raise TafError(f"Cannot write {path}: this run already reads or writes that file.")
            taken.append(path)
        for path in self.texts(options):
            if path.exists() and not self.overwrite:
                raise TafError(f"{path} exists. Add --overwrite to replace it.")


def replay(options: Options, path: Path, realtime: bool, outputs: Outputs) -> int:
    source = open_input(path, options.source, realtime)
    outputs.check(options, [path])
    return 130 if _caption(options, source, outputs) else 0


def listen(options: Options, name: str, outputs: Outputs) -> int:
    outputs.check(options)
    _caption(options, AudioInput(Capture(find_input, name)), outputs, "Listening. Press Ctrl+C to stop.")
    return 0


def _caption(options: Options, source: Input, outputs: Outputs, greeting: str = "") -> bool:
    """Run to the input's end or to Ctrl+C, and return whether it was the latter."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    with ExitStack() as stack:
        status = stack.enter_context(StatusView())
        views: list[Emit] = []
        if outputs.port is not None:
            from app.cli.serve import serving

            views.append(stack.enter_context(serving(outputs.port, outputs.share)))
        for path, lang in outputs.texts(options).items():
            views.append(SentenceLines(stack.enter_context(whole_file(path)), lang))
        if outputs.events:
            views.append(EventLog(stack.enter_context(outputs.events.open("w", encoding="utf-8"))))
        views += [status, SentenceLines(sys.stdout)]

        def emit(event: Event) -> None:
            nonlocal greeting
            for view in views:
                view(event)
            if greeting and isinstance(event, Ready):
                status(Notice(greeting))
                greeting = ""

        session = Session(options, source, emit, PREVIEW_WORDS if outputs.events else 0)

        def stop(*_: object) -> None:
            if session.controls.stop.is_set():
                raise KeyboardInterrupt  # a second Ctrl+C does not wait for the last words
            session.controls.stop.set()

        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, stop))
        session.run()
    return session.controls.stop.is_set()


def _same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
