"""Which of a model's files are fetched, and what is said when none can be."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub import constants, hf_api

from taf_engine.models.store import hub, install_process, installs
from tests.support.hub_server import MAIN, NAME, HubServer

CONVERTED = {"model.safetensors": b"safe weights"}


@pytest.fixture
def server(monkeypatch, tmp_path, empty_store):
    empty_store.mkdir()
    server = HubServer()
    server.commits[MAIN] |= {
        "config.json": b"{}",
        "pytorch_model.bin": b"a pickle",
        "tf_model.h5": b"other",
    }
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", server.address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(hf_api.api, "endpoint", server.address)
    yield server
    server.stop()


def downloaded():
    return {path.name: path.read_bytes() for path in hub.download(NAME, lambda *_: None).iterdir()}


def test_safetensors_on_the_main_branch_come_first(server):
    server.commits[MAIN] |= CONVERTED
    assert hub.download_size(NAME) == len(b"{}safe weights")
    assert downloaded() == {"config.json": b"{}", **CONVERTED}
    assert hub.download_size(NAME) == 0


def test_the_hubs_own_conversion_is_taken_and_found_again_with_no_network(server):
    server.propose("a-stranger", {"model.safetensors": b"other weights"})
    server.propose(hub.CONVERTER, {"model.safetensors": b"of an older model"}, parent="b" * 40)
    server.propose(hub.CONVERTER, CONVERTED)
    assert downloaded() == {"config.json": b"{}", **CONVERTED}
    assert "pytorch_model.bin" not in server.fetched
    assert hub.download_size(NAME) == 0
    server.stop()
    assert downloaded() == {"config.json": b"{}", **CONVERTED}


@pytest.mark.parametrize("refused", ["discussions", "commits", "1" * 40, "model.safetensors"])
def test_the_pickle_is_taken_where_a_conversion_cannot_be_had(server, refused):
    server.propose(hub.CONVERTER, CONVERTED)
    server.refusals[refused] = 403
    assert hub.download_size(NAME) == len(b"{}a pickle")
    assert downloaded() == {"config.json": b"{}", "pytorch_model.bin": b"a pickle"}


@pytest.mark.parametrize(
    ("status", "lasting"), [(401, True), (403, True), (404, True), (503, False), (None, False)]
)
def test_a_refusal_lasts_and_an_outage_does_not(server, status, lasting):
    server.refusals[NAME] = status
    if status is None:
        server.stop()
    for ask in (downloaded, lambda: hub.download_size(NAME)):
        with pytest.raises(installs.Unavailable) as caught:
            ask()
        assert caught.value.lasting == lasting
        assert "HTTP" not in caught.value.reason


def test_a_mirrors_endless_timeout_does_not_stop_a_download(server, tmp_path):
    settings = {
        "HF_ENDPOINT": server.address,
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_HUB_ETAG_TIMEOUT": "2000000000",
    }
    script = f"from taf_engine.models.store import hub; hub.download({NAME!r}, print)"
    subprocess.run([sys.executable, "-c", script], env=os.environ | settings, check=True)
    assert next((tmp_path / "cache").rglob("pytorch_model.bin")).read_bytes() == b"a pickle"


def test_progress_that_is_reported_after_a_failure_does_not_hide_it(monkeypatch):
    def start(arguments):
        Path(arguments[-1]).write_text('{"reason": "the disk is full"}\n{"text": "Downloading"}\n')
        return subprocess.Popen([sys.executable, "-c", ""])

    monkeypatch.setattr(install_process, "_start", start)
    assert install_process.run([], print) == (0, {"reason": "the disk is full"})
