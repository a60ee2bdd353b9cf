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


@dataclass(frozen=True)
class Row:
    """A line that is ready to paint."""

    layout: QTextLayout
    origin: QPointF
    backing: QRectF


class CaptionView(QWidget):
    """A block of rows: any notice, then any source, then the captions. Text is drawn, so markup stays text."""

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
        return (
            self.look.language
            if self.look.language in self._targets
            else next(iter(self._targets), "")
        )

    def set_look(self, look: Look) -> None:
        before, self.look = self.look, look
        if any(
            getattr(before, name) != getattr(look, name)
            for name in ("language", "lines", "columns", "font")
        ):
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
                before, self._spoken, self._targets = self.language, source, targets
                if before != self.language:
                    self.captions.clear()
            case Committed(sentence, lang, text) if lang == self.language and not self._blank:
                self._pending = ""
                self.captions.add(sentence, text, self._clock())
            case Heard(sentence, text) if (
                self.look.source and self._spoken != self.language and not self._blank
            ):
                self.source.add(sentence, text, self._clock())
            case Pending(_, lang, words) if (
                lang == self.language and self.look.pending and not self._blank
            ):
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
        now, tracks = self._clock(), (self.source, self.captions)
        changed |= any([track.advance(now) for track in tracks])  # noqa: C419 (each must advance)
        overdue_s = now - max(track.newest_at for track in tracks) - self.look.fade_s
        opacity = min(1 - overdue_s / FADE_S, 1) if any(track.lines for track in tracks) else 1.0
        if opacity <= 0:
            self._clear()
            opacity, changed = 1.0, True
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
        """Choose the font, which shrinks if the lines would not fit. Returns the block's place in `room`."""
        look = self.look
        wide, high = (
            look.columns * COLUMN_EMS + 2 * MARGIN_EMS,
            ROW_EMS * look.lines * (1 + look.source),
        )
        em = max(
            int(min(height_px * look.size / 1000, room.width() / wide, room.height() / high)), 4
        )
        self._font.setPixelSize(em)
        width, height = wide * em, high * em
        return QRectF(
            (room.width() - width) * look.x / 100,
            (room.height() - height) * look.y / 100,
            width,
            height,
        )

    def lay_out(self) -> None:
        look, self.rows = self.look, []
        if not self._blank:
            self._add_rows(
                self.captions, look.colour, self.language, look.lines * (1 + look.source)
            )
            if look.source:
                self._add_rows(self.source, look.source_colour, self._spoken, look.lines)
        if self._notice:
            notice = RollUp(NOTICE_LINES, self._fits)
            notice.add(0, self._notice, 0)
            notice.advance(0)
            # It stands on whichever side of the captions has more room.
            end = 0 if look.y >= 50 else look.lines * (1 + look.source) + len(notice.lines)
            self._add_rows(notice, look.source_colour, "", end)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        fading = len(self.source.lines) * self.look.source + len(self.captions.lines)
        with QPainter(self) as painter:
            for index, row in enumerate(self.rows):
                painter.setOpacity(self._opacity if index < fading else 1)
                painter.fillRect(row.backing, QColor(self.look.backing))
                row.layout.draw(painter, row.origin)

    def _begin_lines(self) -> None:
        self.source, self.captions = (
            RollUp(self.look.lines, self._fits),
            RollUp(self.look.lines, self._fits),
        )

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
        for index, line in enumerate(track.lines, start=end - len(track.lines)):
            runs = [
                (piece.text, _CLEAR if piece.hidden else QColor(colour)) for piece in line.pieces
            ]
            if track is self.captions and line is track.lines[-1] and not track.behind:
                faint, text = QColor(colour), line.text
                faint.setAlphaF(0.5)
                words = track.words(self._pending)
                runs += [(word, faint) for word in words if self._fits(text := text + word)]
            backwards = LANGUAGES[lang].right_to_left if lang in LANGUAGES else False
            font = self._font_for(lang or self.language)
            self.rows.append(
                self._row(runs, font, index, backwards or _opens_backwards(line.pieces[0].text))
            )

    def _row(self, runs: list[tuple[str, QColor]], font: QFont, index: int, backwards: bool) -> Row:
        layout = QTextLayout("".join(text for text, _ in runs), font)
        formats: list[QTextLayout.FormatRange] = []
        for text, colour in runs:
            part = QTextLayout.FormatRange()
            part.start, part.length = (
                sum(each.length for each in formats),
                len(text.encode("utf-16-le")) // 2,
            )
            part.format.setForeground(colour)
            formats.append(part)
        layout.setFormats(formats)
        # A line grows away from a fixed edge. Centring it would move every word.
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setTextDirection(
            Qt.LayoutDirection.RightToLeft if backwards else Qt.LayoutDirection.LeftToRight
        )
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        layout.setTextOption(option)
        layout.beginLayout()
        line = layout.createLine()
        layout.endLayout()
        em, width = self._font.pixelSize(), line.naturalTextWidth()
        top, bottom = (round(self.block.top() + row * ROW_EMS * em) for row in (index, index + 1))
        left = (
            self.block.right() - MARGIN_EMS * em - width
            if backwards
            else self.block.left() + MARGIN_EMS * em
        )
        backing = QRectF(round(left - 0.35 * em), top, round(width + 0.7 * em), bottom - top)
        return Row(layout, QPointF(left, top + 1.02 * em - line.ascent()), backing)


def _opens_backwards(text: str) -> bool:
    return any("\u0590" <= character <= "\u08ff" for character in text[:2])
