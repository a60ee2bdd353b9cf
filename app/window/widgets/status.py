"""Notices, and the line that says what the run is doing."""

from pathlib import Path, PureWindowsPath

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from taf_engine.events import Event, Heard, Lag, Notice, Progress, Ready, SilenceNotice

MOST_NOTICES = 3


class Notices(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notices")
        self.label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = QPushButton("Dismiss")
        dismiss.clicked.connect(self.clear)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 6, 6, 6)
        layout.addWidget(self.label, stretch=1)
        layout.addWidget(dismiss)
        self._notices: list[Notice] = []
        self.hide()

    def add(self, text: str) -> None:
        self.show_event(Notice(text))

    def clear(self) -> None:
        self._show([])

    def show_event(self, event: Event) -> None:
        if isinstance(event, Notice):
            earlier = [notice for notice in self._notices if notice != event]
            self._show([*earlier, event][-MOST_NOTICES:])
        elif isinstance(event, Heard):
            self._show([each for each in self._notices if not isinstance(each, SilenceNotice)])

    def _show(self, notices: list[Notice]) -> None:
        self._notices = notices
        self.label.setText("\n".join(notice.text for notice in notices))
        self.setVisible(bool(notices))


class StatusLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.label = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.label.setObjectName("status")
        self.label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.glossary = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.glossary.setObjectName("status")
        self.notes = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.notes.setObjectName("status")
        self.journal = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.journal.setObjectName("status")
        self.journal.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.lag = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.lag.setToolTip("How long new input waits for the models")
        self.lag.setObjectName("lag")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedSize(240, 8)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(18)
        layout.addWidget(self.label, stretch=1)
        layout.addWidget(self.glossary)
        layout.addWidget(self.notes)
        layout.addWidget(self.journal)
        layout.addWidget(self.lag)
        layout.addWidget(self._bar)
        self._running_with = ""
        """The device and the models, while the label tells of them."""
        self._is_paused = False
        self.show_text("Everything runs on this computer.")

    def show_text(self, text: str) -> None:
        self._running_with = ""
        self.label.setText(text)
        self.lag.clear()
        self._bar.hide()

    def show_paused(self, paused: bool) -> None:
        self._is_paused = paused
        if self._running_with:
            self.label.setText(f"{'Paused' if paused else 'Live'} {self._running_with}")

    def show_journal(self, path: Path | None, kept: bool) -> None:
        if path:
            metrics = self.journal.fontMetrics()
            place = metrics.elidedText(str(path), Qt.TextElideMode.ElideMiddle, 360)
            self.journal.setText(f"Journal: {place}")
        else:
            self.journal.setText("" if kept else "No journal is kept")

    def show_event(self, event: Event) -> None:
        match event:
            case Progress(text, fraction):
                self._running_with = ""
                self.label.setText(f"{text}…")
                self._bar.setMaximum(0 if fraction is None else 100)
                self._bar.setValue(round(100 * (fraction or 0)))
                self._bar.show()
            case Lag(seconds, shed):
                shedding = f"  ·  using {shed} to keep up" if shed else ""
                self.lag.setText(f"Lag {seconds:.1f} s{shedding}")
                self.lag.setProperty("shedding", bool(shed))
                self.lag.style().polish(self.lag)
            case Ready(models, device, listening=listening):
                parts = [f"on the {'CPU' if device == 'cpu' else 'GPU'}"]
                if listening:
                    parts.append(f"Listening with {listening}")
                parts += (name for name in models if not listening.startswith(_short(name)))
                self.show_text("")
                self._running_with = "  ·  ".join(parts)
                self.show_paused(self._is_paused)


def _short(name: str) -> str:
    return PureWindowsPath(name).name  # which knows both kinds of slash
