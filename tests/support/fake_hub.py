"""In place of the installing child: a hub with what a test puts on it, and instant conversions."""

import json
from pathlib import Path

import pytest
from huggingface_hub import constants

from taf_engine.events import Progress
from taf_engine.models.store import downloads, installs
from taf_engine.models.store import hub as real_hub


class FakeHub:
    def __init__(self):
        self.lacks = set()
        self.unreachable = False
        self.asked = []
        self.products_per_s = 500e9

    def download_size(self, name):
        if self.unreachable:
            raise installs.Unavailable(name, "it could not be downloaded", lasting=False)
        if name in self.lacks or "all" in self.lacks:
            raise installs.Unavailable(name, "the hub lacks it", "HTTP 403")
        return 0 if downloads.repository(name).exists() else 100_000_000

    def download(self, name):
        snapshot = downloads.repository(name) / "snapshots" / ("0" * 40)
        snapshot.mkdir(parents=True, exist_ok=True)
        (snapshot / "config.json").write_text("{}")
        (snapshot / "model.safetensors").write_text(f"weights of {name}")
        return snapshot

    def install(self, role, name, form, folder, emit):
        """It leaves the manifest of the first release, which does not name the model."""
        self.asked.append(name)
        folder.parent.mkdir(parents=True, exist_ok=True)
        if not Path(name).is_dir():
            self.download_size(name)
        source = Path(name).resolve() if Path(name).is_dir() else self.download(name)
        emit(Progress(f"Converting {name}", 0.5))
        folder.mkdir(exist_ok=True)
        (folder / "config.json").write_text('{"model_type": "t5"}')
        (folder / ("graph.weights" if form == "int8" else "tokenizer.json")).write_text(
            f"made from {name}"
        )
        sizes = {path.name: path.stat().st_size for path in folder.iterdir()}
        if form == "torch":
            sizes[str(source / "model.safetensors")] = (source / "model.safetensors").stat().st_size
        runtime = "onnx" if form == "int8" else "torch"
        (folder / installs.MANIFEST).write_text(
            json.dumps({"source": str(source), "files": sizes, "runtime": runtime})
        )


@pytest.fixture
def hub(monkeypatch, tmp_path, empty_store):
    fake = FakeHub()
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(installs, "_install", fake.install)
    monkeypatch.setattr(real_hub, "download_size", fake.download_size)
    monkeypatch.setattr(
        "taf_engine.models.runtimes.speed.products_per_s", lambda: fake.products_per_s
    )
    return fake
