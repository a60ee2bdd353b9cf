"""Which language stands in which column of a glossary."""

from collections.abc import Sequence

from taf_engine.errors import TafError
from taf_engine.options import Options
from taf_engine.text.languages import LANGUAGES, language
from taf_engine.transcripts.headers import HEADER_ROWS, Heading, heading, is_note, plain_heading

type Rows = list[tuple[int, Sequence[str]]]
"""Rows with their numbers in the file."""
type Columns = list[str | None]
"""The language of each column, or None for one of notes."""


def header_among(rows: Rows, options: Options) -> tuple[int, Columns] | None:
    """The position of the header, if there is one, and the columns that it names."""
    opening = [(row, _headings(row, options)) for _, row in rows[:HEADER_ROWS]]
    is_list = len(filled_columns(rows)) == 1
    for position, (row, headings) in enumerate(opening):
        if _is_header(row, headings, options, heads_a_list=is_list and position == 0):
            return position, _named_columns(row, headings, options)
    first_pair = next((row for row, _ in opening if sum(map(bool, row)) > 1), ())
    _refuse_half_a_header(first_pair, options)
    return None


def _headings(row: Sequence[str], options: Options) -> list[Heading | None]:
    """Each with its language, where that is known. "German (old)" gives way to "German"."""
    plain = [plain_heading(cell) for cell in row]
    taken = {each.code for each in plain if each and each.code}
    only_target = options.targets[0] if len(options.targets) == 1 else ""
    implied = {"source": options.source, "target": only_target}
    headings: list[Heading | None] = []
    for cell, certain in zip(row, plain, strict=True):
        found = certain or heading(cell)
        if not found or (not certain and found.code in taken):
            headings.append(None)
        elif found.code:
            headings.append(Heading(code=found.code))
        elif implied[found.role] in taken and len(taken) > 1:
            headings.append(None)  # beside named languages, a "Source" is where a term is from
        else:
            headings.append(Heading(code=implied[found.role]))
    return headings


def _is_header(
    row: Sequence[str], headings: Sequence[Heading | None], options: Options, heads_a_list: bool
) -> bool:
    named = [each.code for each in headings if each]
    if len(set(named)) > 1:
        return True
    # One name alone may be a term: "source,Quelle".
    others = [cell for cell, each in zip(row, headings, strict=True) if cell and not each]
    is_ours = len(named) == 1 and named[0] in usual_header(options)
    return is_ours and all(map(is_note, others)) and (heads_a_list or any(others))


def _named_columns(
    row: Sequence[str], headings: Sequence[Heading | None], options: Options
) -> Columns:
    columns = [each.code if each else None for each in headings]
    named = [code for code in columns if code is not None]
    if "" in named:
        cell = row[columns.index("")]
        raise TafError(f"{options.glossary}: name the language of the column {cell!r}.")
    if any(named.count(code) > 1 for code in LANGUAGES):
        raise TafError(f"{options.glossary}: its header names a language twice.")
    if options.source not in named:
        raise TafError(f"{options.glossary}: it has no column for {language(options.source).name}.")
    return columns


def _refuse_half_a_header(row: Sequence[str], options: Options) -> None:
    """By the order of its columns, such a file could give one language's terms to another."""
    codes = {cell: (heading(cell) or Heading()).code for cell in row if cell}
    ours = usual_header(options)
    # Another language's code may well be a word: "it,das".
    languages = [cell for cell, code in codes.items() if code in ours or (code and len(cell) > 3)]
    unknown = [cell for cell, code in codes.items() if not code]
    if languages and unknown:
        raise TafError(
            f"{options.glossary}: {languages[0]!r} names a language, but {unknown[0]!r} does not. "
            f"Begin the file with a row of languages, such as {','.join(usual_header(options))}."
        )


def columns_by_order(rows: Rows, options: Options) -> Columns:
    """With no header, the filled columns are the source and then the targets."""
    filled, codes = filled_columns(rows), usual_header(options)
    if len(filled) > 1 and len(filled) != len(codes) and options.translates:
        raise TafError(
            f"{options.glossary}: it has {len(filled)} columns, and no header that says which is "
            f"which. Add a first row such as {','.join(codes)}."
        )
    by_index = dict(zip(sorted(filled), codes, strict=False))
    return [by_index.get(index) for index in range(max(filled, default=0) + 1)]


def filled_columns(rows: Rows) -> set[int]:
    return {index for _, row in rows for index, cell in enumerate(row) if cell}


def usual_header(options: Options) -> list[str]:
    return list(dict.fromkeys((options.source, *options.targets)))
