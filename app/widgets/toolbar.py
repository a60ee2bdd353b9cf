"""The choices of a run, and the buttons that start one."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QPushButton, QWidget

from app.widgets.meter import LevelMeter
from taf_engine.languages import AUTO, LANGUAGES
from taf_engine.options import POLICIES, Options


class Toolbar(QWidget):
    changed = Signal()

    def __init__(self, options: Options, microphones: Callable[[], list[str]]) -> None:
        super().__init__()
        languages = {code: language.name for code, language in LANGUAGES.items()}
        self.source = _choice("Spoken language", {**languages, AUTO: "Find from speech"}, options.source)
        self.target = _choice("Language of the captions", languages, options.target)
        self.policy = _choice("When to commit a word", {name: name for name in POLICIES}, options.policy)
        for index, description in enumerate(POLICIES.values()):
            self.policy.setItemData(index, description, Qt.ItemDataRole.ToolTipRole)
        self.input = _Inputs(microphones)
        self.meter = LevelMeter()
        self.open = QPushButton("&Open…")
        self.sample = QPushButton("&Play sample talk")
        self.start = QPushButton("&Start")
        self.start.setObjectName("start")
        self._choices = (self.source, self.target, self.policy, self.input)
        for box in self._choices:
            box.currentIndexChanged.connect(self.changed)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        for widget in (self.source, QLabel("→"), self.target, self.policy, self.input, self.meter):
            layout.addWidget(widget)
        layout.addStretch()
        for button in (self.open, self.sample, self.start):
            layout.addWidget(button)

    @property
    def microphone(self) -> str | None:
        """The chosen microphone's name, which is empty for the default one. None means the keyboard."""
        name = self.input.currentData()
        return None if name is None else str(name)

    def applied_to(self, options: Options) -> Options:
        source, target, policy = (box.currentData() for box in (self.source, self.target, self.policy))
        return replace(options, source=source, target=target, policy=policy)

    def choose_source(self, code: str) -> None:
        with QSignalBlocker(self.source):
            self.source.setCurrentIndex(self.source.findData(code))

    def show_running(self, running: bool, locked: bool) -> None:
        self.start.setText("&Stop" if running else "&Start")
        self.start.setProperty("running", running)
        self.start.style().polish(self.start)
        for box in self._choices:
            box.setEnabled(not locked)


class _Inputs(QComboBox):
    """Looks for microphones each time that it opens."""

    def __init__(self, microphones: Callable[[], list[str]]) -> None:
        super().__init__()
        self._microphones = microphones
        self.setAccessibleName("Input")
        self.setToolTip("Input")
        self.addItem("Keyboard", None)
        self.addItem("Default microphone", "")

    def showPopup(self) -> None:
        for name in self._microphones():
            if self.findData(name) < 0:
                self.addItem(name, name)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()


def _choice(name: str, labels: Mapping[str, str], chosen: str) -> QComboBox:
    box = QComboBox(maxVisibleItems=20)
    box.setAccessibleName(name)
    box.setToolTip(name)
    for value, label in labels.items():
        box.addItem(label, value)
    box.setCurrentIndex(box.findData(chosen))
    return box
