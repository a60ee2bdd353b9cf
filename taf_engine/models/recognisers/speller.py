"""Spelling a talk's names and terms as they were given.

They are never shown to the recogniser beforehand, since it would then write them unsaid. Words
that look like a term are replaced only if the recogniser, asked again about the same sound, finds
the term nearly as likely as its own guess.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from anyascii import anyascii
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from taf_engine.protocols import SpokenWord
from taf_engine.text.words import joined, words_of

type Loss = Callable[[int, int, str], float]
"""The log-probability that a pass loses if a text stands for its words from `start` to `end`."""

MOST_TRIALS = 3
"""Terms that are put to the recogniser in one pass."""
LONGEST_TERM = 6
"""In words."""
LETTER_MARGIN = 1.75
"""The most that a term may lose for each letter, since a short one is near many words."""
FORM_MARGIN = 1.5
"""What a name may lose against another form of itself, such as its plural."""
_ENDING = re.compile(r"(['’]s)?\W*$")
_CHANGE_OF_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


class _Kind(Enum):
    """The less a recogniser can know of a term, the further its guess may be from it."""

    COINED = (12.0, 50, 2)  # "SimulST"
    NAME = (7.0, 65, 1)
    WORD = (4.0, 70, 0)

    def __init__(self, margin: float, likeness: int, extra_words: int) -> None:
        self.margin = margin
        """The most that it may lose."""
        self.likeness = likeness
        """The least that its letters must have, in percent."""
        self.extra_words = extra_words
        """How many more words than it has it may be heard as."""


@dataclass(frozen=True)
class _Match:
    start: int
    end: int
    heard: str
    ending: str
    """The possessive and the punctuation after what was heard."""
    term: str
    likeness: float

    @property
    def is_exact(self) -> bool:
        return self.heard.casefold() == self.term.casefold()


class Speller:
    def __init__(self, terms: Sequence[str] = ()) -> None:
        self._letters: dict[_Kind, dict[str, str]] = {kind: {} for kind in _Kind}
        self._most_words = 0
        for term in terms:
            size = len(words_of(term))
            if size <= LONGEST_TERM and _letters(term):
                self._letters[_kind(term)][term] = _letters(term)
                self._most_words = max(self._most_words, size + _kind(term).extra_words)

    def respell(self, words: Sequence[SpokenWord], loss: Loss, first: int = 0) -> list[SpokenWord]:
        """Words before `first` stay as they are."""
        chosen: dict[_Match, str] = {}
        trials = 0
        for match in sorted(self._matches(words, first), key=lambda match: -match.likeness):
            if any(match.start < other.end and other.start < match.end for other in chosen):
                continue
            if match.is_exact:
                # A title's capitals, or those of "US", say nothing of the same word elsewhere.
                chosen[match] = match.term if _kind(match.term) is _Kind.COINED else match.heard
            elif trials < MOST_TRIALS and _is_doubtful(words[match.start : match.end], match):
                trials += 1
                spelling = _spelling(match, loss)
                if spelling:
                    chosen[match] = spelling
        result = list(words)
        for match in sorted(chosen, key=lambda match: -match.start):
            span = slice(match.start, match.end)
            result[span] = _in_place_of(words[span], chosen[match] + match.ending)
        return result

    def _matches(self, words: Sequence[SpokenWord], first: int) -> Iterator[_Match]:
        for start in range(first, len(words)):
            for end in range(start + 1, min(start + self._most_words, len(words)) + 1):
                text = joined(word.text for word in words[start:end])
                heard = _ENDING.sub("", text)
                for term, likeness in self._terms_like(heard, end - start):
                    yield _Match(start, end, heard, text[len(heard) :], term, likeness)
                if not text[-1].isalnum():  # no term runs over a comma
                    break

    def _terms_like(self, heard: str, size: int) -> Iterator[tuple[str, float]]:
        """The nearest of each kind."""
        letters = _letters(heard)
        for kind, terms in self._letters.items():
            found = process.extractOne(
                letters, terms, scorer=fuzz.ratio, score_cutoff=kind.likeness
            )
            if found:
                _, likeness, term = found
                if size <= len(words_of(term)) + kind.extra_words:
                    yield term, likeness


def _is_doubtful(words: Sequence[SpokenWord], match: _Match) -> bool:
    """Whether the recogniser left enough probability for the term to be worth a trial."""
    left = 1 - math.prod(word.probability for word in words)
    return left > math.exp(-_margin(match))


def _margin(match: _Match) -> float:
    kind = _kind(match.term)
    heard, term = _letters(match.heard), _letters(match.term)
    stem = Prefix.similarity(heard, term)
    is_another_form = heard != term and stem >= max(min(len(heard), len(term)) - 2, 4)
    if is_another_form and kind is not _Kind.COINED:
        # Notes that say "models" are no reason to doubt "model".
        return FORM_MARGIN if kind is _Kind.NAME else 0
    return min(kind.margin, LETTER_MARGIN * len(term))


def _spelling(match: _Match, loss: Loss) -> str:
    """The term as it is to be written, or nothing if it does not sound like what was heard."""
    term, kind = match.term, _kind(match.term)
    apart = _CHANGE_OF_CASE.sub(" ", term)
    ways = {
        _Kind.COINED: [apart, apart[0].lower() + apart[1:], term.capitalize()],
        _Kind.NAME: [term, term.lower()],
        _Kind.WORD: [term[0].upper() + term[1:] if match.heard[0].isupper() else term],
    }[kind]
    losses = {way: loss(match.start, match.end, way + match.ending) for way in dict.fromkeys(ways)}
    best = min(losses, key=losses.__getitem__)
    if losses[best] > _margin(match):
        return ""
    # It may have had its capital only from a title, or from opening a sentence.
    is_plain_word = kind is _Kind.WORD or (term.istitle() and match.heard.islower())
    return best if is_plain_word else term


def _in_place_of(old: Sequence[SpokenWord], text: str) -> list[SpokenWord]:
    texts = words_of(text)
    if len(texts) == len(old):
        return [replace(word, text=text) for word, text in zip(old, texts, strict=True)]
    return [replace(old[-1], text=text, start_s=old[0].start_s) for text in texts]


def _kind(term: str) -> _Kind:
    if _CHANGE_OF_CASE.search(term):
        return _Kind.COINED
    return _Kind.WORD if term.islower() else _Kind.NAME


def _letters(text: str) -> str:
    """In Latin letters, which for Chinese and Japanese give the sound. A last "h" has none."""
    letters = "".join(filter(str.isalnum, anyascii(text).lower()))
    return re.sub(r"(?<=[aeiou])h$", "", letters)
