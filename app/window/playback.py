"""Connecting the controller to the player, the journal's controls and the exports."""

from PySide6.QtCore import QObject

from app.window.controller import Controller
from app.window.file_menu import Files
from app.window.panels import Panels
from app.window.player import Player
from taf_engine.transcripts.talk import Talk
from taf_engine.transcripts.timeline import Timeline


class Playback(QObject):
    def __init__(self, panels: Panels, controller: Controller) -> None:
        super().__init__(panels)
        self.player = Player(panels.player_bar)
        self.files = Files(panels)
        self._panels = panels
        self._controller = controller
        views = (panels.captions, panels.futures)
        for view in views:
            self.player.shown.connect(view.show_event)
            self.player.cleared.connect(view.clear)
        panels.captions.withdrawal_asked.connect(self._withdraw)
        panels.toolbar.file.setMenu(self.files.menu)
        panels.recovery.play_asked.connect(self.files.chosen)
        panels.recovery.export_asked.connect(self.files.export_journal)
        self.files.take_drops(panels, *(view.viewport() for view in (*views, panels.editor)))
        self.files.journals.keep.toggled.connect(self._keep_journals)
        controller.started.connect(self._begin)
        controller.timed.connect(self.player.take)
        controller.measured.connect(self._take_duration)
        controller.journal_read.connect(self._replay)
        controller.ended.connect(self._end)

    def close(self) -> None:
        self.player.close()
        self.files.close()

    def _begin(self) -> None:
        self.files.talk = self._controller.outputs.talk
        if self._controller.playhead:
            self.player.follow(self._controller.playhead, self.files.talk)
        else:
            self.player.close()
        self._show_journal()

    def _take_duration(self, seconds: float) -> None:
        self.player.duration_s = seconds

    def _replay(self, timeline: Timeline, talk: Talk) -> None:
        self.files.talk = talk
        self.player.replay(timeline)

    def _end(self) -> None:
        self.player.finish()
        if not self.files.talk.sentences and not self.player.is_journal:
            self.player.close()
        self._show_journal()

    def _withdraw(self, sentence: int) -> None:
        if self.player.is_journal:
            self._panels.notices.add(
                "A journal is shown as it was. Nothing can be withdrawn from it."
            )
        else:
            self._controller.withdraw(sentence)

    def _keep_journals(self, on: bool) -> None:
        self._controller.keep_journals(on)
        self._show_journal()

    def _show_journal(self) -> None:
        kept = self.files.journals.keep.isChecked()
        self._panels.status.show_journal(self._controller.journal_path, kept)
