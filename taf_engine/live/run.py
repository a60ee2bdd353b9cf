"""What an input plays into: an engine that follows the operator's requests."""

from collections.abc import Callable
from dataclasses import replace

from taf_engine.engine import Engine
from taf_engine.errors import Cancelled, TafError, first_line
from taf_engine.events import Emit, Notice, Ready
from taf_engine.live.controls import Controls
from taf_engine.live.file_watch import FileWatch
from taf_engine.live.loading import Change, Loading
from taf_engine.live.supervision import Supervisor
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.protocols import Models
from taf_engine.text.languages import AUTO, language
from taf_engine.text.terms import terms_in


class Run:
    def __init__(
        self, options: Options, speech: bool, loader: Loader, controls: Controls, emit: Emit
    ) -> None:
        self.emit = emit
        self.controls = controls
        self.stop = controls.stop
        self.paused = controls.paused
        self.supervise = Supervisor(emit)
        self._first_options = options
        self._requests = controls.requests
        self._glossary = FileWatch(options.glossary)
        self._loading = Loading(speech, loader, controls.stop)
        models = self._loading.load(options, emit)
        self.engine = Engine(self._loading.for_engine(options), models, emit, 0, self.supervise)
        self._apply(options, models)

    def close(self) -> None:
        self._loading.close()

    def settle_language(self, source: str) -> None:
        self.emit(Notice(f"The speech is in {language(source).name}."))
        changes = self._loading.changes
        newest = changes[-1].options if changes else self.options
        try:
            self._settle(replace(newest, source=source))
        except TafError as error:
            # No change could be tried in full until now, and one that fails must not end the run.
            if newest == self._first_options:
                raise
            self._settle(replace(self._first_options, source=source))
            self._revert(str(error))

    def attend(self, idle: Callable[[], None] = lambda: None) -> None:
        """Carry out the operator's requests.

        In a pause this waits, and tells `idle` of each moment that passes.
        """
        self.serve()
        while self.paused.is_set() and not self.stop.is_set():
            self.stop.wait(0.02)
            self.serve()
            idle()

    def _settle(self, options: Options) -> None:
        self._apply(options, self._loading.load_for_waiting_speech(options, self.emit))

    def serve(self) -> None:
        """Carry out the requests, and wait for nothing."""
        for _ in range(self._requests.qsize()):
            request = self._requests.get()
            if isinstance(request, int):
                self.engine.withdraw(request)
            elif request.source == AUTO:
                self._begin_change(replace(request, source=self.options.source))
            else:
                self._begin_change(request)
        if not self._loading.changes and self._glossary.has_changed(self.options.glossary):
            self._begin_change(self.options)
        change = self._loading.finished_change(self.emit)
        if change:
            self._end_change(change)

    def _begin_change(self, options: Options) -> None:
        self._glossary = FileWatch(options.glossary)
        self._loading.begin_change(options)

    def _end_change(self, change: Change) -> None:
        match change.models.exception():
            case None:
                self._apply(change.options, change.models.result())
            case Cancelled():
                pass
            case TafError() as error:
                self._revert(str(error))
            case error:
                self._revert(f"The change failed: {first_line(error)}")

    def _apply(self, options: Options, models: Models) -> None:
        self.options = options
        self.models = models
        self.engine.configure(self._loading.for_engine(options), models)
        if models.recogniser:
            given = models.glossary.spellings(options.source)
            models.recogniser.expect([*terms_in(models.notes), *given])
        self.emit(self._ready(reverted=False))

    def _revert(self, reason: str) -> None:
        self.emit(Notice(f"{reason} The run goes on as before."))
        self.emit(self._ready(reverted=True))

    def _ready(self, reverted: bool) -> Ready:
        models, options = self.models, self.options
        return Ready(
            models.names,
            models.device,
            options.source,
            options.targets,
            reverted,
            options,
            models.listening,
        )
