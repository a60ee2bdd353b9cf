"""The controls of what the room sees: the overlay, the caption window and the audience page."""

from PySide6.QtCore import QObject, Signal

from app.look import Look
from app.outputs.audience.output import Audience
from app.outputs.stage.screens import CaptionWindow, Overlay, chosen_screen, overlay_is_possible
from app.window.dialogs.look import LookDialog
from app.window.dialogs.sharing import SharingDialog
from app.window.widgets.console import Console
from taf_engine.events import Event


class StageControls(QObject):
    noticed = Signal(str)

    def __init__(self, console: Console, audience: Audience) -> None:
        super().__init__()
        self.look = Look()
        self.overlay = Overlay(self.look)
        self.caption_window = CaptionWindow(self.look)
        self.look_dialog = LookDialog(console)
        self.sharing = SharingDialog(audience, console)
        self._console = console
        console.overlay.toggled.connect(self._show_overlay)
        console.unlock.toggled.connect(self._unlock)
        console.caption_window.toggled.connect(self._show_caption_window)
        console.look.triggered.connect(self.look_dialog.show)
        console.audience.triggered.connect(self.sharing.show)
        self.caption_window.closed.connect(lambda: console.caption_window.setChecked(False))
        self.sharing.described.connect(console.show_audience)
        for editor in (self.look_dialog.changed, self.overlay.moved):
            editor.connect(self.set_look)

    def set_look(self, look: Look) -> None:
        self.look = look
        for view in (self.overlay, self.caption_window, self.look_dialog):
            view.set_look(look)

    def show_event(self, event: Event) -> None:
        for view in (self.overlay, self.caption_window):
            view.show_event(event)

    def close(self) -> None:
        for window in (self.overlay, self.caption_window, self.look_dialog, self.sharing):
            window.close()

    def _show_overlay(self, on: bool) -> None:
        if on and not overlay_is_possible():
            self.noticed.emit(
                "Wayland lets no window stay on top, so the caption window has opened. "
                "The overlay needs XWayland, and the X libraries that the README lists."
            )
            self._console.overlay.setChecked(False)
            self._console.caption_window.setChecked(True)
        else:
            self.overlay.setVisible(on)

    def _unlock(self, on: bool) -> None:
        self.overlay.set_locked(not on)
        if on:
            self._console.overlay.setChecked(True)

    def _show_caption_window(self, on: bool) -> None:
        if on and self.look.screen:
            self.caption_window.move(chosen_screen(self.look).availableGeometry().topLeft())
        self.caption_window.setVisible(on)
