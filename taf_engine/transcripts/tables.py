"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.text.languages import Language
from taf_engine.transcripts.files import read_text, whole_file

MAX_BYTES = 2_000_000
_FORMULA = "[=+@-]"


def read_table(path: Path, language: Language) -> tuple[list[list[str]], str]:
    """The cells of each row, and the delimiter."""
    text = read_text(path, language, MAX_BYTES)
    declared = re.match(r'"?sep=(.)"?[\r\n]+', text)
    text = text[declared.end() :] if declared else text
    delimiters = (
        declared[1]
        if declared
        else "\t"
        if path.suffix.lower() == ".tsv" and "\t" in text
        else "\t;,|"
    )

    def rows(delimiter: str) -> list[list[str]]:
        return list(
            csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        )

    try:
        # The delimiter is the one that splits most rows. A comma in a term splits only its own.
        delimiter = max(delimiters, key=lambda each: sum(len(row) > 1 for row in rows(each)))
        table = rows(delimiter)
    except csv.Error as error:
        raise TafError(f"Cannot read {path}: {error}.") from error
    if not any(len(row) > 1 for row in table):
        delimiter = "\t" if path.suffix.lower() == ".tsv" else ","
    return [
        [re.sub(f"^'(?={_FORMULA})", "", cell.strip()) for cell in row] for row in table
    ], delimiter


def write_table(path: Path, rows: Sequence[Sequence[str]], delimiter: str) -> None:
    """A spreadsheet needs the byte order mark to see UTF-8, and the apostrophe to see text and not a formula."""
    with whole_file(path, newline="") as file:
        file.write("\ufeff")
        cells = ([re.sub(f"^(?={_FORMULA})", "'", cell) for cell in row] for row in rows)
        csv.writer(file, delimiter=delimiter).writerows(cells)
