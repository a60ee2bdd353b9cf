"""Never losing a talk."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.cli.commands import listen
from app.cli.main import main
from app.folders import journal_folder
from taf_engine.errors import TafError
from taf_engine.events import (
    Committed,
    Heard,
    Notice,
    Pending,
    PendingWord,
    Ready,
    Translated,
    Vote,
    Voter,
    Withdrawn,
)
from taf_engine.live.inputs import audio
from taf_engine.live.journalling import Journal
from taf_engine.models.loader import Loader
from taf_engine.speech.gate import Gate
from taf_engine.transcripts.formats import FORMATS
from taf_engine.transcripts.journal import append, read_journal
from taf_engine.transcripts.journal.past_runs import past_runs
from taf_engine.transcripts.talk import Talk
from tests.support.scripted import ScriptedLoader, of, scripted_models
from tests.support.scripted_speech import ScriptedRecogniser, ScriptedSound, detect, speech

posix = pytest.mark.skipif(os.name != "posix", reason="signals, limits and modes")
RECORDS = [
    (0.0, Ready(("m",), "cpu", "en", ("de",))),
    (1.25, Heard(0, "Secret")),
    (1.5, Committed(0, "de", "Geheim", 1.0)),
    (1.75, Translated(0, "de", "Geheim")),
    (4.0, Heard(1, "Hello")),
    (4.5, Pending(1, "de", (PendingWord(" Welt", 0.5),))),
    (4.5, Vote(1, "de", ("Hallo",), 1, (Voter(" world", 2, (1.0,)),))),
    (5.0, Committed(1, "de", "Hallo", 0.9)),
    (6.0, Withdrawn(0)),
]
KEPT = [RECORDS[0], *RECORDS[4:]]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(records=RECORDS):
    with closing(Journal(journal_folder(), print)) as journal:
        for record in records:
            journal.write(*record)
    return journal


@contextmanager
def room_for(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def states():
    return sorted(run.state for run in past_runs(journal_folder()))


@posix
def test_a_journal_is_private_and_gives_its_events_back():
    path = written().path
    assert list(read_journal(path)) == KEPT
    assert json.loads(path.read_text().splitlines()[0])["version"] == 1
    assert [(each.stat().st_mode & 0o777) for each in (path.parent, *path.parent.iterdir())] == [
        0o700,
        0o600,
    ]


def test_withdrawn_text_is_gone_from_the_file_when_the_run_ends_and_also_later():
    journal = written()
    assert not re.search("Secret|Geheim", journal.path.read_text())
    assert "Hello" in journal.path.read_text()
    journal.write(9, Withdrawn(1))
    journal.wait()
    assert not re.search("Hello|Hallo|Welt|world", journal.path.read_text())
    assert (states(), list(journal_folder().iterdir())) == (["ended"], [journal.path])


def test_exports_need_no_model_and_the_log_is_the_original(monkeypatch, capsys):
    monkeypatch.delattr(Loader, "load")
    path = written().path
    assert main(["replay", str(path), "-o", "out.srt", "--events", "log.jsonl"]) == 0
    assert capsys.readouterr() == ("Hallo\n", "")
    assert Path("out.srt").read_text() == "1\n00:00:04,000 --> 00:00:05,000\nHallo\n\n"
    assert Path("log.jsonl").read_text().splitlines() == path.read_text().splitlines()[1:-1]
    assert main(["replay", "log.jsonl", "--to", "en"]) == 0
    assert main(["replay", "log.jsonl", "--to", "fr"]) == 1
    assert capsys.readouterr() == (
        "Hello\n",
        "taf: log.jsonl has no captions in fr, only in de, en.\n",
    )


def test_unknown_types_and_fields_are_passed_over_but_a_later_format_is_not():
    path, notices = written().path, []
    text = (
        path.read_text().replace('"sentence"', '"new": [1], "sentence"')
        + '{"type": "new", "t": 7}\n'
    )
    path.write_text(text)
    assert (list(read_journal(path, notices.append)), notices) == (KEPT, [])
    path.write_text(text.replace('"version": 1', '"version": 2'))
    with pytest.raises(TafError, match="format 2, from a later release"):
        list(read_journal(path))


@pytest.mark.parametrize(
    "tail", [b'{"type": "heard", "t": 7, "sentence": 2, "text": "\xc3', bytes(5000)]
)
def test_a_torn_line_or_a_power_cut_costs_only_itself(tail):
    path, notices = written().path, []
    path.write_bytes(path.read_bytes().rpartition(b'{"type": "end"')[0] + tail)
    assert (list(read_journal(path, notices.append)), states()) == (KEPT, ["cut off"])
    assert "could not be read: 1." in notices[0].text
    append(path, b'{"type": "withdrawn", "t": 8, "sentence": 1}\n')
    assert (Talk.of(read_journal(path)).sentences, states()) == ({}, ["ended"])


def test_two_runs_keep_apart_and_a_running_journal_is_read_but_not_deleted():
    with closing(Journal(journal_folder(), print)) as running:
        for record in RECORDS[:3]:
            running.write(*record)
        written()
        assert (states(), list(read_journal(running.path))) == (["ended", "running"], RECORDS[:3])
        with pytest.raises(TafError, match="still going on"):
            next(run for run in past_runs(journal_folder()) if run.state == "running").delete()
    for run in past_runs(journal_folder()):
        run.delete()
    running.write(9, Withdrawn(0))
    running.wait()
    written(RECORDS[:1])  # which heard nothing
    assert list(journal_folder().iterdir()) == []


@pytest.mark.parametrize(("flags", "kept"), [([], 1), (["--no-journal"], 0)])
def test_listen_keeps_a_journal_unless_told_not_to(flags, kept, monkeypatch, capsys):
    monkeypatch.setattr(audio, "Gate", lambda: Gate(detect))
    monkeypatch.setattr(
        listen, "Capture", lambda *_: ScriptedSound(speech([number]) for number in range(6))
    )
    monkeypatch.setattr(
        listen, "Loader", lambda: ScriptedLoader(scripted_models(recogniser=ScriptedRecogniser()))
    )
    assert main(["listen", "-o", "live.vtt", *flags]) == 0
    runs, said = past_runs(journal_folder()), capsys.readouterr()
    assert (len(runs), said.out) == (kept, "W0 W1 W2 W3 W4 W5\n")
    for run in runs:
        assert f"Journal: {run.path}" in said.err
        assert of(Vote, [event for _, event in read_journal(run.path)])
        assert main(["replay", str(run.path), "-o", "later.vtt"]) == 0
        assert Path("later.vtt").read_text() == Path("live.vtt").read_text()


KILLER = """
import os, random, signal, time
import app.cli.commands.replay
from app.cli.main import main
from app.cli.status import StatusView
from taf_engine.events import Committed

