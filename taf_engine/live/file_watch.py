"""Noticing that a file, such as the glossary, has been saved."""

import time
from pathlib import Path

LOOK_EVERY_S = 0.5


class FileWatch:
    def __init__(self, name: str) -> None:
        self._stamp = _stamp(name)
        self._looked_at = time.monotonic()

    def has_changed(self, name: str) -> bool:
        """Whether this file is not as the one was when the watch began."""
        if time.monotonic() - self._looked_at < LOOK_EVERY_S:
            return False
        self._looked_at = time.monotonic()
        return _stamp(name) != self._stamp


def _stamp(name: str) -> tuple[int, int] | None:
    if not name:
        return None
    try:
        status = Path(name).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
