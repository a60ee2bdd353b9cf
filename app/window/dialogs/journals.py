"""Past runs: the list of journals, and the offer to recover one after a crash."""

import math
from contextlib import suppress

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QMessageBox,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from app.folders import journal_folder
from app.window.dialogs.buttons import push_button
from taf_engine.errors import TafError
from taf_engine.events import Emit
from taf_engine.transcripts.journal import append, purge
from taf_engine.transcripts.journal.past_runs import PastRun, past_runs


class JournalsDialog(QDialog):
    play_asked = Signal(object)
    export_asked = Signal(object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Journals")
        self.resize(820, 440)
        self.keep = QCheckBox("Keep a journal of each live run: its text and times, and no sound")
        self.keep.setChecked(True)
        self.state = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.state.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("Past runs")
        self.list.setHeaderLabels(["Began", "State", "Size", "First words"])
        self.list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._runs: list[PastRun] = []
        self.play = push_button("Play", lambda: self.play_asked.emit(self._chosen()[0].path))
        self.export = push_button("Export…", lambda: self.export_asked.emit(self._chosen()[0].path))
        self.delete = push_button("Delete…", self._delete)
        self.list.itemSelectionChanged.connect(self._enable)
        self.list.itemActivated.connect(self.play.click)
        buttons = QHBoxLayout()
        for button in (self.play, self.export, self.delete):
            buttons.addWidget(button)
        buttons.addStretch()
        buttons.addWidget(push_button("Close", self.hide))
        layout = QVBoxLayout(self)
        for widget in (self.keep, self.list, self.state):
            layout.addWidget(widget)
        layout.addLayout(buttons)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        super().showEvent(event)

    def refresh(self) -> None:
        self.list.clear()
        self._runs = past_runs(journal_folder())
        for run in self._runs:
            size = f"{math.ceil(run.size / 1000):,} kB"
            QTreeWidgetItem(self.list, [run.name, run.state, size, run.opening()[:80]])
        for column in range(3):
            self.list.resizeColumnToContents(column)
            self.list.setColumnWidth(column, self.list.columnWidth(column) + 24)
        first = self.list.topLevelItem(0)
        if first:
            self.list.setCurrentItem(first)
        self.state.setText(f"They are in {journal_folder()}, and only you can read them.")
        self._enable()

    def _chosen(self) -> list[PastRun]:
        return [self._runs[index.row()] for index in self.list.selectionModel().selectedRows()]

    def _enable(self) -> None:
        count = len(self._chosen())
        self.play.setEnabled(count == 1)
        self.export.setEnabled(count == 1)
        self.delete.setEnabled(count > 0)

    def _delete(self) -> None:
        runs = self._chosen()
        which = f"the journal of {runs[0].name}" if len(runs) == 1 else f"{len(runs)} journals"
        answer = QMessageBox.question(self, "Delete", f"Delete {which} for good?")
        if answer != QMessageBox.StandardButton.Yes:
            return
        failure = ""
        for run in runs:
            try:
                run.delete()
            except TafError as error:
                failure = str(error)
        self.refresh()
        if failure:
            self.state.setText(failure)


class Recovery(QFrame):
    """Offers each run that was cut off, until it is dismissed. Its journal stays in the list."""

    play_asked = Signal(object)
    export_asked = Signal(object)

    def __init__(self, notify: Emit) -> None:
        super().__init__()
        self.setObjectName("notices")
        cut_off = [run for run in past_runs(journal_folder()) if run.state == "cut off"]
        for run in cut_off:
            purge(run.path, notify)
        self._runs = [run for run in cut_off if run.opening()]
        self.label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.play = push_button("Play", lambda: self.play_asked.emit(self._runs[0].path))
        self.export = push_button("Export…", lambda: self.export_asked.emit(self._runs[0].path))
        self.dismiss = push_button("Dismiss", self._dismiss)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 6, 6, 6)
        layout.addWidget(self.label, stretch=1)
        for button in (self.play, self.export, self.dismiss):
            layout.addWidget(button)
        self._offer()

    def _dismiss(self) -> None:
        with suppress(OSError):  # then it is only offered again
            append(self._runs.pop(0).path)
        self._offer()

    def _offer(self) -> None:
        if self._runs:
            self.label.setText(
                f"The run of {self._runs[0].name} was cut off. Its journal holds what was said."
            )
        else:
            self.hide()