random.seed(5)
for run in range(20):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        os.environ["TAF_JOURNALS"] = str(run)
        screen = open(writing, "w", buffering=1)
        StatusView.__call__ = lambda _, event: (
            isinstance(event, Committed) and print(event.text, file=screen)
        )
        os._exit(main(["replay", "talk.txt", "--to", "en", "--journal"]))
    os.close(writing)
    with open(reading, "rb") as screen, open(f"{run}.shown", "wb") as shown:
        shown.write(screen.read(1))
        time.sleep(random.uniform(0, 0.05))
        os.kill(child, signal.SIGKILL)
        shown.write(screen.read())
    os.waitpid(child, 0)
"""


@posix
def test_after_a_kill_at_twenty_moments_the_journal_holds_every_commit_that_was_shown():
    Path("talk.txt").write_text(
        "".join(f"This is line {number} of the talk.\n\n" for number in range(5000))
    )
    subprocess.run([sys.executable, "-c", KILLER], check=True, capture_output=True)
    for number in range(20):
        (run,), shown = past_runs(Path(str(number))), Path(f"{number}.shown").read_text()
        kept = "".join(
            event.text + "\n" for _, event in read_journal(run.path) if isinstance(event, Committed)
        )
        assert (run.state, bool(shown), kept[: len(shown)]) == ("cut off", True, shown)


@posix
def test_a_full_disk_gives_a_notice_and_the_journal_catches_up_when_there_is_room():
    notices = []
    with closing(Journal(journal_folder(), notices.append)) as journal:
        with room_for(250):
            for record in RECORDS[:-1]:
                journal.write(*record)
        assert (journal.path.stat().st_size, len(notices)) == (250, 1)
        journal.write(*RECORDS[-1])
    assert list(read_journal(journal.path)) == KEPT
    assert notices[0].text.endswith("Captions go on.")
    assert notices[1:] == [Notice("The journal is being written again.")]


@posix
def test_a_withdrawal_holds_though_the_disk_stays_full():
    with room_for(600), closing(Journal(journal_folder(), lambda _: None)) as journal:
        for record in RECORDS:
            journal.write(*record)
    assert list(Talk.of(read_journal(journal.path)).sentences) == [1]
    assert "Secret" not in journal.path.read_text()


@posix
def test_captions_go_on_when_no_file_can_be_written():
    Path("talk.txt").write_text("One more line.\n\n" * 200)
    script = (
        "import resource as r, app.cli.main as m; "
        "r.setrlimit(r.RLIMIT_FSIZE, (900, 900)); exit(m.main())"
    )
    arguments = [
        "replay",
        "talk.txt",
        "--to",
        "en",
        "--journal",
        "-o",
        "out.srt",
        "--events",
        "log.jsonl",
    ]
    child = subprocess.run(
        [sys.executable, "-B", "-c", script, *arguments], capture_output=True, text=True
    )
    assert (child.returncode, child.stdout, child.stderr.count("Captions go on.")) == (
        1,
        "One more line.\n" * 200,
        3,
    )
    assert child.stderr.splitlines()[-1].startswith("taf: Cannot write out.srt")
    assert not Path("out.srt").exists()


VALUES = st.sampled_from(
    [None, -1, 2**70, 1e999, "", " ", "\ud800", "../x", "\n\n", [], [[]], {}, [{"text": 1}], True]
)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, len(RECORDS) - 1), st.integers(0, 6), VALUES), max_size=3))
def test_no_damage_to_a_journal_gives_a_traceback(edits):
    entries = [event.to_json(t) for t, event in RECORDS]
    for line, field, value in edits:
        entries[line][list(entries[line])[field % len(entries[line])]] = value
    Path("log.jsonl").write_text("\n".join(map(json.dumps, entries)))
    talk = Talk.of(read_journal(Path("log.jsonl")))
    assert set(talk.languages) <= {"de"}
    assert all(
        isinstance(row.content(talk, "de", Path("out")).encode(), bytes) for row in FORMATS.values()
    )
