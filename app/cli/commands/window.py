"""`taf window`, which is also what `taf` does with no command."""

from argparse import Namespace
from pathlib import Path

from app.cli.arguments import given_options
from app.cli.signals import handling_signals
from app.window.launch import start_qt
from taf_engine.errors import TafError


def open_window(arguments: Namespace) -> int:
    path: Path | None = arguments.file
    if path and not path.is_file():
        raise TafError(
            f"Cannot read {path}: there is no such file. See taf --help for the commands."
        )
    application = start_qt()
    # These import Qt, so they come after the check that it can start.
    from app.window.controller import Controller
    from app.window.main_window import Window

    window = Window(given_options(arguments), Controller())
    window.show()
    window.files.rate = arguments.rate
    if arguments.journal is not None:
        window.files.journals.keep.setChecked(arguments.journal)
    if arguments.serve is not None:
        window.stage.sharing.serve_on(arguments.serve, arguments.share)
    if path:
        window.play_file(path)
    # Python runs the handler at the next tick of the window's own timer.
    with handling_signals(lambda _: window.close()):
        return application.exec()
