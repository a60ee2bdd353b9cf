"""The main window's widgets, and where they stand."""

from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from app.devices.microphone import input_names
from app.window.dialogs.journals import Recovery
from app.window.widgets.captions import Captions
from app.window.widgets.console import Console
from app.window.widgets.editor import Editor
from app.window.widgets.futures import FuturesPanel
from app.window.widgets.player import PlayerBar
from app.window.widgets.status import Notices, StatusLine
from app.window.widgets.toolbar import Toolbar


class Panels(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.toolbar = Toolbar(input_names)
        self.console = Console()
        self.notices = Notices()
        self.recovery = Recovery(self.notices.show_event)
        self.captions = Captions()
        self.futures = FuturesPanel()
        self.player_bar = PlayerBar()
        self.editor = Editor()
        self.status = StatusLine()
        self._lay_out()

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
        layout.setSpacing(10)
        above = (self.toolbar, self.recovery, self.notices)
        for widget in (*above, middle, self.player_bar, self.editor, self.console, self.status):
            layout.addWidget(widget)
        layout.setStretchFactor(middle, 1)
        self.editor.setFocus()
