"""Painting roll-up captions."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QShowEvent,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QWidget

from app.look import Look
from app.outputs.stage.fonts import families
from app.outputs.stage.rollup import RollUp, columns
from taf_engine.events import (
    Announcement,
    Blank,
    Committed,
    Event,
    Heard,
    Pending,
    Ready,
    Withdrawn,
)
from taf_engine.text.languages import LANGUAGES

FADE_S = 0.6
COLUMN_EMS, ROW_EMS, MARGIN_EMS = 0.55, 1.36, 0.6
NOTICE_LINES = 7
"""Enough for the longest notice in Chinese or Japanese."""
_CLEAR = QColor(0, 0, 0, 0)

type Runs = list[tuple[str, QColor]]
"""The stretches of a line, each in one colour."""


@dataclass(frozen=True)
class Row:
    """A line that is ready to paint."""

    layout: QTextLayout
    origin: QPointF
    backing: QRectF


class CaptionView(QWidget):
    """A block of rows: any notice, then any source, then the captions.

    Text is drawn, so markup stays text.
    """

    def __init__(self, look: Look, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self.look = look
        self.rows: list[Row] = []
        self.block = QRectF()
        self._clock = clock
        self._font = QFont()
        self._font.setWeight(QFont.Weight.Medium)
        self._targets: tuple[str, ...] = ()
        self._spoken = self._notice = self._pending = ""
        self._blank = False
        self._opacity = 1.0
        self._begin_lines()
        self._timer = QTimer(self, interval=40)
        self._timer.timeout.connect(self.tick)

    @property
    def language(self) -> str:
        if self.look.language in self._targets:
            return self.look.language
        return next(iter(self._targets), "")

    def set_look(self, look: Look) -> None:
        before, self.look = self.look, look
        shaping = ("language", "lines", "columns", "font")
        if any(getattr(before, name) != getattr(look, name) for name in shaping):
            self._begin_lines()
        self.arrange()

    def arrange(self) -> None:
        """Work out the font and the block's place. A subclass knows the room that it has."""
        raise NotImplementedError

    def show_event(self, event: Event) -> None:
        if not self._timer.isActive():
            self.tick()  # what has faded meanwhile must not come back with the new words
        match event:
            case Ready(source=source, targets=targets):
                before = self.language
                self._spoken = source
                self._targets = targets
                if before != self.language:
                    self.captions.clear()
            case Committed(sentence, lang, text) if self._shows(lang):
                self._pending = ""
                self.captions.add(sentence, text, self._clock())
            case Heard(sentence, text) if self._shows_source():
                self.source.add(sentence, text, self._clock())
            case Pending(_, lang, words) if self.look.pending and self._shows(lang):
                self._pending = "".join(word.text for word in words)
            case Withdrawn(sentence):
                self._pending = ""
                for track in (self.source, self.captions):
                    track.withdraw(sentence)
            case Announcement(text):
                self._notice = text
            case Blank(on):
                self._blank = on
                self._clear()
            case _:
                return
        self.tick(changed=True)

    def tick(self, changed: bool = False) -> None:
        now = self._clock()
        tracks = (self.source, self.captions)
        for track in tracks:
            changed |= track.advance(now)
        opacity = self._opacity_at(now)
        if opacity <= 0:
            self._clear()
            opacity = 1.0
            changed = True
        if changed or opacity != self._opacity:
            self._opacity = opacity
            self.lay_out()
        # While hidden, only words that wait for room need the clock.
        if not self.isVisible() and not any(track.behind for track in tracks):
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.tick()

    def fit_block(self, room: QSize, height_px: float) -> QRectF:
        """Choose the font, which shrinks if the lines would not fit, and place the block."""
        look = self.look
        width_ems = look.columns * COLUMN_EMS + 2 * MARGIN_EMS
        height_ems = ROW_EMS * self._block_rows
        wanted_px = height_px * look.size / 1000
        fitting_px = min(room.width() / width_ems, room.height() / height_ems)
        em = max(int(min(wanted_px, fitting_px)), 4)
        self._font.setPixelSize(em)
        width = width_ems * em
        height = height_ems * em
        left = (room.width() - width) * look.x / 100
        top = (room.height() - height) * look.y / 100
        return QRectF(left, top, width, height)

    def lay_out(self) -> None:
        look = self.look
        self.rows = []
        if not self._blank:
            self._add_rows(self.captions, look.colour, self.language, self._block_rows)
            if look.source:
                self._add_rows(self.source, look.source_colour, self._spoken, look.lines)
        if self._notice:
            notice = RollUp(NOTICE_LINES, self._fits)
            notice.add(0, self._notice, 0)
            notice.advance(0)
            # It stands on whichever side of the captions has more room.
            end = 0 if look.y >= 50 else self._block_rows + len(notice.lines)
            self._add_rows(notice, look.source_colour, "", end)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        fading = len(self.captions.lines)
        if self.look.source:
            fading += len(self.source.lines)
        with QPainter(self) as painter:
            for index, row in enumerate(self.rows):
                painter.setOpacity(self._opacity if index < fading else 1)
                painter.fillRect(row.backing, QColor(self.look.backing))
                row.layout.draw(painter, row.origin)

    @property
    def _block_rows(self) -> int:
        return 2 * self.look.lines if self.look.source else self.look.lines

    def _shows(self, lang: str) -> bool:
        return lang == self.language and not self._blank

    def _shows_source(self) -> bool:
        return self.look.source and self._spoken != self.language and not self._blank

    def _opacity_at(self, now: float) -> float:
        if not self.source.lines and not self.captions.lines:
            return 1.0
        overdue_s = now - max(self.source.newest_at, self.captions.newest_at) - self.look.fade_s
        return min(1 - overdue_s / FADE_S, 1)

    def _begin_lines(self) -> None:
        self.source = RollUp(self.look.lines, self._fits)
        self.captions = RollUp(self.look.lines, self._fits)

    def _clear(self) -> None:
        self._pending = ""
        self.source.clear()
        self.captions.clear()

    def _fits(self, text: str) -> bool:
        room = self.look.columns * COLUMN_EMS * self._font.pixelSize()
        metrics = QFontMetricsF(self._font_for(self.language))
        return columns(text) <= self.look.columns and metrics.horizontalAdvance(text) <= room

    def _font_for(self, lang: str) -> QFont:
        font = QFont(self._font)
        font.setFamilies([*families(lang, self.look.font), self.font().family()])
        return font

    def _add_rows(self, track: RollUp, colour: str, lang: str, end: int) -> None:
        """Lay out a track's lines, so that its newest stands just above row `end` of the block."""
        ink = QColor(colour)
        right_to_left = lang in LANGUAGES and LANGUAGES[lang].right_to_left
        for index, line in enumerate(track.lines, start=end - len(track.lines)):
            runs = [(piece.text, _CLEAR if piece.hidden else ink) for piece in line.pieces]
            if track is self.captions and line is track.lines[-1] and not track.behind:
                runs += self._pending_runs(line.text, ink)
            font = self._font_for(lang or self.language)
            backwards = right_to_left or _opens_backwards(line.pieces[0].text)
            self.rows.append(self._row(runs, font, index, backwards))

    def _pending_runs(self, text: str, ink: QColor) -> Runs:
        """As many pending words as fit on the line after `text`."""
        faint = QColor(ink)
        faint.setAlphaF(0.5)
        runs = []
        for word in self.captions.words(self._pending):
            text += word
            if self._fits(text):
                runs.append((word, faint))
        return runs

    def _row(self, runs: Runs, font: QFont, index: int, backwards: bool) -> Row:
        layout = QTextLayout("".join(text for text, _ in runs), font)
        layout.setFormats(_formats(runs))
        # A line grows away from a fixed edge. Centring it would move every word.
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        directions = Qt.LayoutDirection
        option.setTextDirection(directions.RightToLeft if backwards else directions.LeftToRight)
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        layout.setTextOption(option)
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        em = self._font.pixelSize()
        width = line.naturalTextWidth()
        top = round(self.block.top() + index * ROW_EMS * em)
        bottom = round(self.block.top() + (index + 1) * ROW_EMS * em)
        if backwards:
            left = self.block.right() - MARGIN_EMS * em - width
        else:
            left = self.block.left() + MARGIN_EMS * em
        backing = QRectF(round(left - 0.35 * em), top, round(width + 0.7 * em), bottom - top)
        return Row(layout, QPointF(left, top + 1.02 * em - line.ascent()), backing)


def _formats(runs: Runs) -> list[QTextLayout.FormatRange]:
    formats = []
    start = 0
    for text, colour in runs:
        part = QTextLayout.FormatRange()
        part.start = start
        part.length = len(text.encode("utf-16-le")) // 2  # Qt counts in UTF-16
        part.format.setForeground(colour)
        formats.append(part)
        start += part.length
    return formats


def _opens_backwards(text: str) -> bool:
    return any("\u0590" <= character <= "\u08ff" for character in text[:2])
