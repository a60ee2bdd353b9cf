"""Bundles: what arrives works with no network, and what is wrong changes nothing."""

import hashlib
import json
import shutil
import socket
import stat
import zipfile

import pytest
import torch
from safetensors.torch import load_file

from taf_engine.errors import Cancelled, TafError
from taf_engine.events import Notice, Translated
from taf_engine.live.inputs.audio import AudioInput
from taf_engine.live.session import Session
from taf_engine.models.in_torch import plain_runners
from taf_engine.models.opening import open_language_model
from taf_engine.models.store import installs, inventory, manager
from taf_engine.models.store.choice import Chooser
from taf_engine.options import Options
from taf_engine.speech import recording
from tests.support import tiny
from tests.support.disk import contents
from tests.support.scripted import of
from tests.support.scripted_speech import ScriptedSound


def quiet(event):
    pass


@pytest.fixture
def travel(tmp_path, monkeypatch):
    """Take models to an empty home, where nothing can be installed and no socket opens."""

    def go(*names):
        manager.export(tmp_path / "models.zip", names, False, quiet)
        monkeypatch.setenv("TAF_MODELS", str(tmp_path / "venue" / "models"))
        monkeypatch.setattr(
            installs, "_install", lambda _, name, *__: pytest.fail(f"it tried to install {name}")
        )
        monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it opened a socket"))
        return manager.import_bundles([tmp_path / "models.zip"], quiet)

    return go


def test_imported_into_an_empty_home_it_captions_speech_with_default_options(
    real, travel, tmp_path
):
    for role in ("asr", "lm", "mt"):
        installs.obtain(role, real[role], "int8", quiet)
    travel(real["asr"], real["lm"], real["mt"])
    events = []
    opening = ScriptedSound([next(recording.decode(recording.SAMPLE, 2.2))])
    Session(Options(device="cpu"), AudioInput(opening), events.append).run()
    assert "Abend" in of(Translated, events)[0].text
    shutil.rmtree(tmp_path)  # over a gigabyte, which pytest would keep


@pytest.mark.parametrize("zipped", [True, False])
def test_pickled_weights_arrive_as_safetensors_and_give_the_same_futures(
    travel, tmp_path, empty_store, zipped
):
    folder = tmp_path / "adapted"
    folder.mkdir()
    weights = tiny.random_language_model(folder, "gpt2") / "model.safetensors"
    torch.save(
        load_file(weights), folder / "pytorch_model.bin", _use_new_zipfile_serialization=zipped
    )
    weights.unlink()

    def futures(name):
        options = Options(lm=name, device="cpu", precision="float32")
        model = Chooser(options, "cpu", quiet).obtain("lm", name)
        opened = open_language_model(
            model, plain_runners("lm", model.source, "cpu"), options, "cpu", quiet
        )
        return opened.sample("", "the cat", options, 0, lambda _: False)

    before = futures(str(folder))
    assert travel() == [f"Imported {folder}. Use it with --lm adapted"]
    shutil.rmtree(folder)
    assert futures("adapted") == futures(str(folder)) == before
    assert not list(installs.home().rglob("*.bin"))


@pytest.mark.parametrize(
    ("precision", "device"), [("float32", "cpu"), ("auto", "cuda"), ("auto", "cpu")]
)
def test_a_bundle_serves_any_device_and_the_hub_is_not_asked(
    hub, travel, monkeypatch, tmp_path, precision, device
):
    monkeypatch.setattr("taf_engine.models.store.gpu_fit.free_bytes", lambda _: 80e9)
    monkeypatch.setattr("taf_engine.models.store.gpu_fit.has_bfloat16", lambda: True)
    hub.lacks = {"Qwen/Qwen3-0.6B-Base", "Qwen/Qwen3-1.7B-Base"}
    manager.pull(
        ["flan-t5-base", "whisper-tiny"], Options(device="cpu", precision=precision), quiet
    )
    options, events = Options(source="de", target="en"), []
    Chooser(options, device, quiet).take([("lm", "de")])
    travel()
    shutil.rmtree(tmp_path / "hub")
    models = Chooser(options, device, events.append).for_run(speech=True).values()
    assert [model.name for model in models] == ["google/flan-t5-base", "openai/whisper-tiny"]
    assert all(
        (model.source / "model.safetensors").exists() == (precision == "float32")
        for model in models
    )
    assert any("was exported for" in notice.text for notice in of(Notice, events)) != (
        precision + device == "autocpu"
    )


