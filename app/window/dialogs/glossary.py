"""Choosing and editing the glossary. A live run notices by itself that the file has changed."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from app.window.dialogs.buttons import push_button
from taf_engine.errors import TafError
from taf_engine.options import Options
from taf_engine.text.languages import AUTO
from taf_engine.transcripts.glossary_columns import usual_header
from taf_engine.transcripts.read.glossary_file import glossary_of, glossary_table
from taf_engine.transcripts.tables import Table, write_table

_KINDS = "Tables (*.csv *.tsv *.txt)"


class GlossaryDialog(QDialog):
    chosen = Signal(str)

    def __init__(self, options: Callable[[], Options], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Glossary")
        self.resize(620, 460)
        self._current = options
        self._stored: Table | None = None
        """The file, as it was read."""
        self.state = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.table = QTableWidget()
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.cellChanged.connect(self._keep_a_free_row)
        self.save = push_button("Save and use", self._save)
        buttons = QHBoxLayout()
        buttons.addWidget(push_button("Open…", self._open))
        buttons.addWidget(push_button("Use none", lambda: self._choose("")))
        buttons.addStretch()
        buttons.addWidget(self.save)
        layout = QVBoxLayout(self)
        layout.addWidget(self.state)
        layout.addWidget(self.table)
        layout.addLayout(buttons)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._fill()

    def _options(self) -> Options:
        options = self._current()
        return replace(options, source="en") if options.source == AUTO else options

    def _fill(self) -> None:
        options = self._options()
        self._stored = None
        rows = [usual_header(options)]
        self.state.setText("The first row names the languages. Type the terms under it.")
        try:
            if options.glossary:
                self._stored = glossary_table(options)
                rows = self._stored.rows or rows
                counts = glossary_of(rows, options).report(options)
                self.state.setText(f"{options.glossary}\n{counts}")
        except TafError as error:
            self.state.setText(str(error))
        # An empty table must not take the place of a file that could not be read.
        unread = bool(options.glossary) and not self._stored and Path(options.glossary).exists()
        self.table.setEnabled(not unread)
        self.save.setEnabled(not unread)
        self.table.clear()
        self.table.setColumnCount(max(map(len, rows)) + 1)
        self.table.setRowCount(len(rows) + 1)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                self.table.setItem(row, column, QTableWidgetItem(cell))

    def _keep_a_free_row(self, row: int) -> None:
        self.table.setRowCount(max(self.table.rowCount(), row + 2))

    def _open(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Open a glossary", filter=_KINDS)
        if name:
            self._choose(name)

    def _choose(self, name: str) -> None:
        self.chosen.emit(name)
        self._fill()

    def _save(self) -> None:
        options = self._options()
        if self._stored:
            name = options.glossary
            table = replace(self._stored, rows=self._rows())
        else:
            name, _ = QFileDialog.getSaveFileName(self, "Save", "glossary.csv", _KINDS)
            table = Table(self._rows(), "\t" if name.endswith(".tsv") else ",")
        try:
            if self._stored and glossary_table(options) != self._stored:
                raise TafError(
                    f"Another program has changed {name}. "
                    "Open it again, so that nothing is overwritten."
                )
            if name:
                glossary_of(table.rows, replace(options, glossary=name))  # which checks them
                write_table(Path(name), table)
                self._choose(name)
        except (OSError, TafError) as error:
            self.state.setText(str(error))

    def _rows(self) -> list[list[str]]:
        """The table's text, without empty rows, or empty columns at its end."""
        columns = range(self.table.columnCount())
        rows = []
        for row in range(self.table.rowCount()):
            items = [self.table.item(row, column) for column in columns]
            rows.append([item.text() if item else "" for item in items])
        width = max((column + 1 for row in rows for column in columns if row[column]), default=0)
        return [row[:width] for row in rows if any(row)]
