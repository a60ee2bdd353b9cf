"""CSV and TSV, as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.text.languages import Language
from taf_engine.transcripts.files import read_text
from taf_engine.transcripts.saving import whole_file

MAX_BYTES = 2_000_000
_FORMULA = "[=+@-]"


def read_table(path: Path, language: Language) -> tuple[list[list[str]], str]:
    """The cells of each row, and the delimiter."""
    text = read_text(path, language, MAX_BYTES)
    is_tsv = path.suffix.lower() == ".tsv"
    if declared := re.match(r'"?sep=(.)"?[\r\n]+', text):
        delimiters = declared[1]
        text = text[declared.end() :]
    elif is_tsv and "\t" in text:
        delimiters = "\t"
    else:
        delimiters = "\t;,|"

    def rows(delimiter: str) -> list[list[str]]:
        file = io.StringIO(text, newline="")
        return list(csv.reader(file, delimiter=delimiter, skipinitialspace=True))

    try:
        # The delimiter is the one that splits most rows. A comma in a term splits only its own.
        delimiter = max(delimiters, key=lambda each: sum(len(row) > 1 for row in rows(each)))
        table = rows(delimiter)
    except csv.Error as error:
        raise TafError(f"Cannot read {path}: {error}.") from error
    if not any(len(row) > 1 for row in table):
        delimiter = "\t" if is_tsv else ","
    cells = [[re.sub(f"^'(?={_FORMULA})", "", cell.strip()) for cell in row] for row in table]
    return cells, delimiter


def write_table(path: Path, rows: Sequence[Sequence[str]], delimiter: str) -> None:
    """Write the rows for a spreadsheet.

    It needs the byte order mark to see UTF-8, and the apostrophe to see text and not a formula.
    """
    with whole_file(path, newline="") as file:
        file.write("\ufeff")
        cells = ([re.sub(f"^(?={_FORMULA})", "'", cell) for cell in row] for row in rows)
        csv.writer(file, delimiter=delimiter).writerows(cells)
