"""What a cell in a table's header says of its column: a role, a language, or both."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from babel import Locale

from taf_engine.text.languages import LANGUAGES

HEADER_ROWS = 10
"""A header is looked for in this many rows. A title may stand above it."""
_ROLE_WORDS = {
    "source": "source src original input term terms begriff terme término quelle ausgangstext",
    "target": "target tgt translation reference ref output übersetzung traduction traducción ziel",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_FILLERS = {"text", "sentence", "segment", "in"}
_NOTE_WORDS = (
    "note notes comment comments context definition description example "
    "anmerkung kommentar notiz notizen remarque commentaire nota notas"
)
_TAG = re.compile(r"([a-z]{2,3})(?:[-_](?:hans|hant|latn|cyrl|arab))?(?:[-_](?:[a-z]{2}|\d{3}))?")
_QUALIFIED = re.compile(r"(.+?)\s*(?:[(\[/,:]| [-–] )(.*)")


class Heading(NamedTuple):
    role: str = ""
    """Either "source" or "target", if it says so."""
    code: str = ""
    """Its language, which need not be one that we know."""


def heading(cell: str) -> Heading | None:
    """From "de", "DE-AT", "Französisch", "German (Germany)", "Term (German)" or "translation"."""
    qualified = _QUALIFIED.fullmatch(_folded(cell))
    if qualified and not is_note(cell):
        return plain_heading(cell) or plain_heading(qualified[1])
    return plain_heading(cell)


def plain_heading(cell: str) -> Heading | None:
    """As `heading`, for a cell that says nothing else."""
    name = _folded(cell)
    if tag := _TAG.fullmatch(name):
        name = tag[1]
    words = _words(name)
    roles = {_ROLES[word] for word in words if word in _ROLES}
    role = "target" if "target" in roles else "source" if roles else ""
    rest = " ".join(word for word in words if word not in _ROLES and word not in _FILLERS)
    if not rest:
        return Heading(role) if role else None
    code = _codes().get(rest)
    return Heading(role, code) if code else None


def is_note(cell: str) -> bool:
    return not set(_words(_folded(cell))).isdisjoint(_NOTE_WORDS.split())


def _folded(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().strip("# ")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)


@cache
def _codes() -> dict[str, str]:
    """Our languages' codes, and what each of our languages calls the world's main ones."""
    codes = {}
    for speaker in LANGUAGES:
        for tag, name in Locale(speaker).languages.items():
            code, _, _ = tag.partition("_")
            if len(code) == 2:
                codes[" ".join(_words(_folded(name)))] = code
    for each in LANGUAGES.values():
        codes |= dict.fromkeys((each.code, each.long_code, *each.other_codes), each.code)
    return codes
