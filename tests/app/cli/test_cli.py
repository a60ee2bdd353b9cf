import json
import os
import re
import subprocess
import sys

import pytest

from app.cli.main import main
from app.outputs.audience.server import AudienceServer
from taf_engine.errors import TafError
from taf_engine.models.loader import Loader
from taf_engine.speech.recording import SAMPLE
from taf_engine.transcripts import files
from tests.support.scripted import scripted_models

PLAIN = ["--to", "en"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "talk.txt").write_text("Good morning. We live in a small town.\n")
    (tmp_path / "noise.wav").write_bytes(b"not a sound" * 50)
    (tmp_path / "binary.txt").write_bytes(bytes(range(256)))
    (tmp_path / "old.txt").write_text("precious")
    return tmp_path


def taf(*arguments, before="", stdin=""):
    """Run the command in a new process, after the statements `before`."""
    script = f"import sys\n{before}\nfrom app.cli.main import main\nsys.exit(main())"
    return subprocess.run(
        [sys.executable, "-c", script, *arguments], input=stdin, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("replay gone.txt", "Cannot read gone.txt: No such file"),
        ("replay gone.mp3", "Cannot read gone.mp3: No such file"),
        ("gone.txt", "no such file"),
        ("eval gone.tsv --out out", "Cannot read gone.tsv"),
        ("replay noise.wav", "Cannot read noise.wav"),
        ("replay binary.txt", "it is not text"),
        ("replay talk.txt --to xx", "Unknown language 'xx'"),
        ("replay talk.txt --from auto", "only from speech"),
        ("replay talk.txt --to auto", "--to takes one or more of"),
        ("replay talk.txt --glossary gone.csv", "Cannot read gone.csv"),
        ("replay talk.txt --share", "--share needs --serve"),
        ("replay talk.txt --serve 70000", "expected a port"),
        ("replay talk.txt --lm http://me:key@127.0.0.1", "may hold no user, password or query"),
        (
            "replay talk.txt --to es --mt google-t5/t5-small",
            "does not translate English to Spanish",
        ),
        ("replay talk.txt --mt no/such/model", "neither a folder nor a hub id"),
        ("replay talk.txt --mt .", "holds no model"),
        ("replay talk.txt --threshold 2", "--threshold must be between"),
        ("replay talk.txt --threshold nan", "--threshold must be between"),
        ("replay talk.txt --futures many", "invalid int value"),
        ("replay talk.txt --policy magic", "--policy must be one of anchored"),
        ("eval talk.txt --out out --limit 0", "whole number from 1"),
        ("replay talk.txt -o talk.txt --overwrite", "already reads or writes"),
        ("replay talk.txt --events talk.txt", "already reads or writes"),
        ("replay talk.txt -o old.txt", "Add --overwrite"),
        ("replay talk.txt -o old.txt/out.txt", "Cannot write old.txt/out.txt"),
        ("replay --events old.txt talk.txt", "is no event log. Add --overwrite"),
        ("replay talk.txt -o out.doc", "must end in one of .txt, .srt"),
        ("replay talk.txt --rate 0", "30 to 1000 words a minute"),
        ("replay talk.txt old.txt -o out.srt", "as in {name}.srt"),
        ("replay talk.txt old.txt -o {name}.txt --overwrite", "already reads or writes"),
        ("replay talk.txt old.txt --mt no/such/model", "neither a folder nor a hub id"),
        ("listen --input no-such-microphone", "microphone"),
        ("--to fr replay talk.txt", "The command comes first"),
    ],
)
def test_a_mistake_gives_one_line(arguments, message, capfd, folder, empty_store):
    assert main(arguments.split()) == 1
    out, err = capfd.readouterr()
    assert (out, len(err.splitlines())) == ("", 1)
    assert message in err
    assert (folder / "old.txt").read_text() == "precious"


def test_a_file_past_the_size_limit_is_refused(capsys, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10)
    assert main(["replay", "talk.txt", *PLAIN]) == 1
    assert "larger than the limit" in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_however_it_was_saved(encoding, folder, capsys):
    (folder / "talk.txt").write_bytes("The café isn’t open.\r\nIt costs 5 €.".encode(encoding))
    assert main(["replay", "talk.txt", *PLAIN]) == 0
    assert capsys.readouterr().out == "The café isn’t open.\nIt costs 5 €.\n"


