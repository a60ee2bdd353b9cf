"""Windows deletes no file that is open or mapped. All tests keep that rule; these aim at it."""

import mmap
import subprocess
import sys

import pytest

from taf_engine.models.runtimes.onnx_runner import OnnxRunner
from taf_engine.models.store import installs, manager
from tests.support import tiny


@pytest.mark.skipif(sys.platform != "linux", reason="the rule is imitated on Linux")
def test_the_rule_holds_here_and_in_a_child(tmp_path, files_as_on_windows):
    folder = tmp_path / "model"
    folder.mkdir()
    path = folder / "graph.weights"
    path.write_text("weights")
    other = tmp_path / "other"
    other.touch()
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
    for change in (
        path.unlink,
        lambda: other.replace(path),
        lambda: folder.rename(tmp_path / "moved"),
    ):
        with pytest.raises(PermissionError):
            change()
    mapped.close()
    script = (
        "import shutil, sys; file = open(sys.argv[1]); "
        "shutil.rmtree(sys.argv[2], ignore_errors=True)"
    )
    subprocess.run([sys.executable, "-c", script, path, folder], check=True)
    assert len(files_as_on_windows.read_text().splitlines()) == 4
    files_as_on_windows.write_text("")
    path.unlink()


def test_a_model_is_converted_and_while_loaded_is_replaced_and_removed(tmp_path, empty_store):
    source = tmp_path / "source"
    source.mkdir()
    name = str(tiny.random_language_model(source, "llama"))
    model = installs.obtain("lm", name, "int8", lambda _: None)
    assert not [path for path in model.folder.iterdir() if path.is_dir()]
    loaded = [OnnxRunner(model.folder / "continue.onnx")]
    manager.export(tmp_path / "models.zip", [], False, print)
    manager.import_bundles([tmp_path / "models.zip"], print)
    loaded += map(OnnxRunner, empty_store.glob("*/continue.onnx"))
    manager.import_bundles([tmp_path / "models.zip"], print)
    manager.export(tmp_path / "models.zip", [], True, print)
    manager.remove([name])
    assert len(loaded) == 3
    assert not [path for path in empty_store.iterdir() if path.is_dir()]
