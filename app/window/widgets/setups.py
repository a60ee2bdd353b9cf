"""The menu of named settings."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QInputDialog, QMenu, QPushButton

from app import settings
from app.settings import Settings, Setup
from taf_engine.errors import TafError


class SetupMenu(QMenu):
    chosen = Signal(object)
    failed = Signal(str)

    def __init__(self, button: QPushButton, gather: Callable[[], Setup]) -> None:
        super().__init__(button)
        self._button = button
        self._gather = gather
        self._settings = Settings()
        button.setMenu(self)

    def restore(self) -> Setup:
        """The setup that was last in use."""
        self._update(settings.load)
        return self._settings.setups.get(self._settings.current, Setup())

    def save(self, name: str = "") -> None:
        self._update(lambda: settings.save(name or self._settings.current, self._gather()))

    def choose(self, name: str) -> None:
        self.save()
        self.chosen.emit(self._settings.setups.get(name, Setup()))
        self.save(name)

    def _save_as(self) -> None:
        typed, _ = QInputDialog.getText(self._button, "Save the settings", "Name")
        name = " ".join(typed.split())[:40]
        if name:
            self.save(name)

    def _delete(self) -> None:
        self._update(lambda: settings.save(self._settings.current, None))
        self.chosen.emit(self._settings.setups.get(self._settings.current, Setup()))

    def _update(self, action: Callable[[], Settings]) -> None:
        try:
            self._settings = action()
        except TafError as error:
            self.failed.emit(str(error))
        current = self._settings.current
        self._button.setText(current.replace("&", "&&"))
        for old in self.actions():  # of which one may be running
            self.removeAction(old)
            old.deleteLater()
        for name in self._settings.setups:
            entry = self.addAction(name.replace("&", "&&"), partial(self.choose, name))
            entry.setCheckable(True)
            entry.setChecked(name == current)
        self.addSeparator()
        self.addAction("Save as…", self._save_as)
        self.addAction("Delete these settings", self._delete)
