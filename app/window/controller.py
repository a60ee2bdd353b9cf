"""Between the window and the worker thread. The window's thread never loads or runs a model."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from app.devices.microphone import find_input
from app.outputs.fan_out import Outputs
from app.outputs.output import Plan
from taf_engine.events import Event, Withdrawn
from taf_engine.live.controls import Controls
from taf_engine.live.files import open_input
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.inputs.capture import Capture
from taf_engine.live.inputs.keyboard import KeyboardInput
from taf_engine.live.inputs.text import TextInput
from taf_engine.live.playhead import Playhead
from taf_engine.live.session import PREVIEW_WORDS, Input, Session, in_background
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.transcripts.journal import is_journal, read_journal
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.timeline import Timeline


@dataclass(frozen=True)
class _Request:
    options: Options
    open_source: Callable[[], Input | None]
    playhead: Playhead | None = None
    """A file has one, and a live run has none."""


class Controller(QObject):
    started = Signal()
    happened = Signal(object)
    """An event for every view. Sentences are numbered on from one run to the next."""
    timed = Signal(object, float)
    """The same event, with the place in the file that had been reached."""
    measured = Signal(float)
    """The length of the file."""
    journal_read = Signal(object, object)
    """Its timeline and its talk."""
    ended = Signal(str)
    """Why the run failed, or nothing."""
    _arrived = Signal(object, float)
    _worker_done = Signal(str)

    def __init__(self, loader: Loader | None = None) -> None:
        super().__init__()
        self.outputs = Outputs(self._notify)
        self.playhead: Playhead | None = None
        self._loader = loader or Loader()
        self._thread: threading.Thread | None = None
        self._controls = Controls()
        self._next: _Request | None = None
        self._source: Input | None = None
        self._keyboard: KeyboardInput | None = None
        self._keeps_journals = True
        self._arrived.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._worker_done.connect(self._finish, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        return self._thread is not None

    @property
    def listening(self) -> bool:
        return self._capture is not None

    @property
    def journal_path(self) -> Path | None:
        """That of the newest run, unless it has ended with nothing to keep."""
        journal = self.outputs.journals.newest
        if journal and (self.running or journal.path.exists()):
            return journal.path
        return None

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
        self._start(_Request(options, lambda: AudioInput(Capture(find_input, name))))

    def start_file(self, options: Options, path: Path, words_per_minute: int) -> None:
        playhead = Playhead()
        if is_journal(path):
            self._start(_Request(options, lambda: self._read_journal(path), playhead))
        else:
            opening = partial(open_input, path, options.source, True, words_per_minute, playhead)
            self._start(_Request(options, opening, playhead))

    def start_sample(self, options: Options, words_per_minute: int) -> None:
        sample = Path(str(files("app.resources") / "sample_talk.txt"))
        self.start_file(options, sample, words_per_minute)

    def change(self, options: Options) -> bool:
        """Go on with other options. False if the run is already ending."""
        if self._controls.stop.is_set():
            return False
        self._controls.requests.put(options)
        return True

    def switch_microphone(self, name: str) -> bool:
        """Go on with another microphone. False if none is live."""
        capture = self._capture
        if capture is None or self._controls.stop.is_set():
            return False
        capture.switch(name)
        return True

    def pause(self, paused: bool) -> None:
        if paused:
            self._controls.paused.set()
        else:
            self._controls.paused.clear()

    def keep_journals(self, on: bool) -> None:
        """Turning them off holds at once, and turning them on from the next run."""
        self._keeps_journals = on
        if not on:
            self.outputs.journals.stop()

    def withdraw(self, sentence: int) -> None:
        """The views lose it at once, with no wait for the worker. It may be of an earlier run."""
        self.publish(Withdrawn(sentence))
        self._controls.requests.put(sentence)

    def publish(self, event: Event) -> None:
        """An event of the operator's own."""
        if self.outputs.send(event):
            self._show(event, 0)

    def stop(self) -> None:
        """Ask the run to finish its last sentence. `ended` follows."""
        self._next = self._keyboard = None
        self._controls.stop.set()

    @property
    def _capture(self) -> Capture | None:
        if isinstance(self._source, AudioInput) and isinstance(self._source.sound, Capture):
            return self._source.sound
        return None

    def _show(self, event: Event, at_s: float) -> None:
        # Its sentence may have been withdrawn while the event waited for this thread.
        if isinstance(event, Withdrawn) or not self.outputs.talk.is_withdrawn(event):
            self.timed.emit(event, at_s)
            self.happened.emit(event)

    def _notify(self, event: Event) -> None:
        self._arrived.emit(event, 0)

    def _start(self, request: _Request) -> None:
        self.stop()
        self._next = request
        if not self.running:
            self._start_next(request)

    def _start_next(self, request: _Request) -> None:
        self._next = None
        self.playhead = request.playhead
        self._controls = Controls()
        live = request.playhead is None
        plan = Plan(journal=live and self._keeps_journals)
        opened = self.outputs.begin(plan, self.outputs.talk.sequel())
        self._thread = in_background(partial(self._work, request, opened), self._worker_done.emit)
        self.started.emit()

    def _work(self, request: _Request, opened: ExitStack) -> None:
        """On the worker's thread, which also ends the outputs, since that waits for the disk."""

        def emit(event: Event) -> None:
            if self.outputs.send(event):
                self._arrived.emit(event, request.playhead.reached_s if request.playhead else 0)

        with opened:
            source = request.open_source()
            if source is None:
                return
            self._source = source
            if isinstance(source, AudioInput | TextInput):
                self.measured.emit(source.duration_s)
            first = self.outputs.talk.first_sentence
            session = Session(
                request.options, source, emit, PREVIEW_WORDS, self._loader, self._controls, first
            )
            session.run()

    def _read_journal(self, path: Path) -> None:
        records = list(read_journal(path, self._notify))
        self.journal_read.emit(Timeline(records), Talk.of(records))

    def _finish(self, failure: str) -> None:
        if self._thread:
            self._thread.join()
        self._thread = self._source = None
        if self._next:
            self._start_next(self._next)
        else:
            self._keyboard = None
            self.ended.emit(failure)
