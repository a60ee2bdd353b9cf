import pytest

from taf_engine.errors import TafError
from taf_engine.models.runtimes import device


def test_a_gpu_that_cannot_compute_leaves_the_models_on_the_cpu_and_says_why(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(device, "_likely_gpu", lambda: "cuda")
    notices = []
    assert device.choose_device("auto", notices.append) == "cpu"
    assert "since the GPU failed a trial" in notices[0].text
    assert "Error: " in notices[0].text
    with pytest.raises(TafError, match="--device cuda does not work here"):
        device.choose_device("cuda", pytest.fail)


def test_the_trial_passes_on_a_device_that_works():
    assert device._failure("cpu") == ""


def test_a_mac_takes_the_cpu_unless_its_gpu_is_asked_for(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    monkeypatch.setattr(device, "_failure", lambda _: "")
    assert [device.choose_device(wanted, pytest.fail) for wanted in ("auto", "mps")] == [
        "cpu",
        "mps",
    ]
