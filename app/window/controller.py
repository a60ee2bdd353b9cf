"""Between the window and the worker thread. The window's thread never loads or runs a model."""

import threading
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from app.devices.microphone import find_input
from app.outputs.fan_out import Outputs
from app.outputs.journal import recover
from app.outputs.output import Plan
from app.window.typed_text import TypedText
from taf_engine.events import Event, Heard, Notice, Ready, Withdrawn
from taf_engine.live.controls import Controls
from taf_engine.live.files import open_input
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.inputs.capture import Capture
from taf_engine.live.inputs.text import TextInput
from taf_engine.live.playhead import Playhead
from taf_engine.live.session import PREVIEW_WORDS, Input, Session, in_background
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.transcripts.journal import is_journal
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.timeline import Timeline


@dataclass(frozen=True)
class _Live:
    options: Options
    microphone: str | None
    """Empty for the default one, and None for the keyboard."""


@dataclass(frozen=True)
class _File:
    options: Options
    path: Path
    words_per_minute: int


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
    reverted = Signal(object, object)
    """A new input has failed, so the talk goes on with these options and this microphone."""
    ended = Signal(str)
    """Why the run failed, or nothing."""
    _arrived = Signal(object, float)
    _input_done = Signal(str)
    _outputs_done = Signal(str)

    def __init__(self, loader: Loader | None = None) -> None:
        super().__init__()
        self.outputs = Outputs(self._notify)
        self.typed = TypedText()
        self.playhead: Playhead | None = None
        self._loader = loader or Loader()
        self._thread: threading.Thread | None = None
        self._controls = Controls()
        self._opened = ExitStack()
        self._source: Input | None = None
        self._live: _Live | None = None
        """The input of a live talk, until Stop."""
        self._former: _Live | None = None
        """The input before it, until this one has given a word."""
        self._next: _Live | _File | None = None
        """In a live talk, its next input. Otherwise the next run."""
        self._keeps_journals = True
        self._arrived.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._input_done.connect(self._after_input, Qt.ConnectionType.QueuedConnection)
        self._outputs_done.connect(self._after_run, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        return self._thread is not None

    @property
    def live(self) -> bool:
        """Whether a talk is being spoken or typed."""
        return self._live is not None

    @property
    def paused(self) -> bool:
        """By the console, or by the player of a file."""
        return self._controls.paused.is_set() or bool(self.playhead and not self.playhead.playing)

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

    def start_live(self, options: Options, microphone: str | None) -> None:
        """With no `microphone`, from the keyboard. A talk that is live goes on with this input."""
        self._start(_Live(options, microphone))

    def start_file(self, options: Options, path: Path, words_per_minute: int) -> None:
        """In place of any other file. A live talk must have been stopped."""
        assert not self.live
        self._start(_File(options, path, words_per_minute))

    def change(self, options: Options) -> bool:
        """Go on with other options. False if the input is already ending."""
        if self._controls.stop.is_set():
            return False
        self._controls.requests.put(options)
        return True

    def switch_microphone(self, name: str) -> bool:
        """Go on with another microphone. False if none is live."""
        capture = self._capture
        if not self._live or capture is None or self._controls.stop.is_set():
            return False
        capture.switch(name)
        self._live = replace(self._live, microphone=name)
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
        self.typed.withdraw(sentence)
        self._controls.requests.put(sentence)

    def publish(self, event: Event) -> None:
        """An event of the operator's own."""
        if self.outputs.send(event):
            self._show(event, 0)

    def stop(self) -> None:
        """Ask the run to finish its last sentence. `ended` follows."""
        self._live = self._next = None
        self._end_input()

    @property
    def _capture(self) -> Capture | None:
        if isinstance(self._source, AudioInput) and isinstance(self._source.sound, Capture):
            return self._source.sound
        return None

    def _show(self, event: Event, at_s: float) -> None:
        if isinstance(event, Heard):
            self._former = None
        elif isinstance(event, Ready) and event.options and self._live:
            self._live = replace(self._live, options=event.options)
        # Its sentence may have been withdrawn while the event waited for this thread.
        if isinstance(event, Withdrawn) or not self.outputs.talk.is_withdrawn(event):
            self.timed.emit(event, at_s)
            self.happened.emit(event)

    def _notify(self, event: Event) -> None:
        self._arrived.emit(event, 0)

    def _start(self, request: _Live | _File) -> None:
        if self.running:
            self._next = request
            self._end_input()
        else:
            self._begin_run(request)

    def _end_input(self) -> None:
        self.typed.close()
        self._controls.stop.set()

    def _begin_run(self, request: _Live | _File) -> None:
        live = isinstance(request, _Live)
        self.playhead = None if live else Playhead()
        self._controls = Controls()
        self._former = None
        plan = Plan(journal=live and self._keeps_journals)
        self._opened = self.outputs.begin(plan, self.outputs.talk.sequel())
        self._play(request)
        self.started.emit()

    def _go_on_with(self, request: _Live | _File) -> None:
        """The talk keeps its journal, its clock and any pause."""
        self._controls = Controls(paused=self._controls.paused)
        self.outputs.change_input()
        self._play(request)

    def _play(self, request: _Live | _File) -> None:
        self._next = None
        self._live = request if isinstance(request, _Live) else None
        if self._live and self._live.microphone is None:
            self._source = self.typed.open()
        self._thread = in_background(partial(self._work, request), self._input_done.emit)

    def _work(self, request: _Live | _File) -> None:
        """On the worker's thread."""

        def emit(event: Event) -> None:
            if self.outputs.send(event):
                self._arrived.emit(event, self.playhead.reached_s if self.playhead else 0)

        source = self._source = self._open_source(request)
        if source is None:
            return
        if isinstance(source, AudioInput | TextInput):
            self.measured.emit(source.duration_s)
        first = self.outputs.talk.next_sentence
        session = Session(
            request.options, source, emit, PREVIEW_WORDS, self._loader, self._controls, first
        )
        session.run()

    def _open_source(self, request: _Live | _File) -> Input | None:
        """A journal needs none: the player gets all of it at once."""
        match request:
            case _Live(microphone=str(name)):
                return AudioInput(Capture(find_input, name))
            case _File(path=path) if is_journal(path):
                records = list(recover(path, self._notify))
                self.journal_read.emit(Timeline(records), Talk.of(records))
                return None
            case _File(options, path, words_per_minute):
                return open_input(path, options.source, True, words_per_minute, self.playhead)
        return self._source  # the keyboard

    def _after_input(self, failure: str) -> None:
        self._join()
        self._source = None
        self.typed.take_back()
        former, self._former = self._former, None
        if self._live and self._next:
            self._former = former if failure else self._live
            self._go_on_with(self._next)
        elif self._live and former and failure:
            self._show(Notice(f"{failure} The run goes on as before."), 0)
            self._go_on_with(former)
            self.reverted.emit(former.options, former.microphone)
        else:
            self._live = None
            # Ending the outputs waits for the disk.
            self._thread = in_background(
                self._opened.close, lambda own: self._outputs_done.emit(failure or own)
            )

    def _after_run(self, failure: str) -> None:
        self._join()
        if self._next:
            self._begin_run(self._next)
        else:
            self.ended.emit(failure)

    def _join(self) -> None:
        if self._thread:
            self._thread.join()
        self._thread = None
