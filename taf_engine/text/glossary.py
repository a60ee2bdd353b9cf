"""Terms that must come out as given.

A translator would inflect a term, or translate it anew, and may not know its letters. So it sees a
made-up name in the term's place, which it copies, and the given translation then replaces the name.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from taf_engine.text.words import UNSPACED_LETTERS

NAMES = (
    "Zorbax",
    "Kelvor",
    "Mirtan",
    "Pavlex",
    "Tanrik",
    "Vexlor",
    "Dornik",
    "Lumbex",
    "Farnox",
    "Gilvar",
)
"""One for each different term in a sentence.

The first four letters identify it, whatever ending it is given.
"""

type Key = tuple[str, ...]
_SPACED = rf"[^\W{UNSPACED_LETTERS}]"
_PART = re.compile(rf"{_SPACED}+[+#]*|\w")


class Terms:
    """The glossary of one pair of languages."""

    def __init__(self, translations: Mapping[str, str]) -> None:
        self._by_key: dict[Key, dict[str, str]] = {}
        for term, translation in translations.items():
            self._by_key.setdefault(_key(term), {})[term] = translation
        self._openings = {key[:length] for key in self._by_key for length in range(1, len(key))}

    def find(self, text: str) -> Iterator[tuple[int, int, str | None]]:
        """The start, end and translation of each term, the longest first.

        The translation is None for a term that may be unfinished.
        """
        parts = list(_PART.finditer(text))
        index = 0
        while index < len(parts):
            start = parts[index].start()
            found = None
            for last in range(index, len(parts)):
                written = text[start : parts[last].end()]
                translation = self._translation(written)
                if translation:
                    found = (last, translation)
                if _key(written) not in self._openings:
                    break
                if parts[last].end() == len(text):
                    yield start, len(text), None
            if found:
                index, translation = found
                yield start, parts[index].end(), translation
            index += 1

    def _translation(self, written: str) -> str | None:
        terms = self._by_key.get(_key(written), {})
        fitting = (translation for term, translation in terms.items() if _fits(written, term))
        return terms.get(written) or next(fitting, None)


@dataclass(frozen=True)
class Glossary:
    rows: Sequence[Mapping[str, str]] = ()
    """Each entry's spelling in each language."""
    _pairs: dict[tuple[str, str], Terms] = field(default_factory=dict, compare=False, repr=False)

    def spellings(self, language: str) -> list[str]:
        return [row[language] for row in self.rows if language in row]

    def terms(self, source: str, target: str) -> Terms:
        if (source, target) not in self._pairs:
            rows = (row for row in self.rows if source in row and target in row)
            self._pairs[source, target] = Terms({row[source]: row[target] for row in rows})
        return self._pairs[source, target]


class Masks:
    """The names that stand for terms in one sentence."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._names: dict[str, str] = {}

    def is_in_a_term(self, heard: str) -> bool:
        """Whether the last words open a term, so that translating them now could spoil it."""
        return any(translation is None for _, _, translation in self._terms.find(heard))

    def hide(self, heard: str) -> str:
        masked = ""
        position = 0
        for start, end, translation in self._terms.find(heard):
            if not translation:
                continue
            name = self._names.get(translation) or self._free_name(heard)
            if name:
                # A new dictionary, so that a copy of these masks keeps its own.
                self._names = {**self._names, translation: name}
                masked += heard[position:start] + name
                position = end
        return masked + heard[position:]

    def reveal(self, text: str) -> str:
        terms = {name[:4].lower(): translation for translation, name in self._names.items()}

        def term(match: re.Match[str]) -> str:
            # A translator may have joined the name to other words.
            before, stem, rest = match.groups()
            after = rest[2:] if len(rest) > 4 else ""
            return "-".join(filter(None, (before, terms[stem.lower()], after)))

        pattern = rf"({_SPACED}*?)({'|'.join(terms)})({_SPACED}*)"
        return re.sub(pattern, term, text, flags=re.IGNORECASE) if terms else text

    def _free_name(self, heard: str) -> str:
        """A name that stands for no other term and that nobody said, if one is left."""
        for name in NAMES:
            if name not in self._names.values() and name[:4].lower() not in heard.lower():
                return name
        return ""


def _fits(written: str, term: str) -> bool:
    """Case and hyphens do not matter, but "US" is not "us", and a comma ends a term without one."""
    is_acronym = term.isupper() and len(term) <= 3
    if is_acronym and not written.isupper():
        return False
    return _marks(written) <= _marks(term)


def _key(text: str) -> Key:
    return tuple(_PART.findall(text.casefold()))


def _marks(text: str) -> set[str]:
    return set(text) & set(",;:.!?，、；：。！？")
