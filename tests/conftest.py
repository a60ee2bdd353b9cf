import os
import threading
from pathlib import Path

import pytest
from hypothesis import settings

from app.window.controller import Controller
from app.window.main_window import Window
from taf_engine.models.loader import Loader
from tests.support.fake_hub import hub  # noqa: F401
from tests.support.real_models import reachable
from tests.support.scripted import ScriptedLoader
from tests.support.serving import Room
from tests.support.windows import sitecustomize

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault(
    "OMP_NUM_THREADS", "1"
)  # two workers' spinning threads would starve each other
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, max_examples=60
)
settings.load_profile("repeatable")

TEST_MODELS = {
    "mt": "google-t5/t5-small",
    "lm": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "asr": "openai/whisper-base",
}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs all that the tests need but a GPU, so there a skipped test is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def files_as_on_windows(tmp_path_factory):
    """In this process and in those that it starts. Gives the log of the refusals."""
    log = tmp_path_factory.mktemp("windows") / "refusals"
    log.touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAF_TEST_REFUSALS", str(log))
        patch.setenv("PYTHONPATH", str(Path(sitecustomize.__file__).parent), prepend=os.pathsep)
        yield log


@pytest.fixture(autouse=True)
def no_open_file_is_deleted(files_as_on_windows):
    """The code may have swallowed the refusal, and left the file behind."""
    yield
    refusals = files_as_on_windows.read_text()
    files_as_on_windows.write_text("")
    assert not refusals


@pytest.fixture(scope="session", autouse=True)
def model_store(pytestconfig):
    """Converted models stay in pytest's cache, away from the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAF_MODELS", str(pytestconfig.cache.mkdir("models")))
        yield


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("TAF_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("TAF_JOURNALS", str(tmp_path / "journals"))
    return tmp_path / "config"


@pytest.fixture
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setenv("TAF_MODELS", str(tmp_path / "store"))
    return tmp_path / "store"


@pytest.fixture(autouse=True)
def no_leaked_workers():
    yield
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("taf-")]


@pytest.fixture(scope="session")
def real():
    """Options that name the test models."""
    for name in TEST_MODELS.values():
        reachable(name)
    return {**TEST_MODELS, "device": "cpu"}


@pytest.fixture(scope="session")
def loader():
    return Loader()


@pytest.fixture
def open_window(qtbot):
    windows = []

    def create(loader=None, **options):
        windows.append(Window(options, Controller(loader or ScriptedLoader())))
        windows[-1].show()
        return windows[-1]

    yield create
    for window in windows:
        window.close()
        qtbot.waitUntil(window.isHidden, timeout=30_000)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)


@pytest.fixture
def room():
    room = Room()
    yield room
    room.stop()
