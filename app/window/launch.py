"""Starting Qt."""

import ctypes
import importlib
import os
import sys
from importlib.resources import files
from typing import TYPE_CHECKING

from taf_engine.errors import TafError, first_line

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_X_PACKAGES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def start_qt() -> QApplication:
    if sys.platform == "linux" and os.environ.get("WAYLAND_DISPLAY") and os.environ.get("DISPLAY"):
        # Only through XWayland can the overlay stay on top.
        os.environ.setdefault("QT_QPA_PLATFORM", "xcb;wayland")
    check_display()
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    application = QApplication(["TAF Captions"])
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("app.resources") / "icon.svg")))
    return application


def check_display() -> None:
    """Where Qt would abort the process, say what is missing."""
    asks_for_x = os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb"
    if sys.platform == "linux" and asks_for_x and not os.environ.get("WAYLAND_DISPLAY"):
        _check_x()
    try:
        importlib.import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise TafError(
            f"Qt cannot start: {first_line(error)}. Install the packages that the README lists."
        ) from error


def _check_x() -> None:
    if not os.environ.get("DISPLAY"):
        raise TafError("There is no display for the window. taf replay and taf listen need none.")
    for library, package in _X_PACKAGES.items():
        try:
            ctypes.CDLL(library)
        except OSError as error:
            raise TafError(
                f"The window needs a library that is missing. Install the package {package}."
            ) from error
