"""The player, the journals and the exports, in the real window."""

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from app.folders import journal_folder
from taf_engine.events import Committed
from taf_engine.transcripts.journal import END, read_journal
from taf_engine.transcripts.journal.past_runs import past_runs
from taf_engine.transcripts.talk import Talk
from tests.support.scripted import ScriptedLoader, scripted_models

CUES = "".join(
    f"{hour:02}:00:00,000 --> {hour:02}:00:02,000\nPart {hour} is here.\n\n"
    for hour in range(1, 21)
)


def shown(window):
    return window.captions.toPlainText().strip()


def sources(window):
    return shown(window).split("\n")[::2]


def stop(window, until):
    window.console.run.trigger()
    until(lambda: window.status.label.text() == "Stopped")


def drop(widget, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    for kind in (QDragEnterEvent, QDropEvent):
        keys = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(widget, kind(QPointF(9, 9), Qt.DropAction.CopyAction, data, *keys))


@pytest.fixture
def talk(tmp_path):
    (tmp_path / "talk.srt").write_text(CUES)
    return tmp_path / "talk.srt"


@pytest.fixture
def save_as(monkeypatch):
    return lambda path: monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_, **__: (str(path), "")
    )


def test_a_dropped_file_is_stepped_through_with_each_words_vote(open_window, until, talk):
    window = open_window()
    bar, seen = window.player_bar, []
    drop(window.editor.viewport(), talk)
    for word in ("Part", "1", "is"):
        bar.forward.trigger()
        until(lambda word=word: f"… {word} red one" in window.futures.toPlainText())
        seen.append((shown(window), window.futures.toPlainText()))
    bar.back.trigger()
    assert (shown(window), window.futures.toPlainText()) == seen[1]
    assert (sources(window), bar.play.text(), window.editor.toPlainText()) == (
        ["Part 1"],
        "Play",
        "",
    )
    bar.speed.setCurrentText("8×")
    bar.play.trigger()
    until(lambda: shown(window) == "Part 1 is here.\nPART 1 IS HERE.")
    assert past_runs(journal_folder()) == []


def test_seeking_back_needs_no_model_and_keeps_a_withdrawal(open_window, qtbot, until, talk):
    models = scripted_models()
    window = open_window(ScriptedLoader(models))
    window.play_file(talk)
    until(lambda: window.player_bar.time.text().endswith("/ 20:00:02"))
    slider = window.player_bar.slider
    qtbot.mouseClick(
        slider,
        Qt.MouseButton.LeftButton,
        pos=QPoint(round(slider.width() * 15.5 / 20), slider.height() // 2),
    )
    until(lambda: "PART 15 IS HERE." in shown(window))
    passes = models.translators["de"].passes
    window.captions.withdrawal_asked.emit(1)
    window.playback.player.seek(3.5 * 3600)
    assert sources(window) == ["Part 1 is here.", "Part 3 is here."]
    assert models.translators["de"].passes == passes


def test_a_journal_is_written_first_and_replays_exactly_with_no_model(open_window, qtbot, until):
    live, seen = open_window(), []

    def check(event):
        assert not isinstance(event, Committed) or event in [
            kept for _, kept in read_journal(live._controller.journal_path)
        ]

    live._controller.timed.connect(lambda event, *_: check(event))
    for word in ("we", "like", "tea"):
        qtbot.keyClicks(live.editor, f"{word} ")
        until(lambda word=word: f"… {word} red" in live.futures.toPlainText())
        seen.append((shown(live), live.futures.toPlainText()))
    (run,) = past_runs(journal_folder())
    assert live.status.journal.text().endswith(run.path.name[-12:])

    other = open_window(object())
    assert not other.recovery.isVisible()
    other.files.journals.show()
    other.files.journals.play.click()
    until(lambda: "A journal" in other.status.label.text())
    other.player_bar.play.trigger()
    other.playback.player.seek(0)
    for state in seen:
        other.player_bar.forward.trigger()
        assert (shown(other), other.futures.toPlainText()) == state


def test_a_sentence_withdrawn_during_a_later_run_leaves_its_own_journal(open_window, qtbot, until):
    window = open_window()
    qtbot.keyClicks(window.editor, "A secret. Fine. ")
    until(lambda: "FINE." in shown(window))
    path = window._controller.journal_path
    stop(window, until)
    window.editor.setPlainText("Again. ")
    until(lambda: "AGAIN." in shown(window))
    window.captions.withdrawal_asked.emit(0)
    until(lambda: "secret" not in path.read_text().lower())
    assert [sentence.text("de") for sentence in Talk.of(read_journal(path)).sentences.values()] == [
        "FINE."
    ]


def test_a_run_that_was_cut_off_is_offered_exported_and_deleted(
    open_window, qtbot, until, tmp_path, save_as, monkeypatch
):
    first = open_window()
    qtbot.keyClicks(first.editor, "Not lost. ")
    until(lambda: "NOT LOST." in shown(first))
    stop(first, until)
    (run,) = past_runs(journal_folder())
    run.path.write_bytes(run.path.read_bytes().removesuffix(END))

    window = open_window()
    assert window.recovery.isVisible()
    save_as(tmp_path / "saved.txt")
    window.recovery.export.click()
    until(lambda: "Exported saved.txt" in window.notices.label.text())
    assert (tmp_path / "saved.txt").read_text() == "NOT LOST.\n"
    window.recovery.dismiss.click()
    assert not open_window().recovery.isVisible()
    window.files.journals.show()
    assert window.files.journals.list.topLevelItem(0).text(3) == "Not lost."
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)
    window.files.journals.delete.click()
    assert list(journal_folder().iterdir()) == []


def test_journals_can_be_turned_off_for_good(open_window, qtbot, until):
    first = open_window()
    first.files.journals.keep.setChecked(False)
    first.close()
    window = open_window()
    qtbot.keyClicks(window.editor, "Private. ")
    until(lambda: "PRIVATE." in shown(window))
    assert (journal_folder().exists(), window.status.journal.text()) == (
        False,
        "No journal is kept",
    )


def test_an_export_replaces_no_input_and_an_output_only_on_a_yes(
    open_window, until, talk, save_as, monkeypatch
):
    window, old = open_window(), talk.with_name("old.srt")
    old.write_text("precious")
    window.play_file(talk)
    window.playback.player.seek(3700)
    until(lambda: "PART 1 IS HERE." in shown(window))
    save_as(talk)
    window.files.export.trigger()
    assert "already reads" in window.notices.label.text()
    save_as(old)
    for answer in (QMessageBox.StandardButton.No, QMessageBox.StandardButton.Yes):
        assert old.read_text() == "precious"
        monkeypatch.setattr(QMessageBox, "exec", lambda _, answer=answer: answer)
        window.files.export.trigger()
    until(lambda: "Exported" in window.notices.label.text())
    assert (old.read_text(), talk.read_text()) == (
        "1\n01:00:00,000 --> 01:00:02,000\nPART 1 IS HERE.\n\n",
        CUES,
    )
