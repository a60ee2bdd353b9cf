"""The model manager. A job goes on while the dialog is closed."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QMessageBox,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from app.window.dialogs.buttons import push_button
from app.window.model_jobs import ModelJobs
from app.window.widgets import theme
from app.window.widgets.status import Notices, StatusLine
from taf_engine.options import Options

_KINDS = "Bundles (*.zip);;All files (*)"
_HERE = Qt.ItemDataRole.UserRole


class ModelsDialog(QDialog):
    def __init__(self, options: Callable[[], Options], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self.resize(1180, 600)
        self._options = options
        self.jobs = ModelJobs(self)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setAccessibleName("Models")
        self.table.setHeaderLabels(self.jobs.headings)
        self.table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.itemSelectionChanged.connect(self._enable)
        self.notices = Notices()
        self.status = StatusLine()
        self.outcome = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.prepare = self._button("Install what this setup needs", self._prepare)
        self.install = self._button("Install", self._install)
        self.remove = self._button("Remove…", self._remove)
        self.export = self._button("Export…", self._export)
        self.export.setToolTip(
            "The selected models, or else all that are installed, for a machine with no network"
        )
        self.bring = self._button("Import…", self._import)
        self.cancel = self._button("Cancel", self.jobs.cancel)
        for view in (self.notices, self.status):
            self.jobs.happened.connect(view.show_event)
        self.jobs.ended.connect(self._show_end)
        self._lay_out()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._fill()

    def shut_down(self) -> None:
        """Cancel any job, and wait for it."""
        self.jobs.shut_down()
        self.close()

    def _button(self, text: str, job: Callable[[], None]) -> QPushButton:
        def press() -> None:
            self.outcome.clear()
            self.notices.clear()
            self.status.show_text("Working…")
            job()
            self._enable()

        return push_button(text, press)

    def _lay_out(self) -> None:
        buttons = QHBoxLayout()
        for button in (self.prepare, self.install, self.remove):
            buttons.addWidget(button)
        buttons.addStretch()
        for button in (self.export, self.bring, self.cancel):
            buttons.addWidget(button)
        layout = QVBoxLayout(self)
        layout.addWidget(
            QLabel("What is installed, and the catalogue for the chosen languages, best first.")
        )
        layout.addWidget(self.table, stretch=1)
        for widget in (self.notices, self.outcome, self.status):
            layout.addWidget(widget)
        layout.addLayout(buttons)

    def _fill(self) -> None:
        selected = self._selected()
        self.table.clear()
        for row in self.jobs.rows(self._options()):
            item = QTreeWidgetItem(self.table, row.cells)
            item.setData(0, _HERE, row.here)
            item.setSelected(row.name in selected)
            for column in range(item.columnCount()):
                item.setForeground(column, theme.COMMITTED if row.here else theme.SOURCE)
        self._enable()

    def _selected(self) -> list[str]:
        return [item.text(0) for item in self.table.selectedItems()]

    def _enable(self) -> None:
        idle = not self.jobs.running
        here = [item.data(0, _HERE) for item in self.table.selectedItems()]
        self.prepare.setEnabled(idle)
        self.install.setEnabled(idle and bool(here))
        self.remove.setEnabled(idle and bool(here) and all(here))
        self.export.setEnabled(idle and all(here))
        self.bring.setEnabled(idle)
        self.cancel.setEnabled(not idle)
        self.status.setVisible(not idle)

    def _prepare(self) -> None:
        self.jobs.pull([], self._options())

    def _install(self) -> None:
        self.jobs.pull(self._selected(), self._options())

    def _remove(self) -> None:
        names = self._selected()
        answers = QMessageBox.StandardButton
        question = "Remove the selected models? Getting them back takes a network or a bundle."
        answer = QMessageBox.question(
            self, "Remove", question, answers.Yes | answers.No, answers.No
        )
        if answer == answers.Yes:
            self.jobs.remove(names)

    def _export(self) -> None:
        name, _ = QFileDialog.getSaveFileName(self, "Export a bundle", "models.zip", _KINDS)
        if name:
            self.jobs.export(Path(name), self._selected())

    def _import(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Import a bundle", filter=_KINDS)
        if name:
            self.jobs.import_bundle(Path(name))

    def _show_end(self, outcome: str) -> None:
        self.outcome.setText(outcome)
        self._fill()
