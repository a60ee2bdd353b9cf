"""The choices of a run, and the buttons that start one."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QMenu, QPushButton, QWidget

from app.window.widgets.meter import LevelMeter
from taf_engine.options import POLICIES, Options
from taf_engine.text.languages import AUTO, LANGUAGES


class Toolbar(QWidget):
    """It shows the options that it is given, and keeps none."""

    changed = Signal(object)
    """The options that the operator has just set, by name."""

    def __init__(self, microphones: Callable[[], list[str]]) -> None:
        super().__init__()
        languages = {code: language.name for code, language in LANGUAGES.items()}
        self.source = _choice("Spoken language", {**languages, AUTO: "Automatic"})
        self.target = _choice("Language of the captions", languages)
        self.more = QPushButton("+")
        self.more.setAccessibleName("More languages")
        self.more.setToolTip("More languages")
        menu = QMenu(self)
        self.more.setMenu(menu)
        self.others = {
            code: QAction(name, self, checkable=True) for code, name in languages.items()
        }
        menu.addActions(list(self.others.values()))
        menu.triggered.connect(self._take_targets)
        self.policy = _choice("When to commit a word", {name: name for name in POLICIES})
        for index, description in enumerate(POLICIES.values()):
            self.policy.setItemData(index, description, Qt.ItemDataRole.ToolTipRole)
        self.input = _Inputs(microphones)
        self.meter = LevelMeter()
        self.file = QPushButton("&File")
        self.sample = QPushButton("&Play sample talk")
        self.start = QPushButton("&Start")
        self.start.setObjectName("start")
        self.source.currentIndexChanged.connect(self._take_source)
        self.target.currentIndexChanged.connect(self._take_targets)
        self.policy.currentIndexChanged.connect(self._take_policy)
        self._lay_out()

    @property
    def microphone(self) -> str | None:
        """The chosen microphone's name: empty for the default one, and None for the keyboard."""
        name = self.input.currentData()
        return None if name is None else str(name)

    def show_options(self, options: Options) -> None:
        first, *others = options.targets
        shown = {self.source: options.source, self.target: first, self.policy: options.policy}
        with QSignalBlocker(self):
            for code, action in self.others.items():
                action.setChecked(code in others)
            for box, value in shown.items():
                box.setCurrentIndex(box.findData(value))
        self.more.setText(" ".join(["+", *others]))

    def choose_input(self, microphone: str | None) -> None:
        if microphone and self.input.findData(microphone) < 0:
            self.input.addItem(microphone, microphone)
        self.input.setCurrentIndex(0 if microphone is None else self.input.findData(microphone))

    def show_running(self, running: bool, locked: bool) -> None:
        self.start.setText("&Stop" if running else "&Start")
        self.start.setProperty("running", running)
        self.start.style().polish(self.start)
        for box in (self.source, self.input):
            box.setEnabled(not locked)

    def _lay_out(self) -> None:
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        languages = (self.source, QLabel("→"), self.target, self.more)
        for widget in (*languages, self.policy, self.input, self.meter):
            layout.addWidget(widget)
        layout.addStretch()
        for button in (self.file, self.sample, self.start):
            layout.addWidget(button)

    def _take_source(self) -> None:
        self.changed.emit({"source": self.source.currentData()})

    def _take_targets(self) -> None:
        first = self.target.currentData()
        checked = [code for code, action in self.others.items() if action.isChecked()]
        others = [code for code in checked if code != first]
        self.more.setText(" ".join(["+", *others]))
        self.changed.emit({"target": ",".join([first, *others])})

    def _take_policy(self) -> None:
        self.changed.emit({"policy": self.policy.currentData()})


class _Inputs(QComboBox):
    """Looks for microphones each time that it opens."""

    def __init__(self, microphones: Callable[[], list[str]]) -> None:
        super().__init__()
        self._microphones = microphones
        self.setAccessibleName("Input")
        self.setToolTip("Input")
        self.setMaximumWidth(220)
        self.addItem("Keyboard", None)
        self.addItem("Default microphone", "")

    def showPopup(self) -> None:
        for name in self._microphones():
            if self.findData(name) < 0:
                self.addItem(name, name)
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()


def _choice(name: str, labels: Mapping[str, str]) -> QComboBox:
    box = QComboBox(maxVisibleItems=20)
    box.setAccessibleName(name)
    box.setToolTip(name)
    for value, label in labels.items():
        box.addItem(label, value)
    return box
