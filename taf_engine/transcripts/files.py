"""Reading a user's file as text."""

import sys
from pathlib import Path

import charset_normalizer

from taf_engine.errors import TafError
from taf_engine.text.languages import Language

MAX_BYTES = 50_000_000
STANDARD_INPUT = Path("-")


def read_text(path: Path, language: Language, max_bytes: int | None = None) -> str:
    """The file's text, whether it was saved as Unicode or in the language's Windows code page."""
    max_bytes = max_bytes or MAX_BYTES
    try:
        with sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise TafError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > max_bytes:
        raise TafError(
            f"Cannot read {path}: it is larger than the limit of {max_bytes // 10**6} MB."
        )
    if _is_cut_in_a_letter(data):
        raise TafError(f"Cannot read {path}: it breaks off in the middle of a letter.")
    encodings = ["utf_8", "utf_16", "utf_32", language.code_page]
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=1, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or _is_binary(str(match)):
        raise TafError(f"Cannot read {path}: it is not text. Save it as UTF-8.")
    return str(match).replace("\0", "")


def _is_binary(text: str) -> bool:
    """A stray NUL, as some exports leave, does not make it so."""
    if "\0" not in text:
        return False
    controls = sum(text.count(chr(code)) for code in range(9))
    return controls > max(len(text) / 200, 1)


def _is_cut_in_a_letter(data: bytes) -> bool:
    """Such a file is no longer UTF-8, and a code page would garble all of it."""
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return error.reason == "unexpected end of data" and not data[: error.start].isascii()
    return False
