"""`taf models`, and the dialog."""

import re
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from app.cli.commands.models import manage
from app.window.dialogs.models import ModelsDialog
from taf_engine.errors import TafError
from taf_engine.events import Progress
from taf_engine.models.store import downloads, installs, inventory, passed_over
from taf_engine.options import Options
from tests.support.disk import contents

TINY = "openai/whisper-tiny"


@pytest.fixture
def taf(hub, capsys):
    def run(action, *names, overwrite=False, **options):
        assert (
            manage(action, list(map(str, names)), Options(device="cpu", **options), overwrite) == 0
        )
        return capsys.readouterr().out

    return run


def listed(taf, *names, **options):
    rows = [re.split(" {2,}", line) for line in taf("list", *names, **options).splitlines()[1:]]
    return {name: cells for name, *cells in rows}


def test_the_list_gives_languages_licence_size_and_state(taf):
    taf("pull", "whisper-tiny")
    rows = listed(taf, target="zh")
    assert rows[TINY] == ["speech", "all", "Apache-2.0", "0.0 MB", "installed (int8)"]
    assert rows["facebook/m2m100_418M"] == ["translation", "all", "MIT", "~1.9 GB", "not installed"]
    assert "non-commercial" in rows["facebook/nllb-200-distilled-600M"][2]
    assert [name for name in rows if "opus" in name] == ["Helsinki-NLP/opus-mt-en-zh"]
    assert list(listed(taf, "JA-EN")) == ["Helsinki-NLP/opus-mt-ja-en"]


def test_pull_installs_what_a_run_needs_and_tries_again_what_was_passed_over(taf, hub):
    hub.lacks = {"Helsinki-NLP/opus-mt-en-de"}
    assert re.findall("/(.*) is installed", taf("pull")) == [
        "m2m100_418M",
        "SmolLM2-135M-Instruct",
        "parakeet-tdt-0.6b-v3",
    ]
    assert listed(taf)["Helsinki-NLP/opus-mt-en-de"][-1] == "passed over"
    hub.lacks = set()
    assert "opus-mt-en-de is installed" in taf("pull")
    assert taf("pull", source="auto") == "openai/whisper-base is installed.\n"


def test_remove_frees_every_form_and_our_own_download(taf):
    taf("pull", TINY)
    taf("pull", TINY, precision="float32")
    assert listed(taf)[TINY][-1] == "installed (int8, torch)"
    taf("remove", "whisper-tiny")
    assert inventory.stored() == []
    assert not downloads.repository(TINY).exists()


@pytest.mark.parametrize("before", [True, False])
def test_a_download_that_another_program_has_made_or_added_to_stays(taf, hub, before):
    if before:
        hub.download(TINY)
    taf("pull", TINY)
    if not before:
        (hub.download(TINY) / "README.md").touch()
    files = contents(downloads.repository(TINY))
    assert "Its download stays" in taf("remove", TINY)
    assert inventory.stored() == []
    assert contents(downloads.repository(TINY)) == files


def test_a_users_folder_is_listed_by_its_path_and_never_deleted(taf, tmp_path):
    (folder := tmp_path / "my model").mkdir()
    (folder / "config.json").write_text('{"model_type": "marian", "is_encoder_decoder": true}')
    taf("pull", folder)
    assert listed(taf)[str(folder)][:3] == ["translation", "unknown", "unknown"]
    taf("remove", folder)
    assert inventory.stored() == []
    assert (folder / "config.json").exists()


def test_a_damaged_model_is_listed_and_removed_but_not_exported(taf, tmp_path):
    taf("pull", TINY)
    (inventory.stored()[0].folder / "graph.weights").write_text("cut")
    assert listed(taf)[TINY][-1] == "damaged"
    with pytest.raises(TafError, match="whisper-tiny is damaged"):
        taf("export", tmp_path / "out.zip")
    assert not list(tmp_path.glob("*.zip")) + list(tmp_path.glob(".taf*"))
    taf("remove", TINY)
    assert inventory.stored() == []


def test_mistakes_get_one_line_and_change_nothing(taf, tmp_path):
    taf("pull", TINY)
    (taken := tmp_path / "taken.zip").write_text("mine")
    before = contents(tmp_path)
    for arguments, message in [
        (["remove"], "Say which"),
        (["remove", TINY, "../hub"], "No model called ../hub is installed"),
        (["export", taken], "Add --overwrite"),
        (["export", tmp_path / "no" / "x.zip"], "a folder that exists"),
        (["import", taken], "damaged, or no bundle"),
        (["import", tmp_path / "absent.zip"], "No such file"),
    ]:
        with pytest.raises(TafError, match=message):
            taf(*arguments)
    assert contents(tmp_path) == before
    assert "Wrote" in taf("export", taken, overwrite=True)


@pytest.fixture
def dialog(qtbot, hub):
    qtbot.addWidget(parent := QWidget())
    dialog = ModelsDialog(lambda: Options(device="cpu"), parent)
    dialog.show()
    yield dialog
    dialog.shut_down()


def row(dialog, name):
    return dialog.table.findItems(name, Qt.MatchFlag.MatchExactly)[0]


def test_the_dialog_installs_exports_removes_and_imports(dialog, until, monkeypatch, tmp_path):
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Yes)
    for method in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(
            QFileDialog, method, lambda *_, **__: (str(tmp_path / "models.zip"), "")
        )
    row(dialog, TINY).setSelected(True)
    assert not dialog.remove.isEnabled()
    for button, outcome, state in [
        (dialog.install, "is installed", "installed (int8)"),
        (dialog.export, "Wrote", "installed (int8)"),
        (dialog.remove, "Removed", "not installed"),
        (dialog.bring, "Imported", "installed (int8)"),
    ]:
        button.click()
        until(lambda: not dialog.jobs.running)
        assert outcome in dialog.outcome.text()
        assert row(dialog, TINY).text(5) == state


def test_the_dialog_shows_progress_and_cancels(dialog, until, monkeypatch):
    def download_for_ever(role, name, form, folder, emit):
        while not threading.Event().wait(0.01):
            emit(Progress(f"Downloading {name}", 0.25))

    monkeypatch.setattr(installs, "_install", download_for_ever)
    dialog.prepare.click()
    until(lambda: dialog.status.label.text() == "Downloading Helsinki-NLP/opus-mt-en-de…")
    assert not dialog.prepare.isEnabled()
    dialog.cancel.click()
    until(lambda: dialog.outcome.text() == "Cancelled.")
    assert dialog.prepare.isEnabled()
    assert (inventory.stored(), passed_over.reasons()) == ([], {})
