"""The operator's controls.

Each is an action, so that a button, a shortcut and the tray all reach it.
"""

from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QMenu,
    QPushButton,
    QSlider,
    QToolButton,
    QWidget,
)

from taf_engine.options import Options


class Pace(NamedTuple):
    """The options that trade lag for safety. Each policy heeds one."""

    threshold: float
    held_tokens: int
    wait: int
    segment: int


PACES = (
    Pace(0.6, 1, 1, 1),
    Pace(0.75, 1, 2, 1),
    Pace(0.85, 2, 3, 1),
    Pace(0.93, 3, 4, 2),
    Pace(0.99, 4, 6, 3),
)
"""From faster to safer."""
NOTICE_CHARACTERS = 120


class Console(QWidget):
    announced = Signal(str)
    changed = Signal(object)
    """The options that the operator has just set, by name."""

    def __init__(self) -> None:
        super().__init__()
        self.run = self._action("Start or stop", "S")
        self.pause = self._action("Pause", "P", checkable=True)
        self.blank = self._action("Blank", "B", checkable=True)
        self.withdraw = self._action("Withdraw", "W")
        self.overlay = self._action("Overlay", "O", checkable=True)
        self.unlock = self._action("Move the overlay", "M", checkable=True)
        self.caption_window = self._action("Caption window", "C", checkable=True)
        self.look = self._action("Look…", "L")
        self.audience = self._action("Audience…", "A")
        self.glossary = self._action("Glossary…", "G")
        self.notes = self._action("Notes for this talk…", "N")
        self.no_notes = QAction("Forget the notes", self)
        self.models = self._action("Models…", "D")
        self.notice = QLineEdit(
            placeholderText="Notice to the audience", maxLength=NOTICE_CHARACTERS
        )
        self.notice.setAccessibleName("Notice to the audience")
        self.notice.setToolTip("Enter sends it. Clear it to take it down.")
        self.notice.setClearButtonEnabled(True)
        self.notice.returnPressed.connect(self._announce)
        self.notice.textChanged.connect(self._take_down_if_empty)
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self.pace.setMaximum(len(PACES) - 1)
        self.pace.setPageStep(1)
        self.pace.setAccessibleName("Faster or safer")
        self.pace.setFixedWidth(96)
        self.pace.valueChanged.connect(self._take_pace)
        self.setups = QPushButton()
        self.setups.setToolTip("Named settings")
        self._lay_out()

    def show_options(self, options: Options) -> None:
        self.no_notes.setEnabled(bool(options.notes))
        distances = [abs(pace.threshold - options.threshold) for pace in PACES]
        with QSignalBlocker(self.pace):
            self.pace.setValue(distances.index(min(distances)))

    def show_audience(self, state: str) -> None:
        self.audience.setText(f"Audience: {state}" if state else "Audience…")

    def _action(self, text: str, key: str, checkable: bool = False) -> QAction:
        action = QAction(text, self, checkable=checkable, autoRepeat=False)
        action.setShortcut(QKeySequence(f"Ctrl+Shift+{key}"))
        action.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{text} ({keys})")
        self.addAction(action)
        return action

    def _lay_out(self) -> None:
        stage = QPushButton("Stage")
        menu = QMenu(self)
        menu.addActions([self.unlock, self.caption_window, self.look, self.glossary])
        menu.addActions([self.notes, self.no_notes, self.models])
        stage.setMenu(menu)
        live = map(_button, (self.pause, self.blank, self.withdraw))
        pace = (QLabel("Faster"), self.pace, QLabel("Safer"))
        room = (_button(self.overlay), _button(self.audience), stage)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        for widget in (*live, self.notice, *pace, *room, self.setups):
            layout.addWidget(widget)

    def _announce(self) -> None:
        text = " ".join(self.notice.text().split())
        self.notice.setProperty("sent", bool(text))
        self.notice.style().polish(self.notice)
        self.announced.emit(text)

    def _take_down_if_empty(self, text: str) -> None:
        if not text:
            self._announce()

    def _take_pace(self, position: int) -> None:
        self.changed.emit(PACES[position]._asdict())


def _button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    return button
