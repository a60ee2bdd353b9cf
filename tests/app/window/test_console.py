"""The operator's controls, in the real window."""

import json
import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QTableWidgetItem

from app import settings
from app.look import Look
from app.window import stage_controls
from app.window.widgets.editor import Editor
from taf_engine.errors import TafError
from taf_engine.events import Ready
from tests.support.scripted import ScriptedLoader, scripted_models

STORED = {
    "format": 1,
    "current": "Hall",
    "setups": {
        "Hall": {
            "options": {"target": "fr,ro"},
            "microphone": "USB",
            "port": 9000,
            "look": {"lines": 3},
        }
    },
}


def on_stage(window):
    return " ".join(row.layout.text() for row in window.stage.overlay.rows)


def on_page(window, lang="de"):
    return [
        text for _, text, _ in window.outputs.audience.board.changes(lang, 0)["sentences"] if text
    ]


def serve(window):
    window.stage.sharing.port.setValue(0)
    window.stage.sharing.serve.setChecked(True)


def test_a_withdrawn_sentence_leaves_every_view_even_after_the_run(open_window, qtbot, until):
    window = open_window()
    serve(window)
    qtbot.keyClicks(window.editor, "A secret. ")
    until(lambda: on_page(window) == ["A SECRET."] and on_stage(window) == "A SECRET.")
    window.console.run.trigger()
    until(lambda: window.status.label.text() == "Stopped")
    window.console.withdraw.trigger()
    assert (on_page(window), on_stage(window), window.captions.toPlainText().strip()) == (
        [],
        "",
        "",
    )
    assert "secret" not in window.futures.toPlainText().lower()


def test_what_was_said_while_the_page_was_off_never_reaches_it(open_window, qtbot, until):
    window = open_window()
    qtbot.keyClicks(window.editor, "Sound check. ")
    until(lambda: on_stage(window) == "SOUND CHECK.")
    serve(window)
    qtbot.keyClicks(window.editor, "Welcome. ")
    until(lambda: on_page(window) == ["WELCOME."])
    assert window.console.audience.text() == "Audience: 0 local"


def test_shortcuts_blank_the_screen_and_a_notice_reaches_it(open_window, qtbot, until):
    window = open_window()
    until(window.isActiveWindow)
    qtbot.keyClicks(window.editor, "Hello. ")
    until(lambda: on_stage(window))
    qtbot.keyClick(
        window.editor,
        Qt.Key.Key_B,
        Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier,
    )
    assert on_stage(window) == ""
    qtbot.keyClicks(window.console.notice, "<b>Back at 3")
    qtbot.keyClick(window.console.notice, Qt.Key.Key_Return)
    assert on_stage(window) == "<b>Back at 3"
    window.console.notice.clear()
    assert on_stage(window) == ""
    assert window.console.blank in window.tray.contextMenu().actions()


def test_captions_go_on_while_another_language_loads_and_after_it_fails(open_window, qtbot, until):
    release = threading.Event()

    class SlowLoader(ScriptedLoader):
        def load(self, options, emit, speech):
            if "hu" in options.targets:
                release.wait(60)
                raise TafError("No model for Hungarian.")
            return self.models

    window = open_window(SlowLoader())
    qtbot.keyClicks(window.editor, "One. ")
    until(lambda: on_stage(window) == "ONE.")
    window.toolbar.target.setCurrentText("Hungarian")
    qtbot.keyClicks(window.editor, "Two. ")
    until(lambda: on_stage(window) == "ONE. TWO.")
    release.set()
    until(lambda: window.options.target == "de")
    assert window.notices.label.text() == "No model for Hungarian. The run goes on as before."
    window.toolbar.others["fr"].trigger()
    until(lambda: window.outputs.audience.board.offered("fr") == "fr")
    qtbot.keyClicks(window.editor, "Three. ")
    until(lambda: "DE  THREE.\nFR  THREE." in window.captions.toPlainText().replace("\u2028", "\n"))


class FussyLoader(ScriptedLoader):
    """Fails for Hungarian and for wait-k, once it is released."""

    def __init__(self, models=None):
        super().__init__(models)
        self.release = threading.Event()

    def load(self, options, emit, speech):
        if "hu" in options.targets or options.policy == "wait-k":
            self.release.wait(60)
            raise TafError("No such model.")
        return self.models


def test_a_change_that_fails_restores_every_option(open_window, qtbot, until):
    loader = FussyLoader()
    window = open_window(loader)
    before = window.options
    qtbot.keyClicks(window.editor, "One. ")
    until(lambda: on_stage(window) == "ONE.")
    window.toolbar.policy.setCurrentText("wait-k")
    window.console.pace.setValue(4)
    assert (window.options.policy, window.options.wait) == ("wait-k", 6)
    loader.release.set()
    until(lambda: window.options == before)
    assert (window.toolbar.policy.currentText(), window.console.pace.value()) == ("anchored", 2)


