"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.text.languages import Language
from taf_engine.transcripts.files import read_encoded
from taf_engine.transcripts.saving import whole_file

MAX_BYTES = 2_000_000
_FORMULA = "[=+@-]"


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    delimiter: str
    encoding: str = "utf-8"
    lines: Sequence[str] = field(default=(), compare=False)
    """The rows as they were typed, for a file that turns out to be a list."""


def read_table(path: Path, *languages: Language) -> Table:
    text, encoding = read_encoded(path, languages, MAX_BYTES)
    return replace(split_table(text, path), encoding=encoding)


def split_table(text: str, path: Path) -> Table:
    """The table in a text that came from `path`."""
    is_tsv = path.suffix.lower() == ".tsv"
    first_line = 1
    if declared := re.match(r'"?sep=(.)"?\n', text):
        delimiters = declared[1]
        text = text[declared.end() :]
        first_line = 2
    elif is_tsv and "\t" in text:
        delimiters = "\t"
    else:
        delimiters = "\t;,|"
    lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []

    def splits(delimiter: str) -> int:
        return sum(len(_cells([line], delimiter)) > 1 for line in lines)

    try:
        # The delimiter is the one that splits most rows. A comma in a term splits only its own.
        delimiter = max(delimiters, key=splits)
        rows = list(_rows(lines, delimiter, first_line))
    except csv.Error as error:
        raise TafError(f"Cannot read {path}: {error}.") from error
    if not any(len(row) > 1 for row in rows):
        delimiter = "\t" if is_tsv else ","
    cells = [[re.sub(f"^'(?={_FORMULA})", "", cell.strip()) for cell in row] for row in rows]
    return Table(cells, delimiter, lines=lines)


def write_table(path: Path, table: Table) -> None:
    """Write the rows for a spreadsheet.

    It needs the byte order mark to see UTF-8, and the apostrophe to see text and not a formula.
    A code page stays, since nothing in a file proves which it is: every old letter keeps its byte.
    """
    text = io.StringIO()
    cells = ([re.sub(f"^(?={_FORMULA})", "'", cell) for cell in row] for row in table.rows)
    csv.writer(text, delimiter=table.delimiter).writerows(cells)
    encoding = "utf-8-sig" if table.encoding.startswith("utf") else table.encoding
    try:
        data = text.getvalue().encode(encoding)
    except UnicodeEncodeError as error:
        raise TafError(
            f"Cannot write {path}: it is in {encoding}, which has no "
            f"{error.object[error.start]!r}. Save it as UTF-8 in a spreadsheet first."
        ) from error
    with whole_file(path) as file:
        file.buffer.write(data)


def _cells(lines: Sequence[str], delimiter: str, strict: bool = False) -> list[str]:
    return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict))


def _rows(lines: Sequence[str], delimiter: str, first_line: int) -> Iterator[list[str]]:
    """A cell runs on into the next line only between proper quotation marks."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    try:
        for row in reader:
            if any("\n" in cell for cell in row):
                spanned = [line.rstrip(" \n") + "\n" for line in lines[start : reader.line_num]]
                _cells(spanned, delimiter, strict=True)
            yield row
            start = reader.line_num
    except csv.Error as error:
        raise csv.Error(f"a quotation mark in line {start + first_line} is not closed") from error
