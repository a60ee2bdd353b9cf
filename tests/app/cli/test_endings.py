"""However a command ends, it loses no work: its own or an earlier run's."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from app.cli.commands import listen
from app.cli.main import main
from taf_engine.errors import TafError
from taf_engine.live.inputs import audio
from taf_engine.models.loader import Loader
from taf_engine.speech.gate import Gate
from tests.support.scripted import ScriptedLoader, scripted_models
from tests.support.scripted_speech import ScriptedRecogniser, ScriptedSound, detect, speech

linux = pytest.mark.skipif(sys.platform != "linux", reason="signals, terminals and /dev/full")
FIRST = "1\n00:00:00,000 --> 00:00:01,000\nDoors open.\n\n"
WHOLE = FIRST + "2\n09:00:00,000 --> 09:00:02,000\nDoors close.\n\n"
REPLAY = ["replay", "day.srt", "--to", "en"]
TAF = [sys.executable, "-m", "app.cli.main"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("day.srt").write_text(WHOLE)


def written():
    return {path.name: path.read_text() for path in Path().glob("out*")}


def signalled(name, *arguments):
    """Gives what the command says, once it has been sent a signal between the two cues."""
    with subprocess.Popen([*TAF, *REPLAY, "--realtime", *arguments], **PIPES) as child:
        assert child.stdout.readline() == "Doors open.\n"
        child.send_signal(getattr(signal, name))
        return child.communicate()[1]


@linux
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_signal_leaves_subtitles_with_their_times(name):
    assert "so far are in out.srt" in signalled(name, "-o", "out.srt")
    assert written() == {"out.srt": FIRST}


@linux
def test_an_unfinished_run_replaces_no_finished_file_nor_another_unfinished_one():
    Path("out.srt").write_text(WHOLE)
    Path("out.unfinished.srt").write_text("earlier")
    assert "are in out.unfinished-2.srt" in signalled("SIGTERM", "-o", "out.srt", "--overwrite")
    assert written() == {
        "out.srt": WHOLE,
        "out.unfinished.srt": "earlier",
        "out.unfinished-2.srt": FIRST,
    }


@linux
def test_closing_the_terminal_leaves_subtitles():
    screen, terminal = os.openpty()
    command = ["setsid", "--ctty", *TAF, *REPLAY, "--realtime", "-o", "out.srt"]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        while b"Doors open." not in shown:
            shown += os.read(screen, 4096)
        os.close(screen)
    assert written() == {"out.srt": FIRST}


@linux
@pytest.mark.parametrize(
    ("redirection", "status"),
    [(">&-", 0), (">&- 2>&-", 0), (">/dev/full", 1), (">/dev/full 2>&1", 1)],
)
def test_a_closed_or_full_stream_costs_no_file(redirection, status):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *TAF, *REPLAY, "-o", "out.srt"]
    child = subprocess.run(command, **PIPES)
    assert (child.returncode, written()) == (status, {"out.srt": WHOLE})
    assert "Traceback" not in child.stderr


@linux
@pytest.mark.parametrize(
    ("arguments", "files"), [(["-o", "out.srt"], {"out.srt": WHOLE}), (["--realtime"], {})]
)
def test_when_the_reader_has_gone_a_run_goes_on_only_for_its_files(arguments, files):
    reading, writing = os.pipe()
    os.close(reading)
    child = subprocess.run([*TAF, *REPLAY, *arguments], **PIPES | {"stdout": writing})
    os.close(writing)
    assert (child.returncode, written()) == (1, files)
    assert "Traceback" not in child.stderr


@linux
@pytest.mark.parametrize("names", [("out.html", "out.srt"), ("out.srt", "out.html")])
def test_a_file_that_has_no_room_costs_no_other(names):
    command = ["prlimit", "--fsize=200", *TAF, *REPLAY, "-o", names[0], "-o", names[1]]
    child = subprocess.run(command, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}, **PIPES)
    (draft,) = Path().glob("out.html.*.partial")
    assert written() == {"out.srt": WHOLE, draft.name: "Doors open.\nDoors close.\n"}
    assert child.returncode == 1
    assert child.stderr.startswith("taf: Cannot write out.html")
    assert draft.name in child.stderr


@linux
@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("SIGINT", {"out.txt": "W0 W1 W2\n"}),
        ("SIGTERM", {"out.txt": "earlier", "out.unfinished.txt": "W0 W1 W2\n"}),
    ],
)
def test_only_ctrl_c_finishes_listening(name, files, monkeypatch):
    def sound():
        yield from (speech([number]) for number in range(3))
        signal.raise_signal(getattr(signal, name))

    models = scripted_models(recogniser=ScriptedRecogniser())
    monkeypatch.setattr(audio, "Gate", lambda: Gate(detect))
    monkeypatch.setattr(listen, "Capture", lambda *_: ScriptedSound(sound()))
    monkeypatch.setattr(listen, "Loader", lambda: ScriptedLoader(models))
    Path("out.txt").write_text("earlier")
    main(["listen", "-o", "out.txt", "--overwrite"])
    assert written() == files


def test_an_output_makes_its_folder():
    assert main([*REPLAY, "-o", "subtitles/en/{name}.srt", "--events", "logs/{name}.jsonl"]) == 0
    assert Path("subtitles/en/day.srt").read_text() == WHOLE
    assert "Doors close." in Path("logs/day.jsonl").read_text()


@pytest.mark.parametrize(
    "text",
    ["My speech.\n", '{"type": "cat", "t": 1}\n', '{"type": "journal", "t": 0, "version": 1}\n'],
)
def test_events_replace_any_other_file_only_with_overwrite(text):
    Path("out.jsonl").write_text(text)
    assert main([*REPLAY, "--events", "out.jsonl"]) == 1
    assert written() == {"out.jsonl": text}
    assert main([*REPLAY, "--events", "out.jsonl", "--overwrite"]) == 0
    assert json.loads(Path("out.jsonl").read_text().splitlines()[0])["type"] == "ready"


def test_an_event_log_is_replaced_only_by_a_run_that_has_begun(monkeypatch):
    def refuse(*_):
        raise TafError("No model.")

    for _ in range(2):
        assert main([*REPLAY, "--events", "out.jsonl"]) == 0
    before = written()
    assert before["out.jsonl"].count('"ready"') == 1
    monkeypatch.setattr(Loader, "load", refuse)
    for name in ("out.jsonl", "out2.jsonl"):
        assert main([*REPLAY, "--events", name, "-o", "out.srt"]) == 1
    assert written() == before
