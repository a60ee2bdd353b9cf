"""The glossary's dialog never saves damage."""

import pytest
from PySide6.QtWidgets import QTableWidgetItem, QWidget

from app.window.dialogs.glossary import GlossaryDialog
from taf_engine.options import Options


@pytest.fixture
def path(tmp_path):
    return tmp_path / "terms.csv"


@pytest.fixture
def open_dialog(qtbot, path):
    parent = QWidget()
    qtbot.addWidget(parent)

    def opened(data):
        path.write_bytes(data)
        dialog = GlossaryDialog(lambda: Options(glossary=str(path)), parent)
        dialog.show()
        return dialog

    return opened


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("en,de\nbridge,Brücke\n".encode() + b"rose,Ros\xe9\n", "line 3"),
        (b'en,de\n"roof,Dach\nwall,Wand\n', "line 2"),
    ],
)
def test_a_file_that_cannot_be_read_cannot_be_saved_over(open_dialog, data, cause):
    dialog = open_dialog(data)
    assert cause in dialog.state.text()
    assert not dialog.save.isEnabled()


def test_a_column_in_another_code_page_keeps_its_bytes(open_dialog, path):
    data = "en;de;cs\r\nbridge;Brücke;můstek\r\n".encode("cp1250")
    dialog = open_dialog(data)
    dialog.table.setItem(2, 0, QTableWidgetItem("door"))
    dialog.table.setItem(2, 1, QTableWidgetItem("Tür"))
    dialog.save.click()
    assert path.read_bytes() == data + "door;Tür;\r\n".encode("cp1250")
    assert "2 terms for German" in dialog.state.text()


def test_a_letter_that_the_code_page_lacks_changes_nothing(open_dialog, path):
    data = "en;de\r\nbridge;Brücke\r\n".encode("cp1252")
    dialog = open_dialog(data)
    dialog.table.setItem(2, 0, QTableWidgetItem("Łódź"))
    dialog.save.click()
    assert path.read_bytes() == data
    assert "has no 'Ł'" in dialog.state.text()


def test_a_name_with_a_comma_is_saved_whole(open_dialog, path):
    open_dialog(b"Oslo\nWidgets, Ltd.\nLima\n").save.click()
    assert path.read_text("utf-8-sig") == 'Oslo\n"Widgets, Ltd."\nLima\n'