def test_a_file_made_at_first_load_travels_and_may_change_and_a_bundle_can_be_passed_on(
    hub, travel, tmp_path
):
    manager.pull(["t5-small"], Options(device="cpu", precision="float32"), quiet)
    (inventory.stored()[0].folder / "anchors.json").write_text("[1]")
    travel()
    manager.export(tmp_path / "again.zip", [], False, quiet)
    manager.import_bundles([tmp_path / "again.zip"], quiet)
    (model,) = inventory.stored()
    assert (model.folder / "anchors.json").read_text() == "[1]"
    (model.folder / "anchors.json").write_text("[1, 2]")
    assert installs.read_manifest(model.folder)
    (model.folder / "source" / "model.safetensors").write_text("cut")
    assert not installs.read_manifest(model.folder)


@pytest.fixture
def good(hub, tmp_path):
    manager.pull(["whisper-tiny", "t5-small"], Options(device="cpu"), quiet)
    manager.export(tmp_path / "models.zip", [], False, quiet)
    return tmp_path / "models.zip"


def rewrite(path, add=None, unlisted=None, index=None, model=None, **attributes):
    """Make the bundle anew, with files added to its last model, under their right checksums."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    listing = json.loads(files["bundle.json"]) | (index or {})
    listing["models"][1] |= model or {}
    for name, data in (add or {}).items():
        listing["models"][1]["sha256"][name] = hashlib.sha256(data).hexdigest()
        files[f"1/{name}"] = data
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (files | {"bundle.json": json.dumps(listing)} | (unlisted or {})).items():
            member = zipfile.ZipInfo(name)
            if data is not None:
                archive.writestr(member, data)
            for key, value in attributes.items() if name == "1/graph.weights" else ():
                setattr(member, key, value)


def refused(path, message):
    before = contents(path.parent)
    with pytest.raises(TafError, match=message) as error:
        manager.import_bundles([path], quiet)
    assert "\n" not in str(error.value)
    assert contents(path.parent) == before


@pytest.mark.parametrize("home", ["store", "new/store"])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        *(
            ({"add": {name: b"x"}}, "leaves its folder, or is no kind of file")
            for name in (
                *(
                    "../../x.json",
                    "source/../../../x.json",
                    "..\\x.json",
                    "C:x.json",
                    "a\n.json",
                    "manifest.json",
                ),
                *("modeling.py", "source/pytorch_model.bin", "source/adapter_config.json"),
            )
        ),
        ({"unlisted": {"../x.json": b"x"}}, "not on its list"),
        ({"unlisted": {"1/graph.weights": b"other"}}, "graph.weights of .* is damaged"),
        ({"unlisted": {"1/graph.weights": None}}, "is missing"),
        ({"unlisted": {"bundle.json": b"[" * 100_000}}, "cannot be read"),
        (
            {"add": {"source/model.safetensors.index.json": b'{"weight_map": {"a": "x.txt"}}'}},
            "not safetensors",
        ),
        ({"external_attr": (stat.S_IFLNK | 0o777) << 16}, "is a link"),
        ({"compress_type": zipfile.ZIP_DEFLATED}, "compressed"),
        ({"file_size": 10**12}, "larger than it is"),
        ({"index": {"format": 2}}, "another release"),
        ({"model": {"role": "../lm"}}, "no usable model"),
        ({"model": {"required": ["config.json", "/etc/passwd"]}}, "no usable model"),
        ({"model": {"name": ["x"]}}, "cannot be read"),
    ],
)
def test_a_bad_bundle_is_refused_and_changes_nothing(good, monkeypatch, home, change, message):
    monkeypatch.setenv("TAF_MODELS", str(good.parent / home))
    rewrite(good, **change)
    refused(good, message)


def test_a_changed_byte_or_a_cut_anywhere_is_refused_or_harmless(good, monkeypatch):
    whole, original = good.read_bytes(), inventory.stored()[0].folder
    monkeypatch.setenv("TAF_MODELS", str(good.parent / "venue"))
    for place in range(0, len(whole), 5):
        good.write_bytes(whole[:place] + bytes([whole[place] ^ 0x81]) + whole[place + 1 :])
        try:
            manager.import_bundles([good], quiet)
        except TafError:
            assert not installs.home().exists()
        else:  # such as a file's date
            arrived = installs.home() / original.name / "graph.weights"
            assert arrived.read_bytes() == (original / "graph.weights").read_bytes()
            shutil.rmtree(installs.home())
    for place in range(0, len(whole), 200):
        good.write_bytes(whole[:place])
        refused(good, "damaged, or no bundle")


def test_an_import_that_is_cancelled_or_meets_an_install_changes_nothing(good):
    def cancel(event):
        raise Cancelled

    before = contents(good.parent)
    with pytest.raises(Cancelled):
        manager.import_bundles([good], cancel)
    with (
        installs.locked(inventory.stored()[1].folder),
        pytest.raises(TafError, match="Another run is installing"),
    ):
        manager.import_bundles([good], quiet)
    assert {
        path: data for path, data in contents(good.parent).items() if path.suffix != ".lock"
    } == before
