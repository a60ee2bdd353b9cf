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
_SOURCE, _TARGET = ("source", "src", "term", "terms", "original"), ("target", "tgt", "translation")
_NOTES = ("", "note", "notes", "comment", "comments", "context", "definition", "description")


def read_glossary(options: Options) -> Glossary:
    return glossary_of(glossary_table(options)[0], options) if options.glossary else Glossary()


def glossary_table(options: Options) -> tuple[list[list[str]], str]:
    western = (
        language(options.source).code_page == "cp1252"
    )  # then the target may need another code page
    return read_table(
        Path(options.glossary), language(options.targets[0] if western else options.source)
    )


def glossary_of(table: Sequence[Sequence[str]], options: Options) -> Glossary:
    rows = [
        (number, row) for number, row in enumerate(table, start=1) if re.search(r"\w", "".join(row))
    ]
    columns, body = _columns(rows, options)
    entries: list[dict[str, str]] = []
    seen: dict[tuple[str, str], tuple[int, str]] = {}
    for number, row in body:
        where = f"{options.glossary}, row {number}"
        if any(row[len(columns) :]):
            raise TafError(
                f"{where}: it has more cells than the header. Put a term with a comma in quotes."
            )
        cells = {
            code: _clean(cell) for code, cell in zip(columns, row, strict=False) if code and cell
        }
        if any(len(cell) > MAX_TERM_CHARACTERS for cell in cells.values()):
            raise TafError(
                f"{where}: a term is longer than the limit of {MAX_TERM_CHARACTERS} characters."
            )
        if any(
            code and "\n" in cell and cell.count("\n") > 1
            for code, cell in zip(columns, row, strict=False)
        ):
            raise TafError(f"{where}: a quotation mark is not closed.")
        if (term := cells.get(options.source)) and sum(map(bool, columns)) == 1:
            cells = dict.fromkeys(LANGUAGES, term)  # a plain list of names, which stay as they are
        for target in cells.keys() & options.targets if term else ():
            earlier, translation = seen.setdefault((str(term), target), (number, cells[target]))
            if translation != cells[target]:
                raise TafError(
                    f"{where}: {term!r} already has another translation, in row {earlier}."
                )
        entries.append(cells)
    return Glossary(entries)


def _columns(
    rows: list[tuple[int, Sequence[str]]], options: Options
) -> tuple[list[str | None], list[tuple[int, Sequence[str]]]]:
    """The language of each column, or None for one of notes, and the rows after any title and header."""
    filled = {index for _, row in rows for index, cell in enumerate(row) if cell}
    for position, (_, row) in enumerate(rows[:10]):
        header = [_language_named(cell, options) for cell in row]
        named = [code for code in header if code]
        # One name alone may be a term: "source,Quelle".
        only_notes = all(
            code or cell.casefold() in _NOTES for code, cell in zip(header, row, strict=True)
        )
        if len(set(named)) > 1 or (
            named == [options.source]
            and only_notes
            and (any(row[1:]) or position == len(filled) - 1 == 0)
        ):
            if len(named) != len(set(named)):
                raise TafError(f"{options.glossary}: its header names a language twice.")
            if options.source not in named:
                raise TafError(
                    f"{options.glossary}: it has no column for {language(options.source).name}."
                )
            return header, [entry for entry in rows[position + 1 :] if entry[1] != row]
    codes = [options.source, *(code for code in options.targets if code != options.source)]
    if len(filled) > 1 and len(filled) != len(codes) and options.translates:
        raise TafError(
            f"{options.glossary}: it has {len(filled)} columns, and no header that says which is which. "
            f"Add a first row such as {','.join(codes)}."
        )
    rows = list(
        dropwhile(lambda entry: sum(map(bool, entry[1])) < min(2, len(filled)), rows)
    )  # a title
    by_index = dict(zip(sorted(filled), codes, strict=False))
    return [by_index.get(index) for index in range(max(filled, default=0) + 1)], rows


def _language_named(cell: str, options: Options) -> str | None:
    """From "de", "DE-AT", "German", "Term (German)" or "translation"."""
    name = _clean(cell).casefold().lstrip("# ")
    name = re.sub(r"^(\w\w)[-_]\w\w$", r"\1", name)
    words = set(re.findall(r"[^\W_]+", name))
    names = {
        name.casefold(): each.code
        for each in LANGUAGES.values()
        for name in (each.name, *each.other_names)
    }
    codes = {names.get(word, word) for word in words - {*_SOURCE, *_TARGET}}
    if len(codes) == 1 and codes <= LANGUAGES.keys():
        return codes.pop()
    if words and not codes:
        if words & set(_TARGET) and len(options.targets) > 1:
            raise TafError(f"{options.glossary}: name the language of the column {cell!r}.")
        return options.targets[0] if words & set(_TARGET) else options.source
    return None


def _clean(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())
