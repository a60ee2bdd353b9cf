"""The signals that ask a command to end."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
"""Each system has only some of them."""


@contextmanager
def handling_signals(handle: Callable[[str], object]) -> Iterator[None]:
    """`handle` gets each signal's name."""

    def take(number: int, _: object) -> None:
        handle(signal.Signals(number).name)

    with ExitStack() as stack:
        for number in (each for each in signal.Signals if each.name in NAMES):
            under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
            if not under_nohup:
                earlier_handler = signal.signal(number, take)
                stack.callback(signal.signal, number, earlier_handler)
        yield