def test_standard_input_gives_sentences_a_file_and_events(folder):
    result = taf(
        "replay", "-", *PLAIN, "-o", "out.txt", "--events", "events.jsonl", stdin="One here. Two"
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "One here.\nTwo\n", "")
    assert (folder / "out.txt").read_text() == result.stdout
    events = [json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()]
    assert [event["t"] for event in events] == sorted(event["t"] for event in events)
    assert [(event["sentence"], event["text"]) for event in events if event["type"] == "heard"] == [
        (0, "One"),
        (0, " here."),
        (1, "Two"),
    ]


NO_PORTAUDIO = """
class Missing:
    def find_spec(self, name, *_):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
sys.meta_path.insert(0, Missing())
"""


def test_without_portaudio_only_the_microphone_fails():
    assert taf("--help", before=NO_PORTAUDIO).returncode == 0
    assert taf("replay", "talk.txt", *PLAIN, before=NO_PORTAUDIO).stdout.startswith("Good morning.")
    assert "libportaudio2" in taf("listen", before=NO_PORTAUDIO).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="X libraries")
def test_a_missing_display_or_x_library_is_named(monkeypatch, capsys):
    def missing(name):
        raise OSError(name)

    monkeypatch.setattr(os, "environ", {})
    assert main([]) == 1
    assert "no display" in capsys.readouterr().err
    monkeypatch.setattr(os, "environ", {"DISPLAY": ":9"})
    monkeypatch.setattr("ctypes.CDLL", missing)
    assert main([]) == 1
    assert "libxcb-cursor0" in capsys.readouterr().err


NO_NETWORK = """
import os
banned = ("socket.connect", "socket.getaddrinfo", "subprocess.Popen")
sys.addaudithook(lambda event, _: event in banned and os._exit(9))
"""


