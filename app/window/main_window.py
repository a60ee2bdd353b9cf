"""The main window: it connects the widgets to the controller."""

from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QSystemTrayIcon

from app.settings import KEPT_OPTIONS, Setup
from app.window.controller import Controller
from app.window.dialogs.glossary import GlossaryDialog
from app.window.dialogs.models import ModelsDialog
from app.window.panels import Panels
from app.window.playback import Playback
from app.window.stage_controls import StageControls
from app.window.widgets.setups import SetupMenu
from taf_engine.addresses import is_address
from taf_engine.errors import TafError
from taf_engine.events import Announcement, Blank, Event, Ready
from taf_engine.options import Options
from taf_engine.text.languages import AUTO
from taf_engine.transcripts.read.glossary_file import read_glossary


class Window(Panels):
    def __init__(self, given: Mapping[str, Any], controller: Controller) -> None:
        """The options that are `given` override the stored ones."""
        super().__init__()
        self.options = Options(**given)
        """The operator's choice. The widgets only show it, and a run is told of each change."""
        self._follows_run = False  # from a change that failed until the operator's next
        self._controller = controller
        self._typing_starts = True
        self._closing = False
        self.outputs = controller.outputs
        self.stage = StageControls(self.console, self.outputs.audience)
        self.glossary = GlossaryDialog(lambda: self.options, self)
        self.models = ModelsDialog(lambda: self.options, self)
        self.setups = SetupMenu(self.console.setups, self._setup)
        self.tray = QSystemTrayIcon(self.windowIcon(), self)
        self.playback = Playback(self, controller)
        self.files = self.playback.files
        if self.options.notes:
            self.files.inputs.add(Path(self.options.notes))
        if is_address(self.options.lm):
            self.status.show_text(f"The transcript will be sent to {self.options.lm} for futures.")
        self._connect_input()
        self._connect_console()
        self._fill_tray()
        stored = self.setups.restore()
        self._take_setup(replace(stored, options={**stored.options, **given}))

    def play_file(self, path: Path) -> None:
        if self._may_play():
            self.files.inputs.add(path)
            self._controller.start_file(self.options, path, self.files.rate)

    def closeEvent(self, event: QCloseEvent) -> None:
        """The window closes only once the worker has ended."""
        if self._controller.running:
            self._closing = True
            self._stop()
            event.ignore()
        else:
            self.setups.save()
            self.outputs.close()
            self.stage.close()
            self.glossary.close()
            self.models.shut_down()
            self.playback.close()
            self.tray.hide()

    def _connect_input(self) -> None:
        self.toolbar.start.clicked.connect(self._start_or_stop)
        self.toolbar.sample.clicked.connect(self._play_sample)
        self.files.chosen.connect(self.play_file)
        self.toolbar.changed.connect(self._choose)
        self.toolbar.input.currentIndexChanged.connect(self._follow_input)
        self.editor.edited.connect(self._type)
        self._controller.started.connect(self._show_start)
        self._controller.happened.connect(self._show_event)
        self._controller.reverted.connect(self._show_former_input)
        self._controller.ended.connect(self._show_end)
        self._controller.typed.replaced.connect(self.editor.replace_text)
        problems = (self.editor.refused, self.setups.failed, self.stage.noticed, self.files.noticed)
        for problem in problems:
            problem.connect(self.notices.add)
        meter = QTimer(self, interval=50)
        meter.timeout.connect(lambda: self.toolbar.meter.show_level(self._controller.level))
        meter.timeout.connect(self._show_pause)  # which the player, too, may begin or end
        meter.start()

    def _connect_console(self) -> None:
        console = self.console
        controller = self._controller
        console.run.triggered.connect(self._start_or_stop)
        console.pause.setEnabled(False)
        console.pause.toggled.connect(controller.pause)
        console.pause.toggled.connect(self._show_pause)
        console.blank.toggled.connect(lambda on: controller.publish(Blank(on)))
        console.announced.connect(lambda text: controller.publish(Announcement(text)))
        console.withdraw.triggered.connect(self.captions.withdraw_last)
        console.changed.connect(self._choose)
        console.glossary.triggered.connect(self.glossary.show)
        console.notes.triggered.connect(self._ask_for_notes)
        console.no_notes.triggered.connect(lambda: self._take_notes(""))
        console.models.triggered.connect(self.models.show)
        self.glossary.chosen.connect(self._take_glossary)
        self.setups.chosen.connect(self._take_setup)

    def _fill_tray(self) -> None:
        console = self.console
        menu = QMenu(self)
        menu.addActions(
            [console.run, console.pause, console.blank, console.withdraw, console.overlay]
        )
        menu.addAction("Show the console", self.showNormal).triggered.connect(self.activateWindow)
        menu.addAction("Quit", self.close)
        self.tray.setContextMenu(menu)
        self.tray.setToolTip("TAF Captions")
        self.tray.setVisible(QSystemTrayIcon.isSystemTrayAvailable())

    def _setup(self) -> Setup:
        kept = {name: getattr(self.options, name) for name in KEPT_OPTIONS}
        port = self.stage.sharing.port.value()
        journal = self.files.journals.keep.isChecked()
        return Setup(kept, self.toolbar.microphone, port, self.stage.look, journal)

    def _take_setup(self, setup: Setup) -> None:
        self.stage.set_look(setup.look)
        self.stage.sharing.port.setValue(setup.port)
        self.files.journals.keep.setChecked(setup.journal)
        kept = {name: setup.options.get(name, getattr(Options, name)) for name in KEPT_OPTIONS}
        self._choose(kept | {"glossary": _absolute(kept["glossary"])})
        self._show_options()
        self.toolbar.choose_input(setup.microphone)

    def _take_glossary(self, name: str) -> None:
        """One that cannot be read is never taken, and so never stored."""
        options = replace(self.options, glossary=_absolute(name))
        try:
            if options.source != AUTO:  # or else only a run can tell
                read_glossary(options)
        except TafError as error:
            self.notices.add(f"{error} The glossary is not used.")
            return
        self._choose({"glossary": options.glossary})
        self._show_options()

    def _ask_for_notes(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "A talk's title, speakers and abstract")
        if name:
            self.files.inputs.add(Path(name))
            self._take_notes(name)

    def _take_notes(self, name: str) -> None:
        self._choose({"notes": name})
        self._show_options()

    def _choose(self, changes: Mapping[str, Any]) -> None:
        """Take the operator's changes to the options, and pass them on to a run."""
        # A run finds its language only at its start.
        turns_automatic = changes.get("source") == AUTO and self.options.source != AUTO
        self.options = replace(self.options, **changes)
        self._follows_run = False
        self._typing_starts = True
        if self.options.glossary:
            self.files.inputs.add(Path(self.options.glossary))
        if not self._controller.running:
            return
        goes_on = not turns_automatic and self._controller.change(self.options)
        if not goes_on and self._controller.live:
            self._start()

    def _follow_run(self, ready: Ready) -> None:
        """After a change has failed, take the options that are in force.

        A later change may still be loading, so this goes on until the operator chooses again.
        """
        self._follows_run |= ready.reverted
        if self._follows_run and ready.options:
            source = AUTO if self.options.source == AUTO else ready.options.source
            self.options = replace(ready.options, source=source)
            self._show_options()

    def _show_former_input(self, options: Options, microphone: str | None) -> None:
        self.options = options
        self._show_options()
        with QSignalBlocker(self.toolbar.input):
            self.toolbar.choose_input(microphone)
        self.editor.setVisible(microphone is None)

    def _show_pause(self) -> None:
        self.status.show_paused(self._controller.paused)

    def _show_options(self) -> None:
        self.toolbar.show_options(self.options)
        self.console.show_options(self.options)
        glossary = self.options.glossary
        self.status.glossary.setText(f"Glossary: {Path(glossary).name}" if glossary else "")
        notes = self.options.notes
        self.status.notes.setText(f"Notes: {Path(notes).name}" if notes else "")

    def _start_or_stop(self) -> None:
        if self._controller.running:
            self._stop()
        else:
            self._start()

    def _start(self) -> None:
        self._controller.start_live(self.options, self.toolbar.microphone)
        if self.toolbar.microphone is None:
            self.editor.setFocus()

    def _stop(self) -> None:
        self._typing_starts = False
        self.status.show_text("Finishing…")
        self._controller.stop()

    def _may_play(self) -> bool:
        """A slip of the mouse must not end a talk."""
        if self._controller.live:
            self.notices.add("Nothing else plays during a live talk. Press Stop first.")
        return not self._controller.live

    def _play_sample(self) -> None:
        if self._may_play():
            self.options = replace(self.options, source="en")
            self._follows_run = False
            self._show_options()
            self.play_file(Path(str(files("app.resources") / "sample_talk.txt")))

    def _follow_input(self) -> None:
        self._typing_starts = True
        microphone = self.toolbar.microphone
        self.editor.setVisible(microphone is None)
        if not self._controller.live:
            return
        if microphone is None or not self._controller.switch_microphone(microphone):
            self._start()

    def _type(self, text: str) -> None:
        self._controller.typed.edit(text)
        if not self._controller.running and self._typing_starts and text.strip():
            self._start()

    def _show_start(self) -> None:
        self.notices.clear()
        self.futures.clear()
        self.status.show_text("Starting…")
        # Another file must not end a pause.
        self._controller.pause(self.console.pause.isChecked())
        self.console.pause.setEnabled(True)
        self.toolbar.show_running(True, locked=not self._controller.live)
        self.editor.setVisible(self.toolbar.microphone is None and self._controller.live)
        self.setups.save()

    def _show_event(self, event: Event) -> None:
        if isinstance(event, Ready):
            self._follow_run(event)
        for view in (self.stage, self.notices, self.status):
            view.show_event(event)

    def _show_end(self, failure: str) -> None:
        # After a failure, each key press must not try again.
        self._typing_starts = not failure
        self.console.pause.setChecked(False)
        self.console.pause.setEnabled(False)
        self.toolbar.show_running(False, locked=False)
        is_journal = self.playback.player.is_journal
        self.editor.setVisible(self.toolbar.microphone is None and not is_journal)
        self.status.show_text("A journal, as it was shown" if is_journal else "Stopped")
        if failure:
            self.notices.add(failure)
        if self._closing:
            self.close()


def _absolute(name: str) -> str:
    """A stored name must hold in any working folder."""
    return str(Path(name).resolve()) if name else ""
