"""The GPU path on the CPU, with `recorded` in place of CUDA graphs, against eager passes."""

import json
import random

import numpy as np
import pytest
import torch
import transformers

from taf_engine.models import gpu_check, in_torch
from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.cuda import executor, loading, static_runners
from taf_engine.models.runtimes.runner import best_tokens
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.runtimes.torch_runner import TorchRunner
from tests.support import tiny, tiny_families
from tests.support.recorded import RecordedCapture
from tests.support.tiny import greedy

SOURCES = [source for source, _ in tiny.sentence_pairs(6, seed=1)]


@pytest.fixture
def capture(monkeypatch):
    capture = RecordedCapture()
    monkeypatch.setitem(executor.CAPTURES, "cpu", lambda: capture)
    return capture


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    return lambda name: tiny_families.trained(name, tmp_path_factory.getbasetemp())


def both(role, folder, notify=pytest.fail, dtype=torch.float32):
    """The fast runners, and eager ones on a copy of the model."""
    eager = {
        name: TorchRunner(graph, "cpu")
        for name, graph in in_torch.load_graphs(role, folder).items()
    }
    return loading.runners(in_torch.load_graphs(role, folder, dtype), "cpu", notify), eager


def language_models(folder, notify=pytest.fail, kind="qwen3"):
    return [
        runners["continue"]
        for runners in both("lm", tiny.random_language_model(folder, kind), notify)
    ]


