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
        if not any(cells) or (not examples and _HEADER.fullmatch("\t".join(cells[1:]))):
            continue
        if len(cells) != 3 or not (words := words_of(cells[1])):
            raise TafError(
                f"{path}, line {number}: expected a document id, a source and a reference, between tabs."
            )
        if spoken_length(words) > MAX_WORDS:
            raise TafError(
                f"{path}, line {number}: the source is longer than the limit of {MAX_WORDS} words."
            )
        examples.append(Example(cells[0], tuple(words), " ".join(cells[2].split())))
    if not examples:
        raise TafError(f"{path} holds no sentences.")
    return examples


def _unquoted(rows: list[list[str]]) -> list[list[str]]:
    """Quotation marks are part of a sentence, unless the file shows that a spreadsheet has added them."""
    marked = [cell for row in rows for cell in row if '"' in cell]
    telling = any('""' in cell for cell in marked) or any(row[0].startswith('"') for row in rows)
    if not telling or not all(re.fullmatch('"[^"]*(?:""[^"]*)*"', cell) for cell in marked):
        return rows
    return [
        [cell[1:-1].replace('""', '"').strip() if '"' in cell else cell for cell in row]
        for row in rows
    ]
