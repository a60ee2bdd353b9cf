"""Test sets: a document id, a source and a reference on each line, with tabs between them."""

import re
from dataclasses import dataclass
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.text.languages import Language
from taf_engine.text.sentences import has_ending
from taf_engine.text.words import spoken_length, words_of
from taf_engine.transcripts.files import read_text
from taf_engine.transcripts.headers import HEADER_ROWS, Heading, heading
from taf_engine.transcripts.tables import split_table

MAX_WORDS = 250
_DOCUMENT = re.compile(r"(?i)#? ?(?:(?:doc|document|talk)[ _-]?(?:id|name)?|id)")
_ID = re.compile(r"[\w.-]*\w", re.ASCII)
_QUOTED = re.compile('"[^"]*(?:""[^"]*)*"')

type _Rows = list[tuple[int, list[str]]]
"""The cells of lines, with their numbers in the file."""


@dataclass(frozen=True)
class Example:
    document: str
    words: tuple[str, ...]
    reference: str


@dataclass(frozen=True)
class _Columns:
    """Where each part of an example stands in its line."""

    document: int | None = 0
    source: int = 1
    reference: int = 2
    count: int = 3


def read_test_set(path: Path, source: Language, target: Language) -> list[Example]:
    rows = _rows(read_text(path, source, target), path)
    filled = [(number, cells) for number, cells in enumerate(rows, start=1) if any(cells)]
    columns = _Columns()
    for position, (number, cells) in enumerate(filled[:HEADER_ROWS]):
        if named := _header(cells, source, target, f"{path}, line {number}"):
            columns = named
            filled = _below(filled, position, path)
            break
    if not filled:
        raise TafError(f"{path} holds no sentences.")
    return [_example(cells, columns, f"{path}, line {number}") for number, cells in filled]


def _rows(text: str, path: Path) -> list[list[str]]:
    if "\t" not in text or text.startswith("sep="):  # a spreadsheet's CSV
        return split_table(text, path).rows
    return _unquoted([[cell.strip() for cell in line.split("\t")] for line in text.split("\n")])


def _header(cells: list[str], source: Language, target: Language, where: str) -> _Columns | None:
    """The columns that a line names, if it is a header."""
    headings = [heading(cell) for cell in cells]
    documents = [index for index, cell in enumerate(cells) if _DOCUMENT.fullmatch(cell)]
    named = {each for index, each in enumerate(headings) if each and index not in documents}
    # A sentence may be one word that its translation names too: "English", "Englisch".
    if len(named) < 2:
        return None
    # "doc_id" says more than "id", which may number the lines.
    document = max(documents, key=lambda index: len(cells[index]), default=None)
    others = [index for index, cell in enumerate(cells) if cell and index not in documents]
    sources = _fitting(headings, others, Heading("source", source.code))
    references = _fitting(headings, others, Heading("target", target.code))
    for indices, role, language in ((sources, "source", source), (references, "reference", target)):
        if len(indices) != 1:
            raise TafError(
                f"{where}: the header must name one column for the {role}, in {language.name}. "
                "Check it against --from and --to."
            )
    unnamed = [index for index in range(len(cells)) if index not in sources + references]
    if document is None and unnamed[:1] == [0]:
        document = 0
    return _Columns(document, sources[0], references[0], len(cells))


def _fitting(headings: list[Heading | None], indices: list[int], wanted: Heading) -> list[int]:
    """The columns that name this role and language, or else the language, or else the role."""
    for name in (wanted, Heading(code=wanted.code), Heading(role=wanted.role)):
        if found := [index for index in indices if headings[index] == name]:
            return found
    return []


def _below(rows: _Rows, position: int, path: Path) -> _Rows:
    """The rows under the header. Only a title may stand above it, and joined files repeat it."""
    number, header = rows[position]
    for _, cells in rows[:position]:
        if sum(map(bool, cells)) >= sum(map(bool, header)) and has_ending(max(cells, key=len)):
            raise TafError(f"{path}, line {number}: the header must stand above the sentences.")
    return [(number, cells) for number, cells in rows[position + 1 :] if cells != header]


def _example(cells: list[str], columns: _Columns, where: str) -> Example:
    by_index = dict(enumerate(cells))
    words = words_of(by_index.get(columns.source, ""))
    reference = by_index.get(columns.reference, "")
    if not words or not reference or any(cells[columns.count :]):
        raise TafError(f"{where}: expected a document id, a source and a reference, between tabs.")
    if spoken_length(words) > MAX_WORDS:
        raise TafError(f"{where}: the source is longer than the limit of {MAX_WORDS} words.")
    document = "" if columns.document is None else by_index.get(columns.document, "")
    if " " in document and has_ending(document) and _ID.fullmatch(reference):
        raise TafError(f"{where}: the document id must come first, unless a header says otherwise.")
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
