"""Test sets: a document id, a source and a reference on each line, with tabs between them."""

import re
from dataclasses import dataclass
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.text.languages import Language
from taf_engine.text.words import spoken_length, words_of
from taf_engine.transcripts.files import read_text

MAX_WORDS = 250
_HEADER = re.compile(
    r"(source|src)\W*\w*\t(reference|ref|target|tgt|translation)\W*\w*", re.IGNORECASE
)
_QUOTED = re.compile('"[^"]*(?:""[^"]*)*"')


@dataclass(frozen=True)
class Example:
    document: str
    words: tuple[str, ...]
    reference: str


def read_test_set(path: Path, language: Language) -> list[Example]:
    examples: list[Example] = []
    lines = re.split("\r\n|\r|\n", read_text(path, language))
    rows = _unquoted([[cell.strip() for cell in line.rstrip().split("\t")] for line in lines])
    for number, cells in enumerate(rows, start=1):
        is_header = not examples and _HEADER.fullmatch("\t".join(cells[1:]))
        if any(cells) and not is_header:
            examples.append(_example(cells, f"{path}, line {number}"))
    if not examples:
        raise TafError(f"{path} holds no sentences.")
    return examples


def _example(cells: list[str], where: str) -> Example:
    words = words_of(cells[1]) if len(cells) == 3 else []
    if not words:
        raise TafError(f"{where}: expected a document id, a source and a reference, between tabs.")
    if spoken_length(words) > MAX_WORDS:
        raise TafError(f"{where}: the source is longer than the limit of {MAX_WORDS} words.")
    document, _, reference = cells
    return Example(document, tuple(words), " ".join(reference.split()))


def _unquoted(rows: list[list[str]]) -> list[list[str]]:
    """Quotation marks are part of a sentence, unless the file shows a spreadsheet added them."""
    marked = [cell for row in rows for cell in row if '"' in cell]
    doubled = any('""' in cell for cell in marked)
    quoted_ids = any(row[0].startswith('"') for row in rows)
    if (doubled or quoted_ids) and all(map(_QUOTED.fullmatch, marked)):
        return [[_unquote(cell) for cell in row] for row in rows]
    return rows


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if '"' in cell else cell