LIST_IMPORTS = "import atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        ("--help", {"numpy", "rich", "PySide6", "app.outputs"}),
        ("replay talk.txt --to en", {"PySide6", "aiohttp", "ifaddr", "torch"}),
        ("replay talk.txt --to en --serve 0", {"PySide6", "torch"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, unneeded):
    result = taf(*arguments.split(), before=LIST_IMPORTS)
    imported = set(result.stderr.split())
    assert (result.returncode, "app.cli.main" in imported, imported & unneeded) == (0, True, set())


def test_installed_models_need_no_network(real):
    arguments = ["replay", str(SAMPLE), *(f"--{name}={value}" for name, value in real.items())]
    online = taf(*arguments)
    offline = taf(*arguments, before=NO_NETWORK)
    assert (offline.returncode, offline.stdout) == (0, online.stdout)
    assert "Dank" in offline.stdout


def test_eval_writes_its_log_and_scores(real, folder, capsys):
    (folder / "set.tsv").write_text(
        "a\tThe house is very small.\tDas Haus ist sehr klein.\na\tUnused\tUnbenutzt\n"
    )
    assert (
        main(
            [
                "eval",
                "set.tsv",
                "--out",
                "out",
                "--limit",
                "1",
                "--mt",
                real["mt"],
                "--policy",
                "sentence",
            ]
        )
        == 0
    )
    scores = json.loads((folder / "out/scores.json").read_text())
    assert scores == json.loads(capsys.readouterr().out)
    assert (scores["bleu"], scores["laal"], scores["sentences"]) == (100, 5, 1)
    assert json.loads((folder / "out/instances.log").read_text())["delays"] == [5] * 5


def test_the_doctor_reports_every_check_even_after_a_problem(capsys):
    assert (
        main(
            [
                "doctor",
                "--input",
                "no-such-microphone",
                "--device",
                "cpu",
                "--from",
                "fi",
                "--to",
                "hu",
            ]
        )
        == 1
    )
    lines = [line.partition(":")[0].split() for line in capsys.readouterr().out.splitlines()]
    assert lines == [
        ["ok", "Display"],
        ["ok", "Inputs"],
        ["PROBLEM", "Microphone"],
        ["ok", "GPU"],
        ["PROBLEM", "Models"],
    ]


def test_several_languages_give_a_line_and_a_file_each(real, folder, capsys):
    models = [f"--mt={real['mt']}", "--policy=sentence"]
    assert (
        main(["replay", "talk.txt", "--to", "de,fr,en", "-o", "out.txt", "--serve", "0", *models])
        == 0
    )
    out, err = capsys.readouterr()
    assert out.splitlines()[:3] == ["Guten Morgen.", "Bonjour.", "Good morning."]
    assert (folder / "out.fr.txt").read_text("utf-8").splitlines() == out.splitlines()[1::3]
    assert "Audience page: http://127.0.0.1:" in err


CUES = (
    "1\n00:10:00,000 --> 00:10:02,000\nAnn: Good morning.\n\n"
    "2\n00:10:05,000 --> 00:10:07,500\nBo: Hello <i>Ann</i>.\n"
)


@pytest.fixture
def loads(monkeypatch):
    calls = []
    monkeypatch.setattr(
        Loader, "load", lambda *arguments: calls.append(arguments) or scripted_models()
    )
    return calls


def test_translated_cues_stand_at_the_inputs_times_in_a_file_for_each_language(folder, loads):
    (folder / "in.srt").write_text(CUES)
    assert (
        main(
            [
                "replay",
                "in.srt",
                "--to",
                "de,en",
                "-o",
                "out.srt",
                "-o",
                "out.html",
                "--events",
                "log.jsonl",
            ]
        )
        == 0
    )
    english = (
        "1\n00:10:00,000 --> 00:10:02,000\nGood morning.\n\n"
        "2\n00:10:05,000 --> 00:10:07,500\nHello Ann.\n\n"
    )
    assert ((folder / "out.en.srt").read_text(), (folder / "out.de.srt").read_text()) == (
        english,
        english.upper(),
    )
    assert (
        '>Hello Ann.</td><td lang="de" dir="ltr">HELLO ANN.<'
        in (folder / "out.de.html").read_text()
    )
    assert json.loads((folder / "log.jsonl").read_text().splitlines()[-1])["t"] < 600
    assert not (folder / "journals").exists()


def test_a_batch_loads_once_goes_on_past_a_bad_file_and_says_so(folder, loads, capsys):
    (folder / "in.srt").write_text(CUES)
    assert (
        main(["replay", "talk.txt", "binary.txt", "in.srt", "--rate", "60", "-o", "{name}.de.vtt"])
        == 1
    )
    assert capsys.readouterr().err.splitlines() == [
        "taf: Cannot read binary.txt: it is not text. Save it as UTF-8.",
        "taf: 1 of 3 files failed.",
    ]
    assert (len(loads), sorted(path.name for path in folder.glob("*.vtt*"))) == (
        1,
        ["in.de.vtt", "talk.de.vtt"],
    )
    assert "00:00:00.000 --> 00:00:02.000\nGOOD MORNING." in (folder / "talk.de.vtt").read_text()


def test_a_terminal_gets_a_bar_for_each_file(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert main(["replay", "talk.txt", "old.txt", *PLAIN]) == 0
    assert re.search("1/2 talk.txt .*━.*2/2 old.txt .*━", capsys.readouterr().err, re.DOTALL)


def test_after_a_failure_the_old_file_stands_and_the_text_is_beside_it(folder, monkeypatch):
    def translate(source):
        if "town" in source:
            raise TafError("Gone.")
        return source.upper()

    monkeypatch.setattr(Loader, "load", lambda *_: scripted_models(translate))
    assert main(["replay", "talk.txt", "-o", "old.txt", "--overwrite"]) == 1
    assert [path.read_text() for path in sorted(folder.glob("old.*"))] == [
        "precious",
        "GOOD MORNING.\nWE LIVE IN A SMALL\n",
    ]


def test_the_audience_of_a_batch_gets_every_sentence_under_a_number_of_its_own(monkeypatch):
    events = []
    monkeypatch.setattr(AudienceServer, "__call__", lambda _, event: events.append(event))
    assert main(["replay", "talk.txt", "old.txt", "--serve", "0", *PLAIN]) == 0
    assert [event.sentence for event in events if event.type == "translated"] == [0, 1, 2]