def test_a_change_that_follows_a_failed_one_is_shown(open_window, qtbot, until):
    loader = FussyLoader()
    window = open_window(loader)
    qtbot.keyClicks(window.editor, "One. ")
    until(lambda: on_stage(window) == "ONE.")
    window.toolbar.target.setCurrentText("Hungarian")
    window.toolbar.target.setCurrentText("French")
    french = {"check_params_cb": lambda event: event.type == "ready" and event.targets == ("fr",)}
    with qtbot.waitSignal(window._controller.happened, timeout=30_000, **french):
        loader.release.set()
    assert (window.options.target, window.toolbar.target.currentText()) == ("fr", "French")


def test_a_change_that_fails_leaves_the_language_automatic(open_window):
    window = open_window(source="auto", target="fr")
    in_force = replace(window.options, source="en", target="de")
    window._controller.happened.emit(Ready((), "cpu", "en", ("de",), True, in_force))
    assert window.options == replace(in_force, source="auto")
    assert window.toolbar.source.currentText() == "Automatic"


def test_one_control_makes_a_live_run_faster(open_window, qtbot, until):
    articles = {"the": "DIE", "big": "DIE", "cat": "DIE", "dog": "DER"}
    models = scripted_models(
        lambda text: f"{articles[text.split()[-1]]} X", lambda _: [" cat", " cat", " cat", " dog"]
    )
    window = open_window(ScriptedLoader(models))
    qtbot.keyClicks(window.editor, "the ")
    until(lambda: "80%" in window.captions.toPlainText())
    assert on_stage(window) == ""
    with qtbot.waitSignal(
        window._controller.happened,
        timeout=30_000,
        check_params_cb=lambda event: event.type == "ready",
    ):
        window.console.pace.setValue(1)
    qtbot.keyClicks(window.editor, "big ")
    until(lambda: on_stage(window).startswith("DIE"))


def test_the_glossary_can_be_edited_while_live(open_window, qtbot, until, tmp_path):
    path = tmp_path / "terms.csv"
    path.write_text("en;de;note\ncat;Mieze;keep me\n")
    window = open_window(glossary=str(path))

    def changed(edit):
        ready = {"timeout": 30_000, "check_params_cb": lambda event: event.type == "ready"}
        with qtbot.waitSignal(window._controller.happened, **ready):
            edit()

    qtbot.keyClicks(window.editor, "A cat. ")
    until(lambda: on_stage(window) == "A Mieze.")
    window.console.glossary.trigger()
    window.glossary.table.setItem(1, 1, QTableWidgetItem("<i>Kater</i>"))
    changed(window.glossary.save.click)
    assert path.read_text("utf-8-sig") == "en;de;note\ncat;<i>Kater</i>;keep me\n"
    qtbot.keyClicks(window.editor, "My cat. ")
    until(lambda: "MY <i>Kater</i>." in window.captions.toPlainText())
    changed(lambda: path.write_text("en;de\ncat;a;b\n"))
    assert "row 2" in window.notices.label.text()
    window.glossary.save.click()
    assert "Another program has changed" in window.glossary.state.text()


def test_on_wayland_the_caption_window_stands_in(open_window, monkeypatch):
    monkeypatch.setattr(stage_controls, "overlay_is_possible", lambda: False)
    window = open_window()
    window.console.overlay.trigger()
    assert (window.stage.overlay.isVisible(), window.stage.caption_window.isVisible()) == (
        False,
        True,
    )
    assert "Wayland" in window.notices.label.text()


def test_named_settings_persist_and_the_command_line_wins(open_window, config):
    config.mkdir()
    (config / "settings.json").write_text(json.dumps(STORED))
    window = open_window()
    assert (window.options.targets, window.toolbar.microphone, window.stage.look.lines) == (
        ("fr", "ro"),
        "USB",
        3,
    )
    window.setups.save("Foyer")
    window.stage.look_dialog.editors["lines"].setValue(1)
    window.setups.choose("Hall")
    assert window.stage.overlay.look == Look(lines=3)
    window.close()
    assert settings.load().setups["Foyer"].look == replace(window.stage.look, lines=1)
    assert open_window(target="de").options.targets == ("de",)


@pytest.mark.parametrize(
    "text",
    [
        "{",
        "[]",
        json.dumps(STORED | {"format": 2}),
        json.dumps(STORED).replace('"lines": 3', '"y": 900'),
    ],
)
def test_settings_that_cannot_be_read_are_named_and_left_alone(open_window, config, text):
    config.mkdir()
    (config / "settings.json").write_text(text)
    window = open_window()
    assert "settings.json" in window.notices.label.text()
    window.close()
    assert (config / "settings.json").read_text() == text


def test_the_editor_feeds_only_what_the_input_method_has_confirmed(qtbot, qapp):
    editor, fed = Editor(), []
    qtbot.addWidget(editor)
    editor.edited.connect(fed.append)
    # Composing, picking a candidate, confirming it, giving up another,
    # and confirming while still composing.
    steps = [
        ("k", ""),
        ("きょう", ""),
        ("京", ""),
        ("", "今日"),
        ("ば。 ", ""),
        ("", ""),
        ("はれ", "は"),
        ("", "晴れ。"),
    ]
    for composing, confirmed in steps:
        event = QInputMethodEvent(composing, [])
        event.setCommitString(confirmed)
        qapp.sendEvent(editor, event)
        assert editor.textCursor().block().layout().preeditAreaText() == composing
    assert fed == ["今日", "今日は", "今日は晴れ。"]
