"""The GPU path on a CUDA GPU, against eager passes on the CPU. A slowdown is a failure."""

import gc
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import torch

from taf_engine.engine import Engine
from taf_engine.events import Notice, Translated
from taf_engine.models import gpu_check, in_torch
from taf_engine.models.loader import Loader
from taf_engine.models.recognisers.parakeet_tdt import Parakeet
from taf_engine.models.runtimes.cuda import executor
from taf_engine.models.runtimes.device import choose_device
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.runtimes.torch_runner import TorchRunner
from taf_engine.options import Options
from taf_engine.protocols import SAMPLE_RATE
from tests.support import tiny, tiny_families
from tests.support.tiny import greedy
from tests.taf_engine.models.runtimes.test_gpu_path import (
    SOURCES,
    family,  # noqa: F401
    listening,
    walk,
    whisper,  # noqa: F401
)

# ruff: noqa: F811
pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]


def both(role, folder, notify=pytest.fail, exact=True):
    loaded = in_torch.load_graphs(role, folder)
    eager = {name: TorchRunner(graph, "cpu") for name, graph in loaded.items()}
    return in_torch.cuda_runners(role, folder, "cuda", exact, notify), eager


def language_models(folder, notify=pytest.fail, kind="qwen3"):
    folder = tiny.random_language_model(folder, kind)
    return [runners["continue"] for runners in both("lm", folder, notify)]


def trees(runners):
    return [TokenTree(runner) for runner in runners]


@contextmanager
def full_gpu():
    """No more memory for this process, and none left over in what it holds."""
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(0.0)
    ballast = []
    try:
        for size in (1 << 24, 1 << 21, 1 << 20, 1 << 15, 1 << 9):
            with pytest.raises(torch.OutOfMemoryError):
                while True:
                    ballast.append(torch.empty(size, dtype=torch.uint8, device="cuda"))
        yield
    finally:
        ballast.clear()
        torch.cuda.set_per_process_memory_fraction(1.0)


def test_auto_takes_the_gpu():
    assert choose_device("auto", pytest.fail) == "cuda"


def test_the_check_script_passes_on_tiny_shapes():
    assert gpu_check.main(["--tiny"]) == 0


@pytest.mark.parametrize("kind", ["qwen3", "llama", "gpt2"])
def test_trees_share_a_cache_that_grows(kind, tmp_path):
    runners = language_models(tmp_path, kind=kind)
    pairs = [trees(runners), trees(runners)]
    walk(pairs, steps=30)
    for tree in pairs[0]:
        tree.set_trunk([*range(1, 200)] * 5)
    np.testing.assert_allclose(pairs[0][0].logits[()], pairs[0][1].logits[()], atol=2e-3)
    walk(pairs, steps=10, seed=1)
    assert runners[0].executor.cache[0].is_cuda


@pytest.mark.parametrize("name", tiny_families.MAKERS)
def test_each_family_gives_the_tokens_of_generate(name, family):
    model = family(name)
    fast, _ = both("mt", model.folders["source"])
    for target, sources in (("de", SOURCES), ("zh", SOURCES[:1]), ("de", SOURCES[1:])):
        expected = [model.generate(source, target) for source in sources]
        assert greedy(model.translator(fast, target), sources) == expected


@pytest.mark.parametrize("name", tiny_families.MAKERS)
def test_each_family_stays_close_in_half_precision(name, family):
    model = family(name)
    runners = both("mt", model.folders["source"], exact=False)
    got, expected = (model.translator(each, "de").start(SOURCES, []) for each in runners)
    for _ in range(20):
        assert np.abs(got.probabilities - expected.probabilities).sum(axis=1).mean() < 0.2
        tokens = expected.probabilities.argmax(axis=1).tolist()
        got.advance(tokens)
        expected.advance(tokens)


def test_whisper_in_float16_hears_each_window_anew(whisper):
    runners = both("asr", whisper, exact=False)
    windows = np.random.default_rng(0).normal(size=(4, 1, 80, 3000)).astype(np.float32)
    for window in windows:
        got, expected = (listening(each, window) for each in runners)
        for tree in (got, expected):
            tree.set_trunk(list(range(1, 40)))
            tree.grow([(8,), (9,)])
        for branch, logits in expected.logits.items():
            np.testing.assert_allclose(got.logits[branch], logits, atol=0.05)


def test_parakeet_hears_as_on_the_cpu(tmp_path):
    folder = tiny.random_parakeet(tmp_path)
    runners = both("asr", folder, exact=False)
    sound = np.random.default_rng(0).normal(0, 0.1, 3 * SAMPLE_RATE).astype(np.float32)
    for audio in (sound, sound[:SAMPLE_RATE]):
        got, expected = (Parakeet(folder, each, "en").hear(audio) for each in runners)
        assert [word.text for word in got] == [word.text for word in expected] != []


