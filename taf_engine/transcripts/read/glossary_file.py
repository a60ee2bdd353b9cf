"""Reading a glossary from a table."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from taf_engine.errors import TafError
from taf_engine.options import Options
from taf_engine.text.glossary import Glossary
from taf_engine.text.languages import LANGUAGES, language
from taf_engine.transcripts.tables import read_table

MAX_TERM_CHARACTERS = 120
_SOURCE = {"source", "src", "term", "terms", "original"}
_TARGET = {"target", "tgt", "translation"}
_NOTES = ("", "note", "notes", "comment", "comments", "context", "definition", "description")
_CODES = {
    name.casefold(): each.code
    for each in LANGUAGES.values()
    for name in (each.name, *each.other_names)
}

type _Rows = list[tuple[int, Sequence[str]]]
"""Rows with their numbers in the file."""
type _Columns = list[str | None]
"""The language of each column, or None for one of notes."""


def read_glossary(options: Options) -> Glossary:
    if not options.glossary:
        return Glossary()
    table, _ = glossary_table(options)
    return glossary_of(table, options)


def glossary_table(options: Options) -> tuple[list[list[str]], str]:
    """The cells of each row, and the delimiter."""
    saved_in = language(options.source)
    if saved_in.code_page == "cp1252":  # then the target may need another code page
        saved_in = language(options.targets[0])
    return read_table(Path(options.glossary), saved_in)


def glossary_of(table: Sequence[Sequence[str]], options: Options) -> Glossary:
    numbered = enumerate(table, start=1)
    rows = [(number, row) for number, row in numbered if re.search(r"\w", "".join(row))]
    columns, body = _columns(rows, options)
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
    return Glossary(entries)


def _entry(row: Sequence[str], columns: _Columns, where: str) -> dict[str, str]:
    """A row's spelling in each language."""
    if any(row[len(columns) :]):
        raise TafError(
            f"{where}: it has more cells than the header. Put a term with a comma in quotes."
        )
    cells = {code: cell for code, cell in zip(columns, row, strict=False) if code and cell}
    entry = {code: _clean(cell) for code, cell in cells.items()}
    if any(len(term) > MAX_TERM_CHARACTERS for term in entry.values()):
        raise TafError(
            f"{where}: a term is longer than the limit of {MAX_TERM_CHARACTERS} characters."
        )
    if any(cell.count("\n") > 1 for cell in cells.values()):
        raise TafError(f"{where}: a quotation mark is not closed.")
    return entry


def _columns(rows: _Rows, options: Options) -> tuple[_Columns, _Rows]:
    """The columns, and the rows after any title and header."""
    filled = {index for _, row in rows for index, cell in enumerate(row) if cell}
    for position, (_, row) in enumerate(rows[:10]):
        header = _header(row, options, heads_a_list=position == 0 and len(filled) == 1)
        if header:
            return header, [entry for entry in rows[position + 1 :] if entry[1] != row]
    return _columns_by_order(rows, filled, options)


def _header(row: Sequence[str], options: Options, heads_a_list: bool) -> _Columns | None:
    """The columns that a row names, if it is a header."""
    columns = [_language_named(cell, options) for cell in row]
    named = [code for code in columns if code]
    if len(set(named)) < 2:
        # One name alone may be a term: "source,Quelle".
        others = [cell for code, cell in zip(columns, row, strict=True) if not code]
        only_notes = all(cell.casefold() in _NOTES for cell in others)
        is_header = named == [options.source] and only_notes and (heads_a_list or any(row[1:]))
        return columns if is_header else None
    if len(named) != len(set(named)):
        raise TafError(f"{options.glossary}: its header names a language twice.")
    if options.source not in named:
        raise TafError(f"{options.glossary}: it has no column for {language(options.source).name}.")
    return columns


def _columns_by_order(rows: _Rows, filled: set[int], options: Options) -> tuple[_Columns, _Rows]:
    """With no header, the `filled` columns are the source and then the targets."""
    codes = [options.source, *(code for code in options.targets if code != options.source)]
    if len(filled) > 1 and len(filled) != len(codes) and options.translates:
        raise TafError(
            f"{options.glossary}: it has {len(filled)} columns, and no header that says which is "
            f"which. Add a first row such as {','.join(codes)}."
        )

    def is_title(numbered: tuple[int, Sequence[str]]) -> bool:
        cells = [cell for cell in numbered[1] if cell]
        return len(cells) < min(2, len(filled))

    by_index = dict(zip(sorted(filled), codes, strict=False))
    columns = [by_index.get(index) for index in range(max(filled, default=0) + 1)]
    return columns, list(dropwhile(is_title, rows))


def _language_named(cell: str, options: Options) -> str | None:
    """From "de", "DE-AT", "German", "Term (German)" or "translation"."""
    name = _clean(cell).casefold().lstrip("# ")
    name = re.sub(r"^(\w\w)[-_]\w\w$", r"\1", name)
    words = set(re.findall(r"[^\W_]+", name))
    codes = {_CODES.get(word, word) for word in words - _SOURCE - _TARGET}
    if len(codes) == 1 and codes <= LANGUAGES.keys():
        return codes.pop()
    if codes or not words:
        return None
    if not words & _TARGET:
        return options.source
    if len(options.targets) > 1:
        raise TafError(f"{options.glossary}: name the language of the column {cell!r}.")
    return options.targets[0]


def _clean(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())
