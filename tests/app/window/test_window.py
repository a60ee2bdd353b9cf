"""The real window and worker thread, with scripted models."""

import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog

from app.window import controller
from taf_engine.errors import TafError
from taf_engine.events import Lag, Progress, Ready
from taf_engine.models.loader import Loader
from tests.support.scripted import ScriptedLoader, scripted_models
from tests.support.scripted_speech import ScriptedRecogniser


def shown(window):
    return window.captions.toPlainText()


def test_typing_gives_committed_and_pending_words_and_the_vote(open_window, qtbot, until):
    window = open_window(
        ScriptedLoader(scripted_models(futures=lambda _: [" cats", " cats", " cats", " dogs"]))
    )
    qtbot.keyClicks(window.editor, "we like te")
    until(lambda: "WE LIKE CATS\u202f60%" in shown(window))
    until(lambda: "like cats ×3" in window.futures.toPlainText())
    qtbot.keyClicks(window.editor, "a")
    qtbot.keyClick(window.editor, Qt.Key.Key_Return)
    until(lambda: shown(window) == "we like tea\nWE LIKE TEA")


def test_the_next_word_is_guessed_while_it_is_being_typed(open_window, qtbot, until):
    models = scripted_models()
    models.language_model.guesses = {"we": ("like", 0.5)}
    window = open_window(ScriptedLoader(models))
    qtbot.keyClicks(window.editor, "we ha")
    until(lambda: "WE LIKE\u202f50%" in shown(window))
    qtbot.keyClicks(window.editor, "te\r")
    until(lambda: shown(window) == "we hate\nWE HATE")


def test_editing_a_finished_word_restarts_the_sentence(open_window, qtbot, until):
    window = open_window()
    qtbot.keyClicks(window.editor, "we like ")
    until(lambda: "WE LIKE" in shown(window))
    for _ in "ike ":
        qtbot.keyClick(window.editor, Qt.Key.Key_Backspace)
    qtbot.keyClicks(window.editor, "ove it.")
    until(lambda: shown(window).strip() == "we love it.\nWE LOVE IT.")


def test_pasted_markup_stays_text(open_window, until):
    window = open_window(ScriptedLoader(scripted_models(str, lambda _: [" <i>a</i>", " <i>b</i>"])))
    QApplication.clipboard().setText("Use <b>bold</b> &amp; more. Then <u>this one ")
    window.editor.paste()
    until(lambda: "one <i>a</i>" in window.futures.toPlainText())
    assert "<u>this" in window.futures.toPlainText()
    assert shown(window).count("Use <b>bold</b> &amp; more.") == 2


def test_the_sample_talk_plays_with_one_click(open_window, until):
    window = open_window()
    window.toolbar.sample.click()
    until(lambda: "GOOD EVENING," in shown(window))
    window.toolbar.start.click()
    until(lambda: window.status.label.text() == "Stopped")


def test_the_window_works_while_models_load_and_then_catches_up(open_window, qtbot, until):
    loaded = threading.Event()

    class SlowLoader(ScriptedLoader):
        def load(self, options, emit, speech):
            while not loaded.wait(0.01):
                emit(Progress("Converting a model", 0.5))
            return self.models

    window = open_window(SlowLoader())
    qtbot.keyClicks(window.editor, "typed ")
    until(lambda: "Converting a model" in window.status.label.text())
    qtbot.keyClicks(window.editor, "early ")
    loaded.set()
    until(lambda: "TYPED EARLY" in shown(window))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"source": "fi", "target": "hu", "mt": "google-t5/t5-small"}, "Finnish to Hungarian"),
        ({"mt": "no/such/model"}, "Cannot use the model"),
    ],
)
def test_a_failure_gives_a_notice_and_keeps_the_typed_text(
    open_window, qtbot, until, options, message
):
    window = open_window(Loader(), **options)
    qtbot.keyClicks(window.editor, "my words ")
    until(lambda: message in window.notices.label.text())
    assert window.notices.isVisible()
    assert (window.editor.toPlainText(), window.toolbar.start.text()) == ("my words ", "&Start")


def test_a_missing_file_or_microphone_gives_a_notice(open_window, until, tmp_path, monkeypatch):
    def none(name):
        raise TafError("No microphone was found.")

    monkeypatch.setattr(controller, "find_input", none)
    window = open_window()
    window.play_file(tmp_path / "gone.txt")
    until(lambda: "gone.txt" in window.notices.label.text())
    window.toolbar.input.setCurrentText("Default microphone")
    window.toolbar.start.click()
    until(lambda: window.notices.label.text() == "No microphone was found.")


def test_the_meter_follows_a_switch_of_microphone_within_one_run(open_window, until, monkeypatch):
    class Device:
        rate = 16_000

        def __init__(self, name):
            self.name = name

        def record(self):
            while not threading.Event().wait(0.05):
                yield np.full((800, 1), 0.9 if self.name else 0.01, np.float32)

    monkeypatch.setattr(controller, "find_input", Device)
    window = open_window(
        ScriptedLoader(scripted_models(recogniser=ScriptedRecogniser(lambda _: [])))
    )
    starts = []
    window._controller.started.connect(lambda: starts.append(1))
    window.toolbar.input.addItem("Loud", "Loud")
    window.toolbar.input.setCurrentText("Default microphone")
    window.toolbar.start.click()
    until(lambda: 3 <= window.toolbar.meter.lit <= 5)
    window.toolbar.input.setCurrentText("Loud")
    until(lambda: window.toolbar.meter.lit == 12)
    assert starts == [1]


def test_the_lag_and_what_was_shed_are_shown(open_window):
    window = open_window()
    window.status.show_event(Lag(2.34, "no futures"))
    assert window.status.lag.text() == "Lag 2.3 s  ·  using no futures to keep up"


def test_the_window_says_which_recogniser_is_listening_and_why(open_window):
    window = open_window()
    window.status.show_event(
        Ready(("maker/t5", "maker/ear"), "cpu", "en", ("de",), listening="ear, as named")
    )
    assert (
        window.status.label.text()
        == "Live on the CPU  ·  Listening with ear, as named  ·  maker/t5"
    )


def test_notes_that_are_chosen_in_mid_run_reach_the_recogniser_and_the_futures(
    open_window, qtbot, until, monkeypatch, tmp_path
):
    class ReadsNotes(ScriptedLoader):
        def load(self, options, emit, speech):
            return replace(
                self.models, notes=Path(options.notes).read_text() if options.notes else ""
            )

    notes = tmp_path / "talk.txt"
    notes.write_text("by Anna Novak")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(notes), ""))
    models = scripted_models(recogniser=ScriptedRecogniser())
    window = open_window(ReadsNotes(models))
    qtbot.keyClicks(window.editor, "we ")
    until(lambda: "WE" in shown(window))
    window.console.notes.trigger()
    until(lambda: models.recogniser.terms == ["Anna", "Novak"])
    assert window.status.notes.text() == "Notes: talk.txt"
    qtbot.keyClicks(window.editor, "like ")
    until(lambda: "Anna Novak" in models.language_model.calls[-1][0])
    window.console.no_notes.trigger()
    until(lambda: models.recogniser.terms == [])
