"""Captioning with no window: `taf listen`, and what it shares with `taf replay`."""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from app.cli.outputs import Outputs
from app.cli.status import StatusView
from app.devices.microphone import find_input
from taf_engine.events import Emit, Event, Notice, Ready
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.inputs.capture import Capture
from taf_engine.live.run import Controls
from taf_engine.live.session import Input, Session
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.event_lines import SentenceLines, Stopwatch

LOGGED_WORDS = 2
"""The pending words in a log or a journal."""


@dataclass(frozen=True)
class Terminal:
    status: StatusView
    controls: Controls
    """Ctrl+C stops them."""
    audience: Emit = lambda _: None


@contextmanager
def open_terminal(port: int | None, share: bool) -> Iterator[Terminal]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    controls = Controls()

    def stop(*_: object) -> None:
        if controls.stop.is_set():
            raise KeyboardInterrupt  # a second Ctrl+C does not wait for the last words
        controls.stop.set()

    with ExitStack() as stack:
        terminal = Terminal(stack.enter_context(StatusView()), controls)
        if port is not None:
            from app.cli.serve import serving

            terminal = replace(terminal, audience=stack.enter_context(serving(port, share)))
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, stop))
        yield terminal


def listen(options: Options, name: str, outputs: Outputs, terminal: Terminal) -> int:
    outputs.check(options.targets, also_read(options))
    source = AudioInput(Capture(find_input, name))
    caption(
        options, source, outputs, terminal, Loader(), greeting="Listening. Press Ctrl+C to stop."
    )
    return 0


def also_read(options: Options) -> list[Path]:
    return [Path(name) for name in (options.glossary, options.notes) if name]


def caption(
    options: Options,
    source: Input,
    outputs: Outputs,
    terminal: Terminal,
    loader: Loader,
    greeting: str = "",
) -> None:
    """Run to the input's end or to Ctrl+C."""
    talk, stopwatch = Talk(), Stopwatch()
    views = (terminal.audience, terminal.status, SentenceLines())
    with outputs.writing(talk, options.targets, terminal.status) as keep:

        def emit(event: Event) -> None:
            nonlocal greeting
            keep(t := stopwatch(event), event)
            if outputs.files:
                talk.add(t, event)
            for view in views:
                view(event)
            if greeting and isinstance(event, Ready):
                terminal.status(Notice(greeting))
                greeting = ""

        # Pending words and votes cost time, and only a log or a journal has a use for them.
        preview = LOGGED_WORDS if outputs.events or outputs.journal else 0
        Session(options, source, emit, preview, loader, terminal.controls).run()
