"""The buttons of a dialog."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton


def push_button(text: str, action: Callable[[], object]) -> QPushButton:
    """Enter, pressed elsewhere in the dialog, does not set it off."""
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: action())
    return button
