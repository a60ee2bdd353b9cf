"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from taf_engine.errors import TafError

PRIVATE = 0o600
"""The mode of a file that only its owner may read."""


def cannot_write(path: Path | str, error: OSError) -> str:
    return f"Cannot write {path}: {error.strerror}."


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[TextIO]:
    """A file that takes its name only once it is whole. A failure leaves nothing behind."""
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    opener = partial(os.open, mode=mode)
    try:
        make_folder(path)
        with open(temporary, "w", encoding="utf-8", opener=opener) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the name with no text
        temporary.replace(path)
    except OSError as error:
        raise TafError(cannot_write(path, error)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def make_folder(file: Path) -> None:
    # If the folder's name is a file's, opening says so more clearly.
    with suppress(FileExistsError):
        file.parent.mkdir(parents=True, exist_ok=True)
