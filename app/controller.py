"""Between the window and the worker thread. The window's thread never loads or runs a model."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from app.microphone import find_input
from taf_engine.live.audio import AudioInput
from taf_engine.live.capture import Capture
from taf_engine.live.files import open_input
from taf_engine.live.keyboard import KeyboardInput
from taf_engine.live.session import Input, Session, in_background
from taf_engine.live.text import TextInput
from taf_engine.models.loader import Loader
from taf_engine.options import Options

PREVIEW_WORDS = 3


@dataclass(frozen=True)
class _Request:
    options: Options
    open_source: Callable[[], Input]


class Controller(QObject):
    started = Signal()
    happened = Signal(object)
    """An engine event."""
    ended = Signal(str)
    """Why the run failed, or nothing."""
    _worker_done = Signal(str)

    def __init__(self, loader: Loader | None = None) -> None:
        super().__init__()
        self._loader = loader or Loader()
        self._thread: threading.Thread | None = None
        self._stop = threading.Event()
        self._next: _Request | None = None
        self._options: Options | None = None
        self._source: Input | None = None
        self._keyboard: KeyboardInput | None = None
        self._worker_done.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        return self._thread is not None

    @property
    def level(self) -> float:
        return self._source.sound.level if isinstance(self._source, AudioInput) else 0.0

    def start_typing(self, options: Options, text: str) -> None:
        keyboard = KeyboardInput()
        keyboard.update(text)
        self._start(_Request(options, lambda: keyboard))
        self._keyboard = keyboard

    def type(self, text: str) -> None:
        if self._keyboard:
            self._keyboard.update(text)

    def start_microphone(self, options: Options, name: str) -> None:
        """If a microphone is live with these options, the run goes on with the other one."""
        sound = self._source.sound if isinstance(self._source, AudioInput) else None
        if isinstance(sound, Capture) and options == self._options and not self._stop.is_set():
            sound.switch(name)
        else:
            self._start(_Request(options, lambda: AudioInput(Capture(find_input, name))))

    def start_file(self, options: Options, path: Path) -> None:
        self._start(_Request(options, lambda: open_input(path, options.source, realtime=True)))

    def start_sample(self, options: Options) -> None:
        talk = files("app.resources").joinpath("sample_talk.txt").read_text("utf-8")
        self._start(_Request(options, lambda: TextInput(talk, realtime=True)))

    def stop(self) -> None:
        """Ask the run to finish its last sentence. `ended` follows."""
        self._next = self._keyboard = None
        self._stop.set()

    def _start(self, request: _Request) -> None:
        self.stop()
        self._next = request
        if not self.running:
            self._start_next(request)

    def _start_next(self, request: _Request) -> None:
        self._next, self._options = None, request.options
        self._stop = stop = threading.Event()

        def job() -> None:
            self._source = request.open_source()
            Session(request.options, self._source, self.happened.emit, PREVIEW_WORDS, self._loader, stop).run()

        self._thread = in_background(job, self._worker_done.emit)
        self.started.emit()

    def _finish(self, failure: str) -> None:
        if self._thread:
            self._thread.join()
        self._thread = self._source = None
        if self._next:
            self._start_next(self._next)
        else:
            self._keyboard = None
            self.ended.emit(failure)
