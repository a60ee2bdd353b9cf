"""The window's File menu: choosing and dropping files, exports, and journals."""

import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu, QMessageBox, QWidget

from app.outputs.journal import recover
from app.window.dialogs.journals import JournalsDialog
from taf_engine.errors import TafError
from taf_engine.events import Event, Notice
from taf_engine.live.session import in_background
from taf_engine.transcripts.exports import SUFFIXES, check_apart, export, files_for
from taf_engine.transcripts.formats import FORMATS
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.timing import RATES, WORDS_PER_MINUTE

KINDS = {row.label: suffix for suffix, row in FORMATS.items()}


class Files(QObject):
    chosen = Signal(object)
    noticed = Signal(str)
    _came_back = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.rate = WORDS_PER_MINUTE
        self.talk = Talk()
        """What is in the window."""
        self.inputs: set[Path] = set()
        """Files that no export may replace."""
        self.journals = JournalsDialog(window)
        self.journals.play_asked.connect(self.chosen)
        self.journals.play_asked.connect(self.journals.hide)
        self.journals.export_asked.connect(self.export_journal)
        self.menu = QMenu(window)
        self.open = self.menu.addAction("Open…", QKeySequence("Ctrl+O"), self._choose)
        self.export = self.menu.addAction(
            "Export…", QKeySequence("Ctrl+E"), lambda: self._export(self.talk, "talk")
        )
        self.menu.addAction("Journals…", QKeySequence("Ctrl+J"), self.journals.show)
        self.menu.addAction("Speaking rate…", self._ask_rate)
        window.addActions(self.menu.actions())
        self._window = window
        self._threads: list[threading.Thread] = []
        self._came_back.connect(self._go_on, Qt.ConnectionType.QueuedConnection)

    def take_drops(self, *widgets: QWidget) -> None:
        for widget in widgets:
            widget.setAcceptDrops(True)
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):  # which a drag's entry and movement also are
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        # A file manager would delete a file that was "moved".
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            if len(paths) > 1:
                self.noticed.emit("Drop one file at a time. The command taf replay takes several.")
            else:
                self.chosen.emit(paths[0])
        return True

    def export_journal(self, path: Path) -> None:
        self.inputs.add(path)

        def read() -> Callable[[], None]:
            talk = Talk.of(recover(path, self._notify))
            return lambda: self._export(talk, path.stem)

        self._in_background(read)

    def close(self) -> None:
        self.journals.close()
        for thread in self._threads:
            thread.join()

    def _choose(self) -> None:
        title = "Play a transcript, a recording or a journal"
        name, _ = QFileDialog.getOpenFileName(self._window, title)
        if name:
            self.chosen.emit(Path(name))

    def _ask_rate(self) -> None:
        label = "Words a minute, for the next text that has no times"
        rate, accepted = QInputDialog.getInt(
            self._window, "Speaking rate", label, self.rate, *RATES, 10
        )
        if accepted:
            self.rate = rate

    def _export(self, talk: Talk, stem: str) -> None:
        if not talk.sentences:
            self.noticed.emit("There is nothing to export.")
            return
        path = self._ask_path(stem)
        if not path:
            return
        try:
            files = files_for([path], talk.languages)
            check_apart(files, self.inputs)
        except (OSError, TafError) as error:
            self.noticed.emit(str(error))
            return
        existing = ", ".join(file.name for file in files if file.exists())
        if existing and not self._may_replace(existing):
            return

        def write() -> Callable[[], None]:
            export(talk, files)
            names = ", ".join(file.name for file in files)
            return lambda: self.noticed.emit(f"Exported {names} to {path.parent}.")

        self._in_background(write)

    def _ask_path(self, stem: str) -> Path | None:
        # The dialog cannot tell which files several languages will make, so the question about
        # replacing them comes afterwards.
        unasked = QFileDialog.Option.DontConfirmOverwrite
        name, kind = QFileDialog.getSaveFileName(
            self._window, "Export", stem, ";;".join(KINDS), options=unasked
        )
        if not name:
            return None
        if Path(name).suffix.lower() not in SUFFIXES:
            name += KINDS.get(kind, ".srt")
        return Path(name)

    def _may_replace(self, names: str) -> bool:
        buttons = QMessageBox.StandardButton
        box = QMessageBox(
            QMessageBox.Icon.Question,
            "Export",
            f"Replace {names}?",
            buttons.Yes | buttons.No,
            self._window,
        )
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDefaultButton(buttons.No)
        return box.exec() == buttons.Yes

    def _in_background(self, job: Callable[[], Callable[[], None]]) -> None:
        """A long talk takes seconds, in which live captions must go on.

        `job` returns what to do afterwards, on the window's thread.
        """

        def done(failure: str) -> None:
            if failure:
                self._notify(Notice(failure))

        self._threads = [thread for thread in self._threads if thread.is_alive()]
        self._threads.append(in_background(lambda: self._came_back.emit(job()), done))

    def _notify(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._came_back.emit(lambda: self.noticed.emit(event.text))

    def _go_on(self, action: Callable[[], None]) -> None:
        action()
