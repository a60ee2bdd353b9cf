"""The two windows that show captions to a room."""

import sys
from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QGuiApplication,
    QHideEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QRegion,
    QResizeEvent,
    QScreen,
    QShowEvent,
)

from app.look import Look
from app.outputs.stage.view import CaptionView


def overlay_is_possible() -> bool:
    """Wayland lets no window keep itself on top, or choose its place."""
    return not QGuiApplication.platformName().startswith("wayland")


def chosen_screen(look: Look) -> QScreen:
    """The primary screen stands in while the chosen one is unplugged."""
    named = (screen for screen in QGuiApplication.screens() if screen.name() == look.screen)
    return next(named, QGuiApplication.primaryScreen())


class Overlay(CaptionView):
    """It spans its screen, but only the rows of text are there to be seen or clicked."""

    moved = Signal(object)
    """The look, after the operator has dragged the captions."""

    def __init__(self, look: Look) -> None:
        super().__init__(look)
        self._locked = True
        self._grip: QPoint | None = None
        self._place = QRect()
        self.setWindowTitle("TAF Captions overlay")
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.set_locked(True)
        # Slides that go full screen climb over every earlier window. Screens come, go and change.
        self._watch = QTimer(self, interval=250)
        self._watch.timeout.connect(self._stay_on_top)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._watch.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()

    def set_locked(self, locked: bool) -> None:
        """Locked, clicks pass through. Unlocked, it shows its frame and can be dragged."""
        self._locked = locked
        visible = self.isVisible()
        kinds = Qt.WindowType
        flags = (
            kinds.Tool
            | kinds.FramelessWindowHint
            | kinds.WindowStaysOnTopHint
            | kinds.WindowDoesNotAcceptFocus
        )
        # An X11 window manager keeps a full-screen window above all that it manages.
        flags |= kinds.X11BypassWindowManagerHint | kinds.NoDropShadowWindowHint
        if locked:
            flags |= kinds.WindowTransparentForInput
        self.setWindowFlags(flags)
        self.arrange()
        self.setVisible(visible)

    def arrange(self) -> None:
        screen = chosen_screen(self.look)
        self._place = screen.geometry()
        self.setScreen(screen)
        self.setGeometry(self._place)
        self.block = self.fit_block(self._place.size(), self._place.height())
        self.lay_out()

    def lay_out(self) -> None:
        super().lay_out()
        # With no compositor nothing is translucent, so the window takes the shape of its rows.
        shape = QRegion(-1, -1, 1, 1) if self._locked else QRegion(self.block.toAlignedRect())
        for row in self.rows:
            shape += row.backing.toAlignedRect()
        self.setMask(shape)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._locked:
            with QPainter(self) as painter:
                painter.fillRect(self.block, QColor(20, 60, 48, 150))
                painter.setPen(QPen(QColor("#4fd6a5"), 2, Qt.PenStyle.DashLine))
                painter.drawRect(self.block.adjusted(1, 1, -1, -1))
                if not self.rows:
                    painter.drawText(
                        self.block, Qt.AlignmentFlag.AlignCenter, "Drag to move, then lock"
                    )
        super().paintEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = (event.position() - self.block.topLeft()).toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            corner = event.position().toPoint() - self._grip
            x = _percent(corner.x(), self.width() - self.block.width())
            y = _percent(corner.y(), self.height() - self.block.height())
            self.moved.emit(replace(self.look, x=x, y=y))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def _stay_on_top(self) -> None:
        if chosen_screen(self.look).geometry() != self._place:
            self.arrange()
        if sys.platform != "darwin":  # where raising a window would take the keyboard
            self.raise_()


class CaptionWindow(CaptionView):
    """An ordinary window, for a second monitor, a chroma key or Wayland.

    A double click fills the screen.
    """

    closed = Signal()

    def __init__(self, look: Look) -> None:
        super().__init__(look)
        self.setWindowTitle("Captions")
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.resize(960, 540)
        self.arrange()

    def arrange(self) -> None:
        # The text keeps its size in a window that is made into a low strip.
        self.block = self.fit_block(self.size(), max(self.height(), self.width() * 9 / 16))
        self.lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(self.look.background).rgb())
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()


def _percent(offset: float, room: float) -> int:
    percent = round(100 * offset / max(room, 1))
    return min(max(percent, 0), 100)
