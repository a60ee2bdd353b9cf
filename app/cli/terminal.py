"""What a command with no window runs in: its streams, its signals and its outputs."""

import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stderr, redirect_stdout

from app.cli.signals import handling_signals
from app.cli.status import StatusView
from app.cli.streams import Forgiving
from app.outputs.audience.output import Audience
from app.outputs.fan_out import Outputs
from app.outputs.output import Plan
from taf_engine.errors import TafError
from taf_engine.events import Notice
from taf_engine.live.controls import Controls
from taf_engine.transcripts.saving import cannot_write


class Terminal:
    def __init__(self, only_prints: bool) -> None:
        self.status = StatusView()
        self.outputs = Outputs(self.status)
        self.controls = Controls()
        self.signals: set[str] = set()
        """Those that have come. Each stops the controls."""
        self._only_prints = only_prints

    def take_signal(self, name: str) -> None:
        # A second Ctrl+C does not wait for the last words. A closing terminal may hang up twice.
        if name in self.signals and name != "SIGHUP":
            raise KeyboardInterrupt
        self.signals.add(name)
        self.controls.stop.set()

    def lose_standard_output(self, error: OSError) -> None:
        if self._only_prints:
            self.controls.stop.set()
        else:
            self.status(Notice(f"{cannot_write('standard output', error)} Captions go on."))


@contextmanager
def open_terminal(plan: Plan, port: int | None, share: bool) -> Iterator[Terminal]:
    """A stream that fails costs no other output. If it is standard output, the command fails."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    terminal = Terminal(only_prints=port is None and not plan.paths and not plan.journal)
    printed = Forgiving(sys.stdout, terminal.lose_standard_output)
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(printed))
        stack.enter_context(redirect_stderr(Forgiving(sys.stderr)))
        stack.enter_context(handling_signals(terminal.take_signal))
        stack.enter_context(terminal.status)
        stack.enter_context(closing(terminal.outputs))
        if port is not None:
            _serve(terminal.outputs.audience, port, share)
        yield terminal
    if isinstance(printed.failure, BrokenPipeError):
        raise printed.failure
    if printed.failure:
        raise TafError(cannot_write("standard output", printed.failure))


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
