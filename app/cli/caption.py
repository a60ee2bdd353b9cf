"""Captioning with no window: what `taf listen` and `taf replay` share."""

import io
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from app.cli.status import StatusView
from app.outputs.audience.output import Audience
from app.outputs.fan_out import Outputs
from app.outputs.output import Plan
from taf_engine.errors import TafError
from taf_engine.events import Event, Notice, Ready
from taf_engine.live.controls import Controls
from taf_engine.live.session import Input, Session
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.transcripts.exports import check_apart
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.write.event_lines import SentenceLines

LOGGED_WORDS = 2
"""The pending words in a log or a journal."""


@dataclass(frozen=True)
class Terminal:
    status: StatusView
    outputs: Outputs
    controls: Controls
    """Ctrl+C stops them."""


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
        status = stack.enter_context(StatusView())
        outputs = stack.enter_context(closing(Outputs(status)))
        if port is not None:
            _serve(outputs.audience, port, share)
        for number in (signal.SIGINT, signal.SIGTERM):
            earlier_handler = signal.signal(number, stop)
            stack.callback(signal.signal, number, earlier_handler)
        yield Terminal(status, outputs, controls)


def also_read(options: Options) -> list[Path]:
    return [Path(name) for name in (options.glossary, options.notes) if name]


def check_paths(plan: Plan, inputs: Sequence[Path]) -> None:
    """No output may replace an input or another output, or any file without `--overwrite`."""
    check_apart(plan.paths, inputs)
    for path in plan.exports:
        if path.exists() and not plan.overwrite:
            raise TafError(f"{path} exists. Add --overwrite to replace it.")


def caption(
    options: Options,
    source: Input,
    plan: Plan,
    terminal: Terminal,
    loader: Loader,
    greeting: str = "",
) -> None:
    """Run to the input's end or to Ctrl+C."""
    print_sentence = SentenceLines()

    def emit(event: Event) -> None:
        nonlocal greeting
        if not terminal.outputs.send(event):
            return
        terminal.status(event)
        print_sentence(event)
        if greeting and isinstance(event, Ready):
            terminal.status(Notice(greeting))
            greeting = ""

    # Pending words and votes cost time, and only a log or a journal has a use for them.
    preview = LOGGED_WORDS if plan.events or plan.journal else 0
    with terminal.outputs.begin(plan, Talk(keeps_text=bool(plan.files))):
        Session(options, source, emit, preview, loader, terminal.controls).run()


def _serve(audience: Audience, port: int, share: bool) -> None:
    """Serve the audience page, and say where it is."""
    import segno

    from app.outputs.audience.access import network_addresses

    server = audience.serve(port, share)
    hosts = network_addresses() if share else []
    addresses = [server.address(host) for host in hosts] or [server.address()]
    for address in addresses:
        print("Audience page:", address, file=sys.stderr)
    print("OBS browser source:", server.address(path="/obs"), file=sys.stderr)
    if share and sys.stderr.isatty():
        segno.make_qr(addresses[0]).terminal(sys.stderr, compact=True)
