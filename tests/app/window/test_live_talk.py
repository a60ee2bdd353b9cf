"""What the audience gets while the operator changes their mind, or slips."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from app import settings
from app.folders import journal_folder
from app.window import controller
from taf_engine.errors import TafError
from taf_engine.events import Ready
from taf_engine.live.inputs import audio, capture
from taf_engine.speech.gate import Gate
from taf_engine.transcripts.journal.past_runs import past_runs
from tests.app.window.test_console import on_page, serve
from tests.app.window.test_player import shown, stop
from tests.support.old_journal import SECRET, old_journal
from tests.support.scripted import ScriptedLoader, scripted_models
from tests.support.scripted_speech import ScriptedRecogniser, detect, silence, speech


class Microphone:
    """Silent until it is given words."""

    name = "Lectern"
    rate = 16_000

    def __init__(self):
        self.waiting = []

    def record(self):
        while not threading.Event().wait(0.02):
            yield np.expand_dims(self.waiting.pop(0) if self.waiting else silence(0.2), 1)


@pytest.fixture
def microphone(monkeypatch):
    microphone = Microphone()
    monkeypatch.setattr(controller, "find_input", lambda _: microphone)
    monkeypatch.setattr(audio, "Gate", lambda: Gate(detect))
    return microphone


@pytest.fixture
def window(open_window):
    window = open_window(ScriptedLoader(scripted_models(recogniser=ScriptedRecogniser())))
    serve(window)
    return window


@pytest.fixture
def say(window, qtbot, until):
    def say(text):
        qtbot.keyClicks(window.editor, f"{text} ")
        last_sentence = text.upper().split(". ")[-1]
        until(lambda: last_sentence in shown(window))

    return say


def journals():
    return [run.path.read_text() for run in past_runs(journal_folder())]


def is_live(window):
    return window.status.label.text().startswith("Live")


def open_glossary(window, path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
    window.glossary._open()


@pytest.mark.parametrize("presses_start", [True, False])
def test_a_new_run_publishes_nothing_of_the_last(window, say, until, presses_start):
    say("Hello all. Pin is 1234.")
    window.console.withdraw.trigger()
    stop(window, until)
    if presses_start:
        window.toolbar.start.click()
    say("Next up.")
    assert on_page(window) == ["HELLO ALL.", "NEXT UP."]
    assert "1234" not in "".join(journals())


@pytest.mark.parametrize("secret", ["Pin is 1234.", "Pin is 1234"])
def test_no_later_edit_sends_a_withdrawn_sentence_again(window, say, qtbot, secret):
    say(f"Hello all. {secret}")
    window.console.withdraw.trigger()
    qtbot.keyClick(window.editor, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert "1234" not in window.editor.toPlainText()
    say("Next up.")
    assert on_page(window) == ["HELLO ALL.", "NEXT UP."]


def test_deleted_text_leaves_the_journal(window, say, qtbot, until):
    say("Hello all. Pin is 1234.")
    for _ in "Pin is 1234. ":
        qtbot.keyClick(window.editor, Qt.Key.Key_Backspace)
    stop(window, until)
    (journal,) = journals()
    assert ("HELLO ALL." in journal, "pin " in journal.lower()) == (True, False)


def test_what_is_typed_in_a_pause_is_not_sent_by_stop_and_stays(window, say, qtbot, until):
    say("Hello all.")
    window.console.pause.trigger()
    qtbot.keyClicks(window.editor, "Not yet. ")
    stop(window, until)
    assert (on_page(window), window.editor.toPlainText()) == (["HELLO ALL."], "Not yet. ")


def test_neither_the_sample_nor_a_file_ends_a_typed_talk(window, say, tmp_path):
    (tmp_path / "other.txt").write_text("Another talk.")
    say("Hello all.")
    window.toolbar.sample.click()
    window.files.chosen.emit(tmp_path / "other.txt")
    say("Still here.")
    assert "Press Stop" in window.notices.label.text()
    assert (on_page(window), len(journals())) == (["HELLO ALL.", "STILL HERE."], 1)


def test_the_sample_does_not_end_a_spoken_talk(window, microphone, until):
    window.toolbar.input.setCurrentText("Default microphone")
    window.toolbar.start.click()
    window.toolbar.sample.click()
    microphone.waiting.append(speech([1, 2]))
    until(lambda: on_page(window))
    assert on_page(window)[0].startswith("W1")


def test_a_talk_goes_on_from_one_input_to_another(window, microphone, say, until):
    say("Hello all.")
    window.toolbar.input.setCurrentText("Default microphone")
    microphone.waiting.append(speech([1, 2]))
    until(lambda: on_page(window)[-1] == "W1 W2")
    window.toolbar.input.setCurrentText("Keyboard")
    say("Thank you.")
    assert on_page(window) == ["HELLO ALL.", "W1 W2", "THANK YOU."]
    assert (len(window.files.talk.sentences), len(journals())) == (3, 1)


@pytest.mark.parametrize(
    ("box", "choice"), [("input", "Default microphone"), ("source", "Automatic")]
)
def test_an_input_that_cannot_start_ends_no_talk(window, say, until, monkeypatch, box, choice):
    def none(name):
        raise TafError("No microphone was found.")

    class Fussy(ScriptedLoader):
        def load(self, options, emit, speech):
            if options.source == "auto":
                raise TafError("The language is found only from speech.")
            return self.models

    monkeypatch.setattr(controller, "find_input", none)
    window._controller._loader = Fussy()
    say("Hello all.")
    getattr(window.toolbar, box).setCurrentText(choice)
    until(lambda: "goes on as before" in window.notices.label.text())
    assert (window.toolbar.microphone, window.options.source) == (None, "en")
    say("Still here.")
    assert (on_page(window), len(journals())) == (["HELLO ALL.", "STILL HERE."], 1)


def test_a_refused_glossary_is_forgotten(window, say, until, tmp_path, monkeypatch):
    (tmp_path / "good.csv").write_text("en,de\ncat,Mieze\n")
    (tmp_path / "bad.csv").write_text("en,de\ncat,Kater,Katze\n")
    open_glossary(window, tmp_path / "good.csv", monkeypatch)
    say("Hello all.")
    open_glossary(window, tmp_path / "bad.csv", monkeypatch)
    until(lambda: "bad.csv" in window.notices.label.text())
    window.toolbar.others["fr"].trigger()
    until(lambda: window.outputs.audience.board.offered("fr") == "fr")
    stop(window, until)
    window.toolbar.start.click()
    until(lambda: is_live(window))
    (setup,) = settings.load().setups.values()
    assert setup.options["glossary"] == str(tmp_path / "good.csv")


def test_a_glossary_that_is_spoilt_while_in_use_blocks_no_change(
    window, say, qtbot, until, tmp_path, monkeypatch
):
    path = tmp_path / "terms.csv"
    path.write_text("en,de\ncat,Mieze\n")
    open_glossary(window, path, monkeypatch)
    say("Hello all.")
    path.unlink()
    window.toolbar.others["fr"].trigger()
    until(lambda: window.outputs.audience.board.offered("fr") == "fr")
    qtbot.keyClicks(window.editor, "My cat. ")
    until(lambda: on_page(window)[-1] == "MY Mieze.")


def test_a_glossary_refused_once_the_language_is_found_ends_no_talk(
    window, microphone, qtbot, until, tmp_path, monkeypatch
):
    window.toolbar.source.setCurrentText("Automatic")
    window.toolbar.input.setCurrentText("Default microphone")
    window.toolbar.start.click()
    until(lambda: is_live(window))
    ready = {"timeout": 30_000, "check_params_cb": lambda event: isinstance(event, Ready)}
    with qtbot.waitSignal(window._controller.happened, **ready):
        open_glossary(window, tmp_path / "gone.csv", monkeypatch)
    microphone.waiting.append(speech(range(40)))
    until(lambda: on_page(window))
    until(lambda: "gone.csv" in window.notices.label.text() and not window.options.glossary)


def test_the_status_tells_of_a_pause(window, say, until):
    say("Hello all.")
    until(lambda: is_live(window))
    window.console.pause.trigger()
    assert window.status.label.text().startswith("Paused")
    window.console.pause.trigger()
    assert is_live(window)


def test_the_notice_of_silence_goes_once_words_are_heard(window, microphone, until, monkeypatch):
    monkeypatch.setattr(capture, "MUTE_S", 0.5)
    window.toolbar.input.setCurrentText("Default microphone")
    window.toolbar.start.click()
    until(lambda: "pure silence" in window.notices.label.text())
    window.notices.add("Something else.")
    microphone.waiting.append(speech([1, 2]))
    until(lambda: "W1" in shown(window))
    assert window.notices.label.text() == "Something else."


def test_a_journal_that_was_cut_off_loses_its_withdrawn_text_at_the_next_start(open_window):
    path = old_journal(journal_folder(), ending='{"type": "tail", "t": 1, "text": "merger')
    assert open_window().recovery.isVisible()
    assert ("Willkommen" in path.read_text(), SECRET.search(path.read_text())) == (True, None)


def test_an_old_journal_plays_without_its_withdrawn_text(open_window, until, tmp_path):
    window, events = open_window(), []
    window.playback.player.shown.connect(events.append)
    window.play_file(old_journal(tmp_path / "kept"))
    until(lambda: "Willkommen" in shown(window))
    assert not SECRET.search(repr(events))
