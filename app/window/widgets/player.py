"""The player's controls."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QSlider, QStyle, QToolButton, QWidget

from taf_engine.transcripts.timing import clock

SPEEDS = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 4.0, 8.0)
TICKS_PER_S = 10


class PlayerBar(QWidget):
    stepped = Signal(int)
    sought = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.back = self._action("‹ Word", "One word back", "Ctrl+,")
        self.play = self._action("Pause", "Play or pause", "Ctrl+K")
        self.forward = self._action("Word ›", "One word on", "Ctrl+.")
        self.back.triggered.connect(lambda: self.stepped.emit(-1))
        self.forward.triggered.connect(lambda: self.stepped.emit(1))
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Place in the talk")
        self.slider.setSingleStep(5 * TICKS_PER_S)
        self.slider.setPageStep(60 * TICKS_PER_S)
        self.slider.setTracking(False)
        self.slider.setMinimumHeight(28)
        self.slider.valueChanged.connect(lambda ticks: self.sought.emit(ticks / TICKS_PER_S))
        self.time = QLabel()
        self.speed = QComboBox()
        self.speed.setAccessibleName("Speed")
        self.speed.setToolTip("Speed")
        for speed in SPEEDS:
            self.speed.addItem(f"{speed:g}×", speed)
        self.speed.setCurrentIndex(SPEEDS.index(1))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        for action in (self.back, self.play, self.forward):
            button = QToolButton()
            button.setDefaultAction(action)
            button.setMinimumWidth(68)
            layout.addWidget(button)
        for widget in (self.slider, self.time, self.speed):
            layout.addWidget(widget)
        self.hide()

    def show_place(
        self, now_s: float, end_s: float, playing: bool, computed_s: float | None
    ) -> None:
        """`computed_s` is how far the models have come, while they work towards a new place."""
        self.play.setText("Pause" if playing else "Play")
        if self.slider.isSliderDown():
            now_s = self.slider.sliderPosition() / TICKS_PER_S
        else:
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(int(max(end_s, now_s) * TICKS_PER_S) + 1)
                self.slider.setValue(round(now_s * TICKS_PER_S))
        working = "" if computed_s is None else f"Translating {clock(computed_s, 0, 1)} → "
        self.time.setText(f"{working}{clock(now_s, 0, 1)} / {clock(max(end_s, now_s), 0, 1)}")

    def _action(self, text: str, meaning: str, keys: str) -> QAction:
        action = QAction(text, self)
        action.setShortcut(QKeySequence(keys))
        native = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{meaning} ({native})")
        return action


class _Slider(QSlider):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click goes straight to its place."""
        place = round(event.position().x())
        ticks = QStyle.sliderValueFromPosition(0, self.maximum(), place, self.width())
        self.setSliderPosition(ticks)
        super().mousePressEvent(event)
