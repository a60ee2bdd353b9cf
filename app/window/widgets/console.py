"""The operator's controls. Each is an action, so that a button, a shortcut and the tray all reach it."""

from dataclasses import replace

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

PACES = ((0.6, 1, 1, 1), (0.75, 1, 2, 1), (0.85, 2, 3, 1), (0.93, 3, 4, 2), (0.99, 4, 6, 3))
"""From faster to safer: the threshold, the held tokens, the wait and the segment. Each policy heeds one."""
NOTICE_CHARACTERS = 120


class Console(QWidget):
    announced = Signal(str)
    pace_changed = Signal()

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
        self.models = self._action("Models…", "D")
        self.notice = QLineEdit(
            placeholderText="Notice to the audience", maxLength=NOTICE_CHARACTERS
        )
        self.notice.setAccessibleName("Notice to the audience")
        self.notice.setToolTip("Enter sends it. Clear it to take it down.")
        self.notice.setClearButtonEnabled(True)
        self.notice.returnPressed.connect(self._announce)
        self.notice.textChanged.connect(lambda text: None if text else self._announce())
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self.pace.setMaximum(len(PACES) - 1)
        self.pace.setPageStep(1)
        self.pace.setAccessibleName("Faster or safer")
        self.pace.setFixedWidth(96)
        self.pace.valueChanged.connect(self._take_pace)
        self._pace = PACES[2]
        self.setups = QPushButton()
        self.setups.setToolTip("Named settings")
        self._lay_out()

    def show_options(self, options: Options) -> None:
        self._pace = (options.threshold, options.held_tokens, options.wait, options.segment)
        with QSignalBlocker(self.pace):
            self.pace.setValue(
                min(range(len(PACES)), key=lambda index: abs(PACES[index][0] - options.threshold))
            )

    def applied_to(self, options: Options) -> Options:
        threshold, held_tokens, wait, segment = self._pace
        return replace(
            options, threshold=threshold, held_tokens=held_tokens, wait=wait, segment=segment
        )

    def show_audience(self, state: str) -> None:
        self.audience.setText(f"Audience: {state}" if state else "Audience…")

    def _action(self, text: str, key: str, checkable: bool = False) -> QAction:
        action = QAction(text, self, checkable=checkable, autoRepeat=False)
        action.setShortcut(QKeySequence(f"Ctrl+Shift+{key}"))
        action.setShortcutContext(Qt.ShortcutContext.ApplicationShortcut)
        action.setToolTip(
            f"{text} ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})"
        )
        self.addAction(action)
        return action

    def _lay_out(self) -> None:
        stage, menu = QPushButton("Stage"), QMenu(self)
        menu.addActions([self.unlock, self.caption_window, self.look, self.glossary, self.models])
        stage.setMenu(menu)
        live = map(_button, (self.pause, self.blank, self.withdraw))
        pace = (QLabel("Faster"), self.pace, QLabel("Safer"))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        for widget in (
            *live,
            self.notice,
            *pace,
            _button(self.overlay),
            _button(self.audience),
            stage,
            self.setups,
        ):
            layout.addWidget(widget)

    def _announce(self) -> None:
        text = " ".join(self.notice.text().split())
        self.notice.setProperty("sent", bool(text))
        self.notice.style().polish(self.notice)
        self.announced.emit(text)

    def _take_pace(self, position: int) -> None:
        self._pace = PACES[position]
        self.pace_changed.emit()


def _button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    return button
