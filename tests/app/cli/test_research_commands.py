"""`taf eval`, `sweep`, `adapt`, `bench` and `shortcut`, through the command line."""

import configparser
import json
import os
import shlex
import sys

import pytest

from app.cli.main import main
from taf_engine.engine import Engine
from taf_engine.models.loader import Loader
from taf_engine.options import Options
from taf_engine.protocols import Models
from tests.support import tiny
from tests.support.scripted import ScriptedLanguageModel, scripted_models


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set.tsv").write_text("a\twe like hot green tea\tWE LIKE HOT GREEN TEA\n")
    return tmp_path


@pytest.fixture
def models(monkeypatch):
    models = scripted_models()
    monkeypatch.setattr(Loader, "load", lambda *_, **__: models)
    return models


def printed(capsys, command):
    assert main(shlex.split(command)) == 0
    return capsys.readouterr().out


def test_eval_scores_guesses_only_when_asked(models, capsys):
    models.language_model.guesses = {"we": ("like", 0.9), "we like": ("cats", 0.9)}
    plain, guessed = (
        json.loads(printed(capsys, f"eval set.tsv --out out {more}")) for more in ("", "--guess")
    )
    assert "hit_rate" not in plain
    assert (guessed["hit_rate"], guessed["al_gain"], guessed["awr"]) == (0.5, 0.2, 0.2)
    assert (guessed["bleu"], guessed["laal"]) == (plain["bleu"], plain["laal"])


def test_eval_never_scores_another_policy_for_lack_of_a_language_model(models, monkeypatch, capsys):
    monkeypatch.setattr(Loader, "load", lambda *_: Models(models.translators))
    assert main(["eval", "set.tsv", "--out", "out"]) == 1
    assert "needs a language model" in capsys.readouterr().err


def test_comet_gets_the_three_texts_and_its_mean_is_kept(models, capsys, folder, monkeypatch):
    monkeypatch.setenv("PATH", str(folder))
    assert main(["eval", "set.tsv", "--out", "out", "--comet"]) == 1
    assert "pipx install unbabel-comet" in capsys.readouterr().err
    (folder / "comet-score").write_text(
        f"#!{sys.executable}\nimport json, sys\n"
        "source, mt, ref = "
        "(open(sys.argv[sys.argv.index(flag) + 1]).read() for flag in ('-s', '-t', '-r'))\n"
        "(out,) = (each[10:] for each in sys.argv if each.startswith('--to_json='))\n"
        "score = 0.75 * (source.upper() == mt == ref != source)\n"
        "json.dump({'mt': [{'COMET': score}]}, open(out, 'w'))\n"
    )
    (folder / "comet-score").chmod(0o700)
    printed(capsys, "eval set.tsv --out out --comet")
    assert json.loads((folder / "out/scores.json").read_text())["comet"] == 0.75


def test_a_sweep_prints_a_table_and_draws(models, capsys, folder):
    lines = printed(
        capsys, "sweep set.tsv --out out 'policy=wait-k wait=1,2' --futures 0"
    ).splitlines()
    assert [line.split()[2] for line in lines] == ["LAAL", "1.00", "2.00"]
    assert (folder / "out/sweep.png").read_bytes().startswith(b"\x89PNG")


def test_bench_times_every_word_of_the_sample(models, capsys):
    stages = {
        stage["stage"]: stage["count"]
        for stage in json.loads(printed(capsys, "bench --json"))["stages"]
    }
    assert (
        stages["Imagining a word's futures"]
        == stages["A word's whole step, futures included"]
        > 100
    )
    assert all(name in printed(capsys, "bench") for name in stages)


def test_notes_stand_before_the_context(folder):
    (folder / "notes.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\n<i>On bees.</i>\n")
    notes = Loader().load(Options(target="en", notes="notes.srt")).notes
    model = ScriptedLanguageModel()
    Engine(
        Options(), Models(scripted_models().translators, model, notes=notes), lambda _: None
    ).read("Hello. They")
    assert model.calls == [("On bees.\n\nHello.", "They")]


def test_adapt_lowers_perplexity_and_gives_a_model_that_loads(capsys, folder, empty_store):
    (folder / "base").mkdir()
    tiny.random_language_model(folder / "base", "llama")
    (folder / "short.txt").write_text("the cat")
    (folder / "notes.txt").write_text("the cat sees the small lamp and the old cow " * 300)
    assert main(["adapt", "short.txt", "--out", "tuned", "--lm", "base", "--device", "cpu"]) == 1
    assert "with --notes" in capsys.readouterr().err
    report = json.loads(printed(capsys, "adapt notes.txt --out tuned --lm base --device cpu"))
    assert report["perplexity_after"] < report["perplexity_before"]
    assert (folder / "tuned").stat().st_mode & 0o077 == 0
    assert "lora" not in (folder / "tuned/model.safetensors").read_bytes()[:20_000].decode(
        "latin-1"
    )
    assert main(["adapt", "notes.txt", "--out", "tuned", "--lm", "base"]) == 1
    assert "not an empty folder" in capsys.readouterr().err


def test_a_journal_gives_a_log_for_omnisteval(capsys, folder):
    pieces = [(0, 1.0, "Guten"), (0, 1.5, ", Tag."), (1, 2.0, "Weg."), (2, 3.0, "Ja.")]
    events = [
        {"type": "committed", "sentence": n, "t": t, "lang": "de", "text": x, "support": 1}
        for n, t, x in pieces
    ]
    events.append({"type": "withdrawn", "sentence": 1, "t": 4})
    (folder / "run.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    printed(capsys, "replay run.jsonl -o talk.wav.log")
    line = json.loads((folder / "talk.wav.log").read_text())
    assert (line["source"], line["prediction"], line["elapsed"]) == (
        "talk.wav",
        "Guten, Tag. Ja.",
        [1000, 1500, 3000],
    )


@pytest.mark.skipif(sys.platform != "linux", reason="a desktop entry is for Linux")
def test_a_shortcut_starts_this_installation_and_can_be_removed(capsys, folder, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    monkeypatch.setattr(sys, "executable", "/opt/my apps/100%/python")
    printed(capsys, "shortcut")
    entry = configparser.RawConfigParser()
    entry.read(folder / "data/applications/taf-captions.desktop")
    assert entry["Desktop Entry"]["Exec"].startswith('"/opt/my apps/100%%/python" ')
    assert (folder / "data/icons/hicolor/scalable/apps/taf-captions.svg").exists()
    printed(capsys, "shortcut --remove")
    assert not [name for _, _, names in os.walk(folder / "data") for name in names]
