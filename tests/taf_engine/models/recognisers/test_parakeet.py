"""Parakeet against transformers' own: tiny and random, on each runtime."""

import itertools

import numpy as np
import pytest
import torch
import transformers

from taf_engine.models import in_torch
from taf_engine.models.conversion import export
from taf_engine.models.conversion.exercise import exercise
from taf_engine.models.recognisers.parakeet_tdt import Parakeet, features
from taf_engine.models.recognisers.transducer import Transducer
from taf_engine.models.runtimes.cuda import loading
from taf_engine.models.runtimes.onnx_runner import OnnxRunner
from taf_engine.protocols import SAMPLE_RATE
from taf_engine.speech import recording
from tests.support import tiny

VOICE = next(recording.decode(recording.SAMPLE, 3.3))
EXTRACTOR = transformers.ParakeetFeatureExtractor(feature_size=128)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.random_parakeet(tmp_path_factory.mktemp("parakeet"))


def inputs_of(audio):
    return EXTRACTOR(audio, sampling_rate=SAMPLE_RATE, return_tensors="pt")


def test_the_features_are_those_of_transformers(folder):
    ours = features(VOICE, Parakeet(folder, {"frames": None}, "en").filters)
    theirs = inputs_of(VOICE)
    np.testing.assert_allclose(ours, theirs.input_features[theirs.attention_mask], atol=2e-3)


@pytest.mark.parametrize("runtime", ["torch", "onnx", "gpu's"])
def test_it_gives_the_tokens_of_generate(folder, runtime, tmp_path):
    graphs = in_torch.load_graphs("asr", folder)
    runners = in_torch.plain_runners("asr", folder, "cpu")
    if runtime == "onnx":
        export.export(graphs, exercise("asr", folder, sentences=1), tmp_path)
        runners = {name: OnnxRunner(tmp_path / f"{name}.onnx") for name in graphs}
    elif runtime == "gpu's":
        runners = loading.runners(graphs, "cpu", pytest.fail)
    reference = transformers.AutoModelForTDT.from_pretrained(folder)
    for audio in (VOICE, VOICE[: SAMPLE_RATE + 500]):
        inputs = inputs_of(audio)
        expected = reference.generate(**inputs).sequences[0].tolist()
        (frames,), _ = runners["frames"](
            [inputs.input_features[inputs.attention_mask][None].numpy()]
        )
        emissions = Transducer(reference.config.to_dict(), runners).greedy(frames)
        blank = reference.config.blank_token_id
        assert [each.token for each in emissions] == [token for token in expected if token != blank]
        assert len({each.token for each in emissions}) > 1


def test_a_score_is_that_of_the_best_path(folder):
    config = transformers.AutoConfig.from_pretrained(folder).to_dict()
    transducer = Transducer(config, in_torch.plain_runners("asr", folder, "cpu"))
    torch.manual_seed(0)
    frames = torch.randn(4, config["decoder_hidden_size"]).numpy()
    tokens = (5, 7)

    def best(frame, count):
        if count == len(tokens):
            return 0
        if frame >= len(frames):
            return -np.inf
        (logs,), (durations,) = transducer.logs(frames[frame : frame + 1], (3, *tokens[:count]))
        paths = []
        for (duration, log), blank in itertools.product(enumerate(durations), (True, False)):
            if blank:
                paths.append(log + logs[transducer.blank] + best(frame + max(duration, 1), count))
            else:
                paths.append(log + logs[tokens[count]] + best(frame + duration, count + 1))
        return max(paths)

    assert transducer.score(frames, (3,), tokens) == pytest.approx(best(0, 0), abs=1e-4)


def test_english_is_never_written_in_another_script(folder):
    runners = in_torch.plain_runners("asr", folder, "cpu")
    english, russian = (Parakeet(folder, runners, lang).hear(VOICE) for lang in ("en", "ru"))
    assert english
    assert all(word.text.isascii() for word in english)
    assert not all(word.text.isascii() for word in russian)


def test_a_window_of_a_few_milliseconds_gives_nothing(folder):
    parakeet = Parakeet(folder, in_torch.plain_runners("asr", folder, "cpu"), "en")
    assert [parakeet.hear(VOICE[: 16 * ms]) for ms in (0, 1, 10, 100)] == [[]] * 4