def test_threads_capture_and_replay_at_once(family, tmp_path):
    """Each thread is new to its model, as a recogniser's is after the load."""
    runners = language_models(tmp_path)
    model = family("madlad")
    translator = model.translator(both("mt", model.folders["source"])[0], "de")
    expected = [model.generate(source, "de") for source in SOURCES]

    def translate():
        for count in [1, 6, 3, 5] * 3:
            assert greedy(translator, SOURCES[:count]) == expected[:count]

    for seed in range(3):
        with ThreadPoolExecutor(2) as pool:
            jobs = [pool.submit(walk, [trees(runners)], 30, seed, 90), pool.submit(translate)]
        for job in jobs:
            job.result()


def test_more_shapes_than_graphs_take_no_more_memory():
    layer = torch.nn.Linear(512, 512)
    gpu_executor = executor.GpuExecutor([layer], "cuda", pytest.fail)
    reserved = []
    for _ in range(6):
        for rows in range(1, executor.MOST_GRAPHS + 10):
            ones = np.ones((rows, 512), np.float32)
            (got,) = gpu_executor.with_fallback(
                lambda x=ones: gpu_executor.run("layer", lambda y: [layer(y)], [x])
            )
            torch.testing.assert_close(got, layer(torch.tensor(ones, device="cuda")))
        reserved.append(torch.cuda.memory_reserved())
    assert reserved[-1] <= reserved[1] + (8 << 20)


def test_a_failed_capture_leaves_the_gpu_usable(tmp_path):
    notices = []
    gpu_executor = executor.GpuExecutor([], "cuda", notices.append)
    ones = np.ones(2, np.float32)
    (got,) = gpu_executor.with_fallback(
        lambda: gpu_executor.run("host", lambda x: [x * float(x.sum())], [ones])
    )
    assert got.tolist() == [2, 2]
    assert "could not be captured" in notices[0]
    walk([trees(language_models(tmp_path))], steps=4)
    assert torch.rand(2, device="cuda").isfinite().all()
    torch.cuda.empty_cache()
    before = torch.cuda.memory_reserved()
    torch.empty(1 << 28, dtype=torch.uint8, device="cuda")
    torch.cuda.empty_cache()
    assert torch.cuda.memory_reserved() <= before


def test_a_language_model_on_a_full_gpu_keeps_its_cache(tmp_path):
    notices = []
    pair = trees(language_models(tmp_path, notices.append))
    walk([pair], steps=4)
    with full_gpu():
        for tree in pair:
            tree.set_trunk([*tree._trunk, *[*range(1, 200)] * 20])
        np.testing.assert_allclose(pair[0].logits[()], pair[1].logits[()], atol=2e-3)
        walk([pair], steps=4, seed=1)
    assert "on the CPU" in notices[-1]


@pytest.mark.parametrize("name", ["madlad", "qwen"])
def test_a_translator_on_a_full_gpu_ends_its_sentence(name, family):
    notices = []
    model = family(name)
    runners = both("mt", model.folders["source"], notices.append)
    got, expected = (model.translator(each, "de").start(SOURCES, []) for each in runners)
    np.testing.assert_allclose(got.probabilities, expected.probabilities, atol=1e-4)
    with full_gpu():
        for _ in range(20):
            tokens = expected.probabilities.argmax(axis=1).tolist()
            got.advance(tokens)
            expected.advance(tokens)
            np.testing.assert_allclose(got.probabilities, expected.probabilities, atol=1e-4)
    assert "ran out of memory" in notices[-1]


def test_a_model_that_never_fits_runs_on_the_cpu(tmp_path):
    notices = []
    with full_gpu():
        walk([trees(language_models(tmp_path, notices.append))], steps=4)
    assert "on the CPU" in notices[0]


def captions(options, loader):
    events = []
    engine = Engine(options, loader.load(options, events.append), events.append, preview=3)
    for source in SOURCES:
        for word in source.split():
            engine.predict()  # which forks the cache
            engine.extend([word])
        engine.finish()
    notices = [event.text for event in events if isinstance(event, Notice)]
    assert not [notice for notice in notices if "slow" in notice]
    return [event.text for event in events if isinstance(event, Translated)]


@pytest.mark.parametrize("name", ["marian", "qwen"])
def test_the_engine_captions_as_on_the_cpu(name, family, tmp_path, empty_store):
    translator = family(name).folders["source"]
    folder = tmp_path / "lm"
    folder.mkdir()
    imaginer = translator if name == "qwen" else tiny.random_language_model(folder, "llama")
    loader = Loader()
    for policy in ("anchored", "ralcp"):
        named = {"mt": str(translator), "lm": str(imaginer), "policy": policy}
        expected = captions(Options(device="cpu", precision="float32", **named), loader)
        assert captions(Options(device="cuda", precision="float32", **named), loader) == expected
        assert len(captions(Options(device="cuda", **named), loader)) == len(SOURCES)
