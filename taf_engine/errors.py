"""Failures: those that a user can put right, and those that a live run survives."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext


class TafError(Exception):
    """A mistake or a missing resource. Its message is one line, written for the user."""


class Cancelled(Exception):
    """The user stopped a run while its models were loading."""


def first_line(error: BaseException) -> str:
    """What a library's error says, short enough to quote."""
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__


type Supervise = Callable[[str], AbstractContextManager[None]]
"""Wraps a named piece of a model's work. In a live run it turns a failure into a notice."""


def unsupervised(work: str) -> AbstractContextManager[None]:
    """Let failures through, as a score or a test needs."""
    return nullcontext()