def walk(pairs, steps, seed=0, longest=40):
    """Grow, follow, cut and replace the trunks of each pair of trees, whose logits must agree."""
    chance, trunks = random.Random(seed), [[5] for _ in pairs]
    for step in range(steps):
        index = step % len(pairs)
        trunk = trunks[index]
        fresh = [chance.randrange(1, 200) for _ in range(chance.randint(1, longest))]
        trunks[index] = chance.choice(
            [[*trunk, 8], [*trunk, 9, 10], trunk + fresh, trunk[: len(trunk) // 2 + 1], fresh]
        )
        for tree in pairs[index]:
            tree.set_trunk(trunks[index])
            tree.grow([(8,), (9,), (fresh[0],)])
            tree.grow([(9, 10), *((8, token) for token in fresh[:20])])
        fast, eager = pairs[index]
        for branch, logits in eager.logits.items():
            np.testing.assert_allclose(fast.logits[branch], logits, atol=2e-3)


@pytest.mark.parametrize("kind", ["qwen3", "gpt2"])
def test_trees_that_share_a_static_cache_give_the_eager_logits(kind, capture, tmp_path):
    runners = language_models(tmp_path, kind=kind)
    walk([[TokenTree(runner) for runner in runners] for _ in range(2)], steps=30)
    assert capture.graphs <= 6
    assert capture.replays > 60


def test_the_cache_grows_for_a_long_text_and_its_slots_are_used_again(capture, tmp_path):
    runners = language_models(tmp_path)
    trees = [TokenTree(runner) for runner in runners]
    walk([trees], steps=3)
    for tree in trees:
        tree.set_trunk([*tree._trunk, *range(1, 200)] * 3)
    np.testing.assert_allclose(trees[0].logits[()], trees[1].logits[()], atol=2e-3)
    size = runners[0].executor.cache[0].shape[2]
    for start in range(20):
        trees[0].set_trunk(list(range(start, start + 120)))
    assert runners[0].executor.cache[0].shape[2] == size > 512
    walk([trees], steps=3)


@pytest.mark.parametrize("name", tiny_families.MAKERS)
def test_each_family_gives_the_tokens_of_generate(name, family, capture):
    model = family(name)
    fast, eager = both("mt", model.folders["source"])
    for target, sources in (("de", SOURCES), ("zh", SOURCES[:1]), ("de", SOURCES[1:])):
        assert greedy(model.translator(fast, target), sources) == [
            model.generate(each, target) for each in sources
        ]
    assert capture.replays > 2 * capture.graphs

    # Decodings take turns in the same buffers, cross the buckets' edges, and change their rows.
    letter = model.translator(fast, "de").pieces.index("e")
    starts = [
        (SOURCES[:3], [letter] * 13),
        ([" ".join(SOURCES * 2), "cat", "cow"], []),
        (SOURCES[3:], [letter] * 13),
    ]
    pairs = [
        [model.translator(runners, "de").start(*start) for runners in (fast, eager)]
        for start in starts
    ]
    for rows in ([0, 1, 2], [2, 0, 0, 1, 2], [4, 1], [1, 0], [0]):
        for got, expected in pairs:
            np.testing.assert_allclose(got.probabilities, expected.probabilities, atol=1e-4)
            np.testing.assert_allclose(got.attention, expected.attention, atol=1e-4)
            for decoding in (got, expected):
                decoding.keep(rows)
                decoding.advance([letter - row for row in rows])


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
    sides = {
        f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()
    }
    tokens = dict.fromkeys(
        ("pad_token_id", "bos_token_id", "eos_token_id", "decoder_start_token_id"), 0
    )
    config = transformers.WhisperConfig(vocab_size=300, d_model=16, init_std=0.3, **sides, **tokens)
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("whisper")
    transformers.WhisperForConditionalGeneration(config).save_pretrained(folder)
    return folder


def listening(runners, features):
    _, cross = runners["listen"]([features])

    def run(inputs, past):
        results, cache = runners["transcribe"](inputs, cross, past)
        return [np.concatenate(results, axis=1)], cache

    return TokenTree(run)


def test_whisper_hears_each_window_anew(whisper, capture):
    runners, chance = both("asr", whisper), np.random.default_rng(0)
    for frames in (100, 100, 60, 100):
        windows = chance.normal(size=(2, 1, 80, frames)).astype(np.float32)
        walk(
            [[listening(each, window) for each in runners] for window in windows],
            steps=4,
            longest=10,
        )
    assert capture.replays > 5 * capture.graphs


def test_a_position_takes_one_small_read_back(family, capture, monkeypatch):
    sizes, cpu = [], torch.Tensor.cpu
    for name in ("nllb", "qwen"):
        loaded = graphs.load("mt", family(name).folders["source"])
        runners = static_runners.static_runners(
            loaded, executor.GpuExecutor(loaded.values(), "cpu", pytest.fail), shortlist=8
        )
        translator = family(name).translator(runners, "de")
        translator.heads = [1, 2]
        with monkeypatch.context() as patch:
            patch.setattr(
                torch.Tensor, "cpu", lambda tensor: sizes.append(tensor.numel()) or cpu(tensor)
            )
            (tokens,) = greedy(translator, SOURCES[:1])
        assert tokens == family(name).generate(SOURCES[0], "de")
        assert len(sizes) == len(tokens)
        shortlist_size = 2 * 8 + 1
        attention_size = {"nllb": 8 * 32, "qwen": 2 * 256}[name]
        assert max(sizes) == shortlist_size + attention_size
        sizes.clear()


def test_a_shortlist_keeps_the_best_logits_and_the_total():
    logits = torch.randn(4, 5000, generator=torch.Generator().manual_seed(0)) * 3
    (got,) = static_runners._read_back([logits], 3, shortlist=50)
    best, tokens = logits[:3].topk(50)
    np.testing.assert_array_equal(np.argsort(-got)[:, :50], tokens)
    np.testing.assert_array_equal(np.take_along_axis(got, tokens.numpy(), 1), best)
    np.testing.assert_allclose(np.exp(got).sum(axis=1), logits[:3].exp().sum(axis=1), rtol=1e-4)


@pytest.mark.parametrize(("size", "count"), [(5000, 10), (5001, 1000), (300, 1), (7, 10)])
def test_the_best_tokens_are_those_of_a_whole_sort(size, count):
    logits = np.random.default_rng(size).normal(size=size).round(1).astype(np.float32)
    logits[-1] = 9
    assert (
        best_tokens(logits, count).tolist() == np.argsort(-logits, kind="stable")[:count].tolist()
    )


def refuse():
    raise RuntimeError("operation not permitted when stream is capturing")


@pytest.mark.parametrize("fault", ["capture", "first replay", "second replay"])
def test_a_bad_graph_gives_way_to_eager_passes_with_one_notice(fault, capture, tmp_path):
    if fault == "capture":
        capture.before_capture = refuse
    else:
        capture.before_replay = lambda: fault == "second replay" and capture.replays == 1
    notices = []
    walk(
        [[TokenTree(runner) for runner in language_models(tmp_path, notices.append)]],
        steps=6,
        longest=8,
    )
    (notice,) = notices
    assert "without CUDA graphs" in notice
    assert ("not permitted" if fault == "capture" else "wrong result") in notice


def test_a_graph_that_keeps_a_number_from_python_is_caught(capture):
    notices = []
    gpu_executor = executor.GpuExecutor([], "cpu", notices.append)
    for number in range(1, 5):
        (result,) = gpu_executor.run(
            "add", lambda tensor, number=number: [tensor + number], [np.ones(2, np.float32)]
        )
        assert result.tolist() == [1 + number] * 2
    assert len(notices) == 1


@pytest.mark.parametrize(
    "work", [lambda ones: ones * float(ones.sum()), lambda ones: ones * torch.tensor([2.0, 2.0])]
)
def test_a_pass_that_talks_to_the_host_is_not_captured(work, capture):
    notices = []
    gpu_executor = executor.GpuExecutor([], "cpu", notices.append)
    (result,) = gpu_executor.with_fallback(
        lambda: gpu_executor.run("work", lambda ones: [work(ones)], [np.ones(2, np.float32)])
    )
    assert result.tolist() == [2, 2]
    assert "could not be captured" in notices[0]


def run_out_of_memory(gpu_executor, module, capture):
    """From now on, a pass fails halfway for as long as it counts as being on the GPU."""

    def fail(*_):
        if gpu_executor._on_gpu:
            raise torch.OutOfMemoryError("CUDA out of memory.")

    capture.before_replay = fail
    return module.register_forward_hook(fail)


def test_a_language_model_that_runs_out_of_memory_keeps_its_cache(capture, tmp_path):
    notices = []
    runners = language_models(tmp_path, notices.append)
    trees = [TokenTree(runner) for runner in runners]
    walk([trees], steps=4)
    run_out_of_memory(runners[0].executor, runners[0]._graph.model.model.layers[0], capture)
    for tree in trees:
        tree.grow([(9, 10, 11)])
    np.testing.assert_allclose(trees[0].logits[9, 10, 11], trees[1].logits[9, 10, 11], atol=2e-3)
    walk([trees], steps=4, seed=1)
    assert [("without CUDA graphs" in notice, "on the CPU" in notice) for notice in notices] == [
        (1, 0),
        (0, 1),
    ]


@pytest.mark.parametrize("name", ["madlad", "tower"])
def test_a_translator_in_half_precision_goes_on_in_mid_sentence_on_the_cpu(name, family, capture):
    notices = []
    fast, eager = both("mt", family(name).folders["source"], notices.append, torch.bfloat16)
    got, expected = (
        family(name).translator(runners, "de").start(SOURCES, []) for runners in (fast, eager)
    )
    gpu_executor = fast.get("decode", fast.get("attend")).executor
    for position in range(4):
        assert np.abs(got.probabilities - expected.probabilities).mean(axis=0).sum() < 0.1
        tokens = expected.probabilities.argmax(axis=1).tolist()
        got.advance(tokens)
        expected.advance(tokens)
        if position == 1:
            assert (gpu_executor.dtype, notices) == (torch.bfloat16, [])
            run_out_of_memory(gpu_executor, gpu_executor._model[-1].model.lm_head, capture)
    assert gpu_executor.dtype == torch.float32
    assert "on the CPU" in notices[-1]


def test_a_model_too_large_for_the_gpu_loads_on_the_cpu(capture):
    class Large(torch.nn.Linear):
        tries = 0

        def _apply(self, function):
            self.tries += 1
            if self.tries == 1:
                raise RuntimeError("CUDA error: out of memory")
            return super()._apply(function)

    notices = []
    assert (
        executor.GpuExecutor([Large(2, 2, dtype=torch.float16)], "cpu", notices.append).dtype
        == torch.float32
    )
    assert "on the CPU" in notices[0]


@pytest.mark.parametrize(
    ("config", "new_gpu", "old_gpu"),
    [
        (
            {"model_type": "t5", "is_encoder_decoder": True, "torch_dtype": "float16"},
            torch.bfloat16,
            torch.float32,
        ),
        ({"model_type": "qwen3", "dtype": "bfloat16"}, torch.bfloat16, torch.float32),
        ({"model_type": "llama", "torch_dtype": "float16"}, torch.bfloat16, torch.float16),
        ({"model_type": "whisper", "is_encoder_decoder": True}, torch.float16, torch.float16),
    ],
)
def test_half_precision_is_used_only_where_it_is_safe(config, new_gpu, old_gpu):
    assert (in_torch.precision(config, True), in_torch.precision(config, False)) == (
        new_gpu,
        old_gpu,
    )


def test_the_check_script_fails_on_a_wrong_result(capture, capsys, monkeypatch):
    monkeypatch.setattr(static_runners, "_as_mask", lambda mask, _: mask * 0)
    assert gpu_check.main(["--tiny", "--device", "cpu"]) == 1
    assert not json.loads(capsys.readouterr().out)["agrees_with_eager"]


def test_the_check_script_passes_on_tiny_shapes(capture, capsys):
    assert gpu_check.main(["--tiny", "--device", "cpu"]) == 0
    assert json.loads(capsys.readouterr().out)["agrees_with_eager"]
    assert capture.replays > 50


def test_a_warmed_up_language_model_captures_nothing_in_the_talk(capture, tmp_path):
    runners = language_models(tmp_path)
    static_runners.warm_up({"continue": runners[0]})
    captured = capture.graphs
    trees = [TokenTree(runner) for runner in runners]
    for length in (90, 20, 200, 300):
        for tree in trees:
            tree.set_trunk([1 + token % 199 for token in range(length)])
            tree.grow([(8,), (9,)])
        np.testing.assert_allclose(trees[0].logits[9,], trees[1].logits[9,], atol=2e-3)
    assert capture.graphs == captured


def test_a_warmed_up_translator_captures_nothing_in_the_talk(family, capture):
    model = family("madlad")
    fast, _ = both("mt", model.folders["source"])
    static_runners.warm_up(fast)
    captured = capture.graphs
    sources = [*SOURCES[:3], " ".join(SOURCES)]
    for some in (sources[:1], sources):
        expected = [model.generate(source, "de") for source in some]
        assert greedy(model.translator(fast, "de"), some) == expected
    assert capture.graphs == captured


def test_a_warmed_up_whisper_captures_nothing_in_the_talk(whisper, capture):
    runners = both("asr", whisper)
    static_runners.warm_up(runners[0])
    captured = capture.graphs
    window = np.random.default_rng(0).normal(size=(1, 80, 3000)).astype(np.float32)
    walk([[listening(each, window) for each in runners]], steps=4, longest=10)
    assert capture.graphs == captured
