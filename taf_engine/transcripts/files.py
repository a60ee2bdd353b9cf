"""Reading a user's file as text."""

import codecs
import re
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import chardet

from taf_engine.errors import TafError
from taf_engine.text.languages import Language

MAX_BYTES = 50_000_000
STANDARD_INPUT = Path("-")
WESTERN = "cp1252"

_UNICODE = ("ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_RIVALS = ("mac-roman", "cp1251", "gb18030")
"""The detector may name these too, so that such a file is refused and not read as another."""
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_FENCED = re.compile(r"(\s*)```[\w-]* *(\n.*\n)```\s*", re.DOTALL)


def read_text(path: Path, *languages: Language) -> str:
    """The file's text, whether it was saved as Unicode or in the languages' Windows code page."""
    text, _ = read_encoded(path, languages, MAX_BYTES)
    return text


def read_encoded(path: Path, languages: Sequence[Language], max_bytes: int) -> tuple[str, str]:
    """The file's text, and the encoding that it was saved in."""
    data = _read_bytes(path, max_bytes)
    encoding = _encoding(data, languages)
    try:
        return tidy(data.decode(encoding)), encoding
    except UnicodeDecodeError as error:
        if encoding == "utf-8" and b"\0" in data[: error.start]:
            raise TafError(f"Cannot read {path}: it is not text. Save it as UTF-8.") from error
        line = tidy(data[: error.start].decode(encoding)).count("\n") + 1
        raise TafError(
            f"Cannot read {path}: line {line} is not {encoding.upper()} text. "
            "Check that line, and save the file as UTF-8."
        ) from error


def tidy(text: str) -> str:
    """Without what systems, terminals and chats put around the text. Lines keep their numbers."""
    text = text.removeprefix("\ufeff").replace("\0", "")
    for line_end in ("\r\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n")
    text = unicodedata.normalize("NFC", _COLOUR.sub("", text))
    fenced = _FENCED.fullmatch(text)
    return fenced[1] + fenced[2] if fenced and "\n```" not in fenced[2] else text


def _read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise TafError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > max_bytes:
        raise TafError(
            f"Cannot read {path}: it is larger than the limit of {max_bytes // 10**6} MB."
        )
    return data


def _encoding(data: bytes, languages: Sequence[Language]) -> str:
    """UTF-8, unless the detector finds other Unicode or the languages' code page."""
    if _holds_utf_8(data):
        return "utf-8"
    # Every code page can hold English, so another language's is the one that was needed.
    code_page = next((each.code_page for each in languages if each.code_page != WESTERN), WESTERN)
    wanted = (*_UNICODE, code_page)
    found = chardet.detect(
        data, max_bytes=MAX_BYTES, include_encodings=wanted + _RIVALS, compat_names=False
    )
    return found["encoding"] if found["encoding"] in wanted else "utf-8"


def _holds_utf_8(data: bytes) -> bool:
    """Whether it has the mark, or most of its bytes beyond ASCII are UTF-8.

    A detector rules UTF-8 out at the first stray byte, and any code page then garbles the rest.
    """
    plain = len(data.decode("ascii", errors="ignore"))
    valid = len(data.decode(errors="ignore").encode()) - plain
    return data.startswith(codecs.BOM_UTF8) or valid > len(data) - plain - valid
