"""Terms that must come out as given, and finding them in a text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from taf_engine.text.words import SPACED_LETTER

type Key = tuple[str, ...]
_PART = re.compile(rf"{SPACED_LETTER}+[+#]*|\w")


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
