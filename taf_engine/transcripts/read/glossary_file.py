"""Reading a glossary from a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.events import Emit, Notice
from taf_engine.options import Options
from taf_engine.text.glossary import Glossary
from taf_engine.text.languages import LANGUAGES, language
from taf_engine.transcripts.glossary_columns import (
    Columns,
    Rows,
    columns_by_order,
    filled_columns,
    header_among,
    usual_header,
)
from taf_engine.transcripts.headers import is_note
from taf_engine.transcripts.tables import Table, read_table

MAX_TERM_CHARACTERS = 120
_CELL_COMMA = re.compile(r",(?![^\S\n]|(?<=\d,)\d)")
"""Any but those of "Widgets, Ltd." and "20,000"."""


@dataclass(frozen=True)
class GlossaryFile:
    glossary: Glossary
    columns: Columns
    left_out: Sequence[str]
    """What the file holds besides terms, in words."""

    def report(self, options: Options) -> str:
        """How many terms there are for each language of a run."""
        rows = [row for row in self.glossary.rows if options.source in row]
        counts = []
        for code in options.targets:
            count = len({row[options.source] for row in rows if code in row})
            terms = "1 term" if count == 1 else f"{count} terms"
            cause = "" if count or code in self.columns else " (it has no column)"
            counts.append(f"{terms} for {language(code).name}{cause}")
        left_out = f" Left out: {', '.join(self.left_out)}." if self.left_out else ""
        return f"The glossary has {', '.join(counts)}.{left_out}"


def read_glossary(options: Options, emit: Emit = lambda _: None) -> Glossary:
    if not options.glossary:
        return Glossary()
    file = read_glossary_file(options)
    emit(Notice(file.report(options)))
    return file.glossary


def read_glossary_file(options: Options) -> GlossaryFile:
    return glossary_of(glossary_table(options).rows, options)


def glossary_table(options: Options) -> Table:
    """The file's cells. In a list of names, a comma is part of its name."""
    table = read_table(Path(options.glossary), *map(language, usual_header(options)))
    rows = _filled(table.rows)
    whole = [number for number, row in rows if len(row) == 1]
    split = [(number, row) for number, row in rows if len(row) > 1]
    if not whole or not split or not _has_only_prose_commas(table) or header_among(split, options):
        return table
    if len(whole) > len(split):
        return replace(table, rows=[[_name(line)] for line in table.lines])
    if not _is_set_apart(whole[-1], split[0][0]):
        raise _uneven(whole[0], split[0][0], options)
    return table


def glossary_of(table: Sequence[Sequence[str]], options: Options) -> GlossaryFile:
    rows = _filled(table)
    if found := header_among(rows, options):
        position, columns = found
        title, (_, header) = rows[:position], rows[position]
        body = [(number, row) for number, row in rows[position + 1 :] if row != header]
        unread = [cell for cell, code in zip(header, columns, strict=True) if cell and not code]
    else:
        columns = columns_by_order(rows, options)
        title = _title(rows, options)
        body, unread = rows[len(title) :], []
    left_out = [f"the title in row {number}" for number, _ in title]
    left_out += [f"the column {cell!r}" for cell in unread if not is_note(cell)]
    return GlossaryFile(Glossary(_entries(body, columns, options)), columns, left_out)


def _has_only_prose_commas(table: Table) -> bool:
    return table.delimiter == "," and not any(map(_CELL_COMMA.search, table.lines))


def _name(line: str) -> str:
    quoted = re.fullmatch(r'\s*"([^"]*)"\s*', line)
    return (quoted[1] if quoted else line).strip()


def _filled(table: Sequence[Sequence[str]]) -> Rows:
    numbered = enumerate(table, start=1)
    return [(number, row) for number, row in numbered if re.search(r"\w", "".join(row))]


def _entries(body: Rows, columns: Columns, options: Options) -> list[dict[str, str]]:
    only_names = len([code for code in columns if code]) == 1
    entries: list[dict[str, str]] = []
    seen: dict[tuple[str, str], tuple[int, str]] = {}
    for number, row in body:
        where = f"{options.glossary}, row {number}"
        entry = _entry(row, columns, where)
        term = entry.get(options.source)
        if term and only_names:
            entry = dict.fromkeys(LANGUAGES, term)  # names stay as they are
        entries.append(entry)
        if not term:
            continue
        for target in entry.keys() & options.targets:
            earlier, translation = seen.setdefault((term, target), (number, entry[target]))
            if translation != entry[target]:
                raise TafError(
                    f"{where}: {term!r} already has another translation, in row {earlier}."
                )
    return entries


def _entry(row: Sequence[str], columns: Columns, where: str) -> dict[str, str]:
    """A row's spelling in each language."""
    if any(row[len(columns) :]):
        raise TafError(
            f"{where}: it has more cells than the header. Put a term with a comma in quotes."
        )
    cells = {code: cell for code, cell in zip(columns, row, strict=False) if code and cell}
    # Two stray marks, such as those for inches, make one cell of the rows between them.
    if any(re.search(r"\n.*\n|[,;\t].*\n|\n.*[,;\t]", cell) for cell in cells.values()):
        raise TafError(f"{where}: a quotation mark is not closed.")
    entry = {code: " ".join(cell.split()) for code, cell in cells.items()}
    if any(len(term) > MAX_TERM_CHARACTERS for term in entry.values()):
        raise TafError(
            f"{where}: a term is longer than the limit of {MAX_TERM_CHARACTERS} characters."
        )
    return entry


def _title(rows: Rows, options: Options) -> Rows:
    """The rows of one cell above a table with no header."""
    if len(filled_columns(rows)) < 2:
        return []
    title = list(takewhile(lambda numbered: sum(map(bool, numbered[1])) < 2, rows))
    split = [number for number, row in rows if len(row) > 1]
    lines = [number for number, row in title if len(row) == 1]
    if len(lines) > len(split) and not _is_set_apart(lines[-1], split[0]):
        raise _uneven(lines[0], split[0], options)
    return title


def _is_set_apart(title_row: int, first_row: int) -> bool:
    """Whether an empty row stands between a title and its table."""
    return title_row < first_row - 1


def _uneven(whole_row: int, split_row: int, options: Options) -> TafError:
    header = ",".join(usual_header(options))
    return TafError(
        f"{options.glossary}: row {whole_row} has one cell, and row {split_row} has more. Put a "
        f"name with a comma in quotes, or add a first row such as {header}."
    )
