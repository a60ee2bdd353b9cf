"""Reading a user's file as text."""

import sys
from pathlib import Path

import charset_normalizer

from taf_engine.errors import TafError
from taf_engine.languages import Language

MAX_BYTES = 50_000_000
STANDARD_INPUT = Path("-")


def read_text(path: Path, language: Language) -> str:
    """The file's text, whether it was saved as Unicode or in the language's Windows code page."""
    try:
        with sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TafError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise TafError(f"Cannot read {path}: it is larger than the limit of {MAX_BYTES // 10**6} MB.")
    encodings = ["utf_8", "utf_16", "utf_32", language.code_page]
    matches = charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=1, preemptive_behaviour=False)
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise TafError(f"Cannot read {path}: it is not text. Save it as UTF-8.")
    return str(match)
