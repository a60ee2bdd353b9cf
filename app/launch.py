"""Starting Qt."""

import ctypes.util
import os
import signal
import sys
from importlib.resources import files
from pathlib import Path

from taf_engine.errors import TafError, first_line
from taf_engine.options import Options


def open_window(options: Options, path: Path | None) -> int:
    if path and not path.is_file():
        raise TafError(f"Cannot read {path}: there is no such file. See taf --help for the commands.")
    _check_display()
    try:
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise TafError(f"Qt cannot start: {first_line(error)}. Install the packages that the README lists.") from error
    from app.controller import Controller
    from app.window import Window

    application = QApplication(["TAF Captions"])
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("app.resources") / "icon.svg")))
    window = Window(options, Controller())
    window.show()
    if path:
        window.play_file(path)
    # Python runs these at the next tick of the window's own timer.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.close())
    return application.exec()


def _check_display() -> None:
    """Where Qt would abort the process, say what is missing."""
    if (
        sys.platform != "linux"
        or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb"
        or os.environ.get("WAYLAND_DISPLAY")
    ):
        return
    if not os.environ.get("DISPLAY"):
        raise TafError("There is no display for the window. taf replay and taf listen need none.")
    if not ctypes.util.find_library("xcb-cursor"):
        raise TafError("The window needs a library that is missing. Install the package libxcb-cursor0.")
