"""Starting Qt."""

import ctypes
import importlib
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from taf_engine.errors import TafError, first_line

_X_PACKAGES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def open_window(given: Mapping[str, Any], arguments: Namespace) -> int:
    path: Path | None = arguments.file
    if path and not path.is_file():
        raise TafError(
            f"Cannot read {path}: there is no such file. See taf --help for the commands."
        )
    if sys.platform == "linux" and os.environ.get("WAYLAND_DISPLAY") and os.environ.get("DISPLAY"):
        os.environ.setdefault(
            "QT_QPA_PLATFORM", "xcb;wayland"
        )  # only through XWayland can the overlay stay on top
    check_display()
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from app.window.controller import Controller
    from app.window.main_window import Window

    application = QApplication(["TAF Captions"])
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(files("app.resources") / "icon.svg")))
    window = Window(given, Controller())
    window.show()
    window.files.rate = arguments.rate
    if arguments.journal is not None:
        window.files.journals.keep.setChecked(arguments.journal)
    if arguments.serve is not None:
        sharing = window.outputs.sharing
        sharing.port.setValue(arguments.serve)
        sharing.share.setChecked(arguments.share)
        sharing.serve.setChecked(True)
        sharing.show()
    if path:
        window.play_file(path)
    # Python runs these at the next tick of the window's own timer.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.close())
    return application.exec()


def check_display() -> None:
    """Where Qt would abort the process, say what is missing."""
    uses_x = os.environ.get("QT_QPA_PLATFORM", "xcb") == "xcb" and not os.environ.get(
        "WAYLAND_DISPLAY"
    )
    if sys.platform == "linux" and uses_x:
        if not os.environ.get("DISPLAY"):
            raise TafError(
                "There is no display for the window. taf replay and taf listen need none."
            )
        for library, package in _X_PACKAGES.items():
            try:
                ctypes.CDLL(library)
            except OSError as error:
                raise TafError(
                    f"The window needs a library that is missing. Install the package {package}."
                ) from error
    try:
        importlib.import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise TafError(
            f"Qt cannot start: {first_line(error)}. Install the packages that the README lists."
        ) from error
