"""What the editor holds. Text leaves it with the input that sent it, so none goes twice."""

from PySide6.QtCore import QObject, Signal

from taf_engine.live.inputs.keyboard import KeyboardInput


class TypedText(QObject):
    replaced = Signal(str)
    """The editor is to hold this."""

    def __init__(self) -> None:
        super().__init__()
        self._text = ""
        self._keyboard: KeyboardInput | None = None
        self._is_open = False

    def open(self) -> KeyboardInput:
        """An input that gets the text, and every edit from now on."""
        self._keyboard = KeyboardInput()
        self._keyboard.update(self._text)
        self._is_open = True
        return self._keyboard

    def edit(self, text: str) -> None:
        self._text = text
        if self._keyboard and self._is_open:
            self._keyboard.update(text)

    def withdraw(self, sentence: int) -> None:
        if self._keyboard:
            rest = self._keyboard.withdraw(sentence)
            if self._is_open:
                self._replace(rest)

    def close(self) -> None:
        """The input keeps the text to finish it. What is typed from now on is the next one's."""
        if self._is_open:
            self._is_open = False
            self._replace("")

    def take_back(self) -> None:
        """The input has ended. What it never sent returns to the editor."""
        self.close()
        if self._keyboard:
            self._replace(self._keyboard.unsent() + self._text)
        self._keyboard = None

    def _replace(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.replaced.emit(text)
