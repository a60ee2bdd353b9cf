"""The failures that a user can put right."""


class TafError(Exception):
    """A mistake or a missing resource. Its message is one line, written for the user."""


class Cancelled(Exception):
    """The user stopped a run while its models were loading."""


def first_line(error: BaseException) -> str:
    """What a library's error says, short enough to quote."""
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__
