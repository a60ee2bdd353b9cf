"""Journals that still hold withdrawn text, as a crash or an earlier release leaves them."""

import re
from pathlib import Path

import pytest

from app.cli.main import main
from app.folders import journal_folder
from app.outputs.audience.server import AudienceServer
from taf_engine.events import Withdrawn
from taf_engine.live import file_watch
from taf_engine.transcripts.journal.past_runs import past_runs
from tests.support.old_journal import SECRET, old_journal


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def served(monkeypatch):
    events = []
    monkeypatch.setattr(AudienceServer, "__call__", lambda _, event: events.append(event))
    return events


@pytest.mark.parametrize("pace", [[], ["--realtime"]])
def test_it_is_never_printed_served_or_exported(pace, served, capsys):
    path = old_journal(Path("kept"))
    before = path.read_bytes()
    outputs = ["-o", "out.html", "--events", "out.jsonl", "--journal", "--serve", "0"]
    assert main(["replay", str(path), *outputs, *pace]) == 0
    files = [*Path().glob("out.*"), *journal_folder().iterdir()]
    texts = [capsys.readouterr().out, repr(served), *(file.read_text() for file in files)]
    assert [("Willkommen" in text, SECRET.search(text)) for text in texts] == [(True, None)] * 5
    assert path.read_bytes() == before


def test_one_in_the_users_folder_loses_it_when_it_is_opened_and_keeps_the_rest():
    path = old_journal(journal_folder())
    lines = path.read_text().splitlines()
    (run,) = past_runs(journal_folder())
    assert run.opening() == "Welcome"
    assert main(["replay", str(path)]) == 0
    assert not SECRET.search(path.read_text())
    innocent = {line for line in lines if not re.search(f'{SECRET.pattern}|"sentence": 0', line)}
    assert innocent <= set(path.read_text().splitlines())
    assert list(journal_folder().iterdir()) == [path]


def test_a_sentence_that_is_withdrawn_while_its_journal_plays_is_not_shown(monkeypatch, capsys):
    path = old_journal(Path("kept"))
    events = []

    def serve(_, event):
        if not events:
            with path.open("a") as file:
                file.write('{"type": "withdrawn", "t": 0.1, "sentence": 1}\n')
        events.append(event)

    monkeypatch.setattr(AudienceServer, "__call__", serve)
    monkeypatch.setattr(file_watch, "LOOK_EVERY_S", 0)
    assert main(["replay", str(path), "--realtime", "--serve", "0", "-o", "out.txt"]) == 0
    assert Withdrawn(1) in events
    assert "Willkommen" not in f"{events} {capsys.readouterr().out} {Path('out.txt').read_text()}"
