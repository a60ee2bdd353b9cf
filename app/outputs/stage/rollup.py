"""Roll-up lines: a word stays where it was put, and stays long enough to be read."""

import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from PySide6.QtCore import QTextBoundaryFinder

READING_S = 2.2
"""A line leaves only when its newest word has been shown this long."""
LATE_S, HURRIED_S = 6.0, 0.4
"""Once words have waited this long for room, lines get only this long."""
MOST_HANGING = 3
"""Characters that may hang over the end of a full line."""


@dataclass
class Piece:
    sentence: int
    text: str
    at: float
    """When it came, and then when it was shown."""
    hidden: bool = False


@dataclass
class Line:
    pieces: list[Piece] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class RollUp:
    def __init__(self, lines: int, fits: Callable[[str], bool]) -> None:
        self.lines: deque[Line] = deque(maxlen=lines)
        self._fits = fits
        self._waiting: deque[Piece] = deque()
        self._sentence: int | None = None
        self._last = " "

    @property
    def newest_at(self) -> float:
        return self.lines[-1].pieces[-1].at if self.lines else 0.0

    @property
    def behind(self) -> bool:
        return bool(self._waiting)

    def add(self, sentence: int, text: str, now: float) -> None:
        if not text:
            return
        if sentence != self._sentence:
            spaced = is_wide(self._last) and _is_closing(self._last)  # as a wide full stop is
            text = text.lstrip() if spaced else " " + text.lstrip()
        self._sentence = sentence
        self._last = text[-1]
        self._waiting += (Piece(sentence, word, now) for word in self.words(text))

    def words(self, text: str) -> Iterator[str]:
        """`text` cut wherever a line may break, with each space before its word.

        A word that is too long for a line is cut anywhere.
        """
        gap = ""
        for part in _cut(text, QTextBoundaryFinder.BoundaryType.Line):
            word = ""
            for letter in _cut(part.rstrip(" "), QTextBoundaryFinder.BoundaryType.Grapheme):
                if word and not self._fits(word + letter):
                    yield gap + word
                    gap = word = ""
                word += letter
            if word:
                yield gap + word
            gap = " " if part.endswith(" ") else ""

    def advance(self, now: float) -> bool:
        """Show the words that there is room for, and say whether there were any."""
        count = len(self._waiting)
        while self._waiting:
            piece = self._waiting[0]
            if not self.lines and all(map(_is_closing, piece.text)):
                self._waiting.popleft()  # what it closes has faded
                continue
            if not self.lines or not self._joins(self.lines[-1].text, piece.text):
                if not self._may_roll(piece, now):
                    break
                self.lines.append(Line())
                piece.text = piece.text.lstrip(" ")
            piece.at = now
            self.lines[-1].pieces.append(self._waiting.popleft())
        return len(self._waiting) < count

    def withdraw(self, sentence: int) -> None:
        """Its words leave a gap, so that no others move."""
        self._waiting = deque(piece for piece in self._waiting if piece.sentence != sentence)
        for line in self.lines:
            for piece in line.pieces:
                piece.hidden |= piece.sentence == sentence
        if all(piece.hidden for line in self.lines for piece in line.pieces):
            self.lines.clear()

    def clear(self) -> None:
        self.lines.clear()
        self._waiting.clear()

    def _may_roll(self, waiting: Piece, now: float) -> bool:
        """Whether there is room for a new line, or the oldest has been shown long enough."""
        if len(self.lines) != self.lines.maxlen:
            return True
        reading_s = HURRIED_S if now - waiting.at > LATE_S else READING_S
        return now - self.lines[0].pieces[-1].at >= reading_s

    def _joins(self, line: str, word: str) -> bool:
        # A late full stop, bracket or small kana may not start a line, so it hangs over the end
        # of a full one.
        hangs = not any(map(_may_start_a_line, word))
        return self._fits(line + word) or (hangs and self._fits((line + word)[:-MOST_HANGING]))


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def columns(text: str) -> int:
    """The length of a text, in which a Chinese or Japanese character counts twice."""
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(2 if is_wide(character) else 1 for character in spacing)


def _is_closing(character: str) -> bool:
    return unicodedata.category(character).startswith("P") and not _may_start_a_line(character)


def _may_start_a_line(character: str) -> bool:
    """By Unicode's rules. A line may break after an ideograph, unless what follows forbids it."""
    if character == " ":
        return True
    return next(_cut("字" + character, QTextBoundaryFinder.BoundaryType.Line)) == "字"


def _cut(text: str, kind: QTextBoundaryFinder.BoundaryType) -> Iterator[str]:
    finder = QTextBoundaryFinder(kind, text)
    units = text.encode("utf-16-le")  # Qt counts in UTF-16
    start = 0
    while (end := finder.toNextBoundary()) > 0:
        yield units[2 * start : 2 * end].decode("utf-16-le")
        start = end
