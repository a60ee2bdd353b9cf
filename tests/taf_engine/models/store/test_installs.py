"""Installing models, and choosing among them."""

import shutil

import psutil
import pytest

from taf_engine.errors import Cancelled, TafError
from taf_engine.events import Notice, Progress
from taf_engine.models.store import installs
from taf_engine.models.store.choice import Chooser
from taf_engine.options import Options
from tests.support import tiny
from tests.support.scripted import of

pytestmark = pytest.mark.usefixtures("empty_store")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(tiny.random_language_model(tmp_path_factory.mktemp("tiny"), "gpt2"))


def test_an_interrupted_install_leaves_no_model_and_the_next_one_succeeds(model, empty_store):
    def interrupt(event):
        if list(empty_store.glob("*.partial/config.json")):
            workers.extend(set(psutil.Process().children(recursive=True)) - others)
            raise Cancelled

    workers, others = [], set(psutil.Process().children(recursive=True))
    with pytest.raises(Cancelled):
        installs.obtain("lm", model, "int8", interrupt)
    assert len(workers) > 1
    assert not [
        worker
        for worker in workers
        if worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE
    ]
    assert not installs.is_installed("lm", model, "int8")
    assert not list(empty_store.glob("*.partial"))
    events = []
    assert installs.obtain("lm", model, "int8", events.append).runtime == "onnx"
    assert any(event.fraction for event in of(Progress, events))
    assert not list(empty_store.glob("*.partial"))


def test_a_truncated_file_is_named_and_made_again(model):
    file = installs.obtain("lm", model, "torch", lambda _: None).folder / "tokenizer.json"
    whole = file.read_bytes()
    file.write_bytes(whole[:100])
    events = []
    installs.obtain("lm", model, "torch", events.append)
    assert str(file) in of(Notice, events)[0].text
    assert file.read_bytes() == whole


def test_the_choice_falls_down_the_catalogue_says_why_once_and_is_remembered(model, monkeypatch):
    events = []
    for _ in range(2):
        chooser = Chooser(Options(precision="float32"), "cpu", events.append)
        assert chooser.best_available("lm", ["not/a/model", model]).name == model
        monkeypatch.setattr(
            installs, "_install", lambda *_: pytest.fail("nothing needs installing")
        )
    (notice,) = of(Notice, events)
    assert "model would be better, but it is neither a folder nor a hub id" in notice.text


def test_a_model_in_the_wrong_role_is_refused(model):
    with pytest.raises(TafError, match="it is a gpt2 model, and --mt takes Marian, T5"):
        installs.obtain("mt", model, "int8", lambda _: None)


def test_a_models_own_code_is_never_run(model, tmp_path):
    folder = shutil.copytree(model, tmp_path / "custom")
    (folder / "config.json").write_text(
        '{"model_type": "custom", "auto_map": {"AutoConfig": "code.Config"}}'
    )
    (folder / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(TafError, match="Cannot use the model"):
        installs.obtain("lm", str(folder), "int8", lambda _: None)
    assert not (tmp_path / "ran").exists()
