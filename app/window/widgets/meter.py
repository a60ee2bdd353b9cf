"""The level meter."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.window.widgets import theme

BARS = 12
RANGE_DB = 60


class LevelMeter(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lit = 0
        self.setFixedSize(BARS * 7, 20)
        self.setAccessibleName("Input level")
        self.setToolTip("Input level")

    def show_level(self, peak: float) -> None:
        """Rises at once and falls a bar at a time, so that the eye can follow it."""
        decibels = 20 * math.log10(max(peak, 1e-9))
        reached = min(math.ceil(BARS * (1 + decibels / RANGE_DB)), BARS)
        lit = max(reached, self.lit - 1, 0)
        if lit != self.lit:
            self.lit = lit
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for bar in range(BARS):
                colour = theme.PENDING if bar == BARS - 1 else theme.AGREED
                painter.setBrush(colour if bar < self.lit else QColor("#262d3a"))
                painter.drawRoundedRect(QRectF(bar * 7, 0, 4, self.height()), 2, 2)
