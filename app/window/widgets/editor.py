"""The box that a person types in."""

from PySide6.QtCore import QMimeData, Signal
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

MAX_CHARACTERS = 200_000


class Editor(QPlainTextEdit):
    edited = Signal(str)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setObjectName("editor")
        self.setAccessibleName("Text to translate")
        self.setPlaceholderText("Type here. A space finishes a word, and Enter ends a sentence.")
        self.setFixedHeight(92)
        self._confirmed = ""
        self.textChanged.connect(self._report)

    def replace_text(self, text: str) -> None:
        """This is no edit, and Undo does not bring the old text back."""
        self._confirmed = text
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def insertFromMimeData(self, source: QMimeData) -> None:
        if self.document().characterCount() + len(source.text()) > MAX_CHARACTERS:
            self.refused.emit(
                f"That is more than {MAX_CHARACTERS:,} characters. Open it as a file."
            )
        else:
            super().insertFromMimeData(source)

    def _report(self) -> None:
        # Qt also signals each key that goes to an input method, whose unconfirmed text is not in
        # the document.
        text = self.toPlainText()
        if text != self._confirmed:
            self._confirmed = text
            self.edited.emit(text)
