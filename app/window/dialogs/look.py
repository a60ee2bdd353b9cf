"""The dialog for the captions' look, made from the fields of `Look`."""

from collections.abc import Callable
from dataclasses import Field, fields, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QColor, QFontDatabase, QGuiApplication, QPixmap, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QComboBox,
    QDialog,
    QFormLayout,
    QPushButton,
    QSpinBox,
    QWidget,
)

from app.look import Look
from taf_engine.text.languages import LANGUAGES

_CHOICES: dict[str, Callable[[], dict[str, str]]] = {
    "screen": lambda: {
        "": "Primary",
        **{screen.name(): screen.name() for screen in QGuiApplication.screens()},
    },
    "language": lambda: {
        "": "The first",
        **{code: language.name for code, language in LANGUAGES.items()},
    },
    "font": lambda: {"": "Default", **{family: family for family in QFontDatabase.families()}},
}


class LookDialog(QDialog):
    changed = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Look of the overlay and the caption window")
        self._look = Look()
        self.editors = {setting.name: self._editor(setting) for setting in fields(Look)}
        form = QFormLayout(self)
        for setting in fields(Look):
            form.addRow(setting.metadata["label"], self.editors[setting.name])

    def set_look(self, look: Look) -> None:
        self._look = look
        for name, editor in self.editors.items():
            value = getattr(look, name)
            with QSignalBlocker(editor):
                if isinstance(editor, QSpinBox):
                    editor.setValue(value)
                elif isinstance(editor, QCheckBox):
                    editor.setChecked(value)
                elif isinstance(editor, QComboBox):
                    if editor.findData(value) < 0:
                        editor.addItem(f"{value} (not here)", value)
                    editor.setCurrentIndex(editor.findData(value))
                elif isinstance(editor, QPushButton):
                    swatch = QPixmap(32, 16)
                    swatch.fill(QColor(value))
                    editor.setIcon(swatch)
                    editor.setText(f"{QColor(value).name()}, {QColor(value).alphaF():.0%}")

    def showEvent(self, event: QShowEvent) -> None:
        """A projector may have been plugged in since the last time."""
        for setting in fields(Look):
            box = self.editors[setting.name]
            if isinstance(box, QComboBox):
                box.clear()
                for value, label in _CHOICES[setting.metadata["kind"]]().items():
                    box.addItem(label, value)
        self.set_look(self._look)

    def _editor(self, setting: Field[Any]) -> QWidget:
        take = partial(self._take, setting.name)
        limits = setting.metadata.get("limits")
        if limits:
            number = QSpinBox(minimum=limits[0], maximum=limits[1])
            number.setKeyboardTracking(False)
            number.valueChanged.connect(take)
            return number
        if setting.metadata.get("kind") in _CHOICES:
            box = QComboBox()
            box.activated.connect(lambda: take(box.currentData()))
            return box
        if setting.metadata.get("kind") == "colour":
            button = QPushButton(autoDefault=False)
            button.clicked.connect(lambda: self._pick_colour(setting.name))
            return button
        check = QCheckBox()
        check.toggled.connect(take)
        return check

    def _pick_colour(self, name: str) -> None:
        with_alpha = QColorDialog.ColorDialogOption.ShowAlphaChannel
        before = QColor(getattr(self._look, name))
        colour = QColorDialog.getColor(before, self, "Colour", with_alpha)
        if colour.isValid():
            self._take(name, colour.name(QColor.NameFormat.HexArgb))

    def _take(self, name: str, value: Any) -> None:
        self.changed.emit(replace(self._look, **{name: value}))
