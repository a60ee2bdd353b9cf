"""The main window: it lays out the widgets, and connects them to the controller."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFileDialog, QSplitter, QVBoxLayout, QWidget

from app.controller import Controller
from app.microphone import input_names
from app.widgets.captions import Captions
from app.widgets.editor import Editor
from app.widgets.futures import FuturesPanel
from app.widgets.status import Notices, StatusLine
from app.widgets.toolbar import Toolbar
from taf_engine.events import Event
from taf_engine.options import Options


class Window(QWidget):
    def __init__(self, options: Options, controller: Controller) -> None:
        super().__init__()
        self._options = options
        self._controller = controller
        self._playing = False  # a file or the sample, and not the chosen input
        self._typing_starts = True
        self._closing = False
        self.toolbar = Toolbar(options, input_names)
        self.notices = Notices()
        self.captions = Captions()
        self.futures = FuturesPanel()
        self.editor = Editor()
        self.status = StatusLine()
        self._lay_out()
        self._connect()

    def play_file(self, path: Path) -> None:
        self._playing = True
        self._controller.start_file(self.toolbar.applied_to(self._options), path)

    def closeEvent(self, event: QCloseEvent) -> None:
        """The window closes only once the worker has ended."""
        if self._controller.running:
            self._closing = True
            self._stop()
            event.ignore()

    def _lay_out(self) -> None:
        self.setWindowTitle("TAF Captions")
        self.setObjectName("window")
        resources = files("app.resources")
        style = resources.joinpath("style.qss").read_text("utf-8")
        self.setStyleSheet(style.replace("RESOURCES", Path(str(resources)).as_posix()))
        self.resize(1280, 760)
        middle = QSplitter(Qt.Orientation.Horizontal, handleWidth=12)
        middle.addWidget(self.captions)
        middle.addWidget(self.futures)
        middle.setCollapsible(0, False)
        middle.setStretchFactor(0, 1)
        middle.setSizes([880, 360])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 14, 16, 8)
        layout.setSpacing(12)
        for widget in (self.toolbar, self.notices, middle, self.editor, self.status):
            layout.addWidget(widget, stretch=int(widget is middle))
        self.editor.setFocus()

    def _connect(self) -> None:
        self.toolbar.start.clicked.connect(self._start_or_stop)
        self.toolbar.sample.clicked.connect(self._play_sample)
        self.toolbar.open.clicked.connect(self._choose_file)
        self.toolbar.changed.connect(self._follow_choices)
        self.editor.edited.connect(self._type)
        self.editor.refused.connect(self.notices.add)
        self._controller.started.connect(self._show_start)
        self._controller.happened.connect(self._show_event)
        self._controller.ended.connect(self._show_end)
        meter = QTimer(self, interval=50)
        meter.timeout.connect(lambda: self.toolbar.meter.show_level(self._controller.level))
        meter.start()

    def _start_or_stop(self) -> None:
        (self._stop if self._controller.running else self._start)()

    def _start(self) -> None:
        self._playing = False
        options = self.toolbar.applied_to(self._options)
        if (microphone := self.toolbar.microphone) is None:
            self._controller.start_typing(options, self.editor.toPlainText())
            self.editor.setFocus()
        else:
            self._controller.start_microphone(options, microphone)

    def _stop(self) -> None:
        self._typing_starts = False
        self.status.show_text("Finishing…")
        self._controller.stop()

    def _play_sample(self) -> None:
        self._playing = True
        self.toolbar.choose_source("en")
        self._controller.start_sample(replace(self.toolbar.applied_to(self._options), source="en"))

    def _choose_file(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Play a text or a recording")[0]:
            self.play_file(Path(name))

    def _follow_choices(self) -> None:
        self._typing_starts = True
        self.editor.setVisible(self.toolbar.microphone is None)
        if self._controller.running and not self._playing:
            self._start()

    def _type(self, text: str) -> None:
        if self._controller.running:
            self._controller.type(text)
        elif self._typing_starts and text.strip():
            self._start()

    def _show_start(self) -> None:
        self.notices.clear()
        self.captions.begin_run()
        self.futures.clear()
        self.status.show_text("Starting…")
        self.toolbar.show_running(True, locked=self._playing)
        self.editor.setVisible(self.toolbar.microphone is None and not self._playing)

    def _show_event(self, event: Event) -> None:
        for view in (self.captions, self.futures, self.notices, self.status):
            view.show_event(event)

    def _show_end(self, failure: str) -> None:
        # After a failure, each key press must not try again.
        self._typing_starts = not failure
        self.toolbar.show_running(False, locked=False)
        self.editor.setVisible(self.toolbar.microphone is None)
        self.status.show_text("Stopped")
        if failure:
            self.notices.add(failure)
        if self._closing:
            self.close()
