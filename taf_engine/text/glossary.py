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
"""One for each different term in a sentence. The first four letters identify it, whatever ending it is given."""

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
        """The start, end and translation of each term, the longest first. None for one that may be unfinished."""
        parts = list(_PART.finditer(text))
        index = 0
        while index < len(parts):
            start, found = parts[index].start(), None
            for last in range(index, len(parts)):
                written = text[start : parts[last].end()]
                if translation := self._translation(written):
                    found = (last, translation)
                if _key(written) not in self._openings:
                    break
                if parts[last].end() == len(text):
                    yield start, len(text), None
            if found:
                index = found[0]
                yield start, parts[index].end(), found[1]
            index += 1

    def _translation(self, written: str) -> str | None:
        """Case and hyphens do not matter, but "US" is not "us", and a comma ends a term that has none."""
        terms = self._by_key.get(_key(written), {})
        fitting = (
            translation
            for term, translation in terms.items()
            if (written.isupper() or not term.isupper() or len(term) > 3)
            and _marks(written) <= _marks(term)
        )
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
        masked, position = "", 0
        for start, end, translation in self._terms.find(heard):
            free = (
                name
                for name in NAMES
                if name not in self._names.values() and name[:4].lower() not in heard.lower()
            )
            if translation and (name := self._names.get(translation) or next(free, "")):
                self._names = {
                    **self._names,
                    translation: name,
                }  # a copy of these masks keeps its own
                masked, position = masked + heard[position:start] + name, end
        return masked + heard[position:]

    def reveal(self, text: str) -> str:
        terms = {name[:4].lower(): translation for translation, name in self._names.items()}

        def term(match: re.Match[str]) -> str:
            # A translator may have joined the name to other words.
            before, after = match[1], match[3][2:] if len(match[3]) > 4 else ""
            return "-".join(filter(None, (before, terms[match[2].lower()], after)))

        pattern = rf"({_SPACED}*?)({'|'.join(terms)})({_SPACED}*)"
        return re.sub(pattern, term, text, flags=re.IGNORECASE) if terms else text


def _key(text: str) -> Key:
    return tuple(_PART.findall(text.casefold()))


def _marks(text: str) -> set[str]:
    return set(text) & set(",;:.!?，、；：。！？")
