"""In float32, the fast path gives what transformers' own `generate` gives."""

import re

import numpy as np
import pytest
import torch
import transformers

from taf_engine.errors import TafError
from taf_engine.models import in_torch
from taf_engine.models.conversion import export
from taf_engine.models.conversion.exercise import exercise
from taf_engine.models.loader import Loader
from taf_engine.models.runtimes.onnx_runner import OnnxRunner
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.runtimes.torch_runner import TorchRunner
from taf_engine.models.store import installs
from taf_engine.models.translators import anchors
from taf_engine.models.translators.factory import translator_for
from taf_engine.models.translators.prompts import prompt_for
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.options import Options
from taf_engine.translation.futures import Imagination
from tests.support import tiny
from tests.support.scripted import Record, vote_on_whole_translations
from tests.support.tiny import greedy

TASK = "translate English to German:"
ENGLISH = [
    "We went to the old market early in the morning.",
    "Nobody knows why the trains are always late.",
    "My sister has bought a house near the river.",
]


def float32_runners(role, model, runtime, scratch):
    loaded = in_torch.load_graphs(role, model.source)
    if runtime == "torch":
        return {name: TorchRunner(graph, "cpu") for name, graph in loaded.items()}
    export.export(loaded, exercise(role, model.folder, sentences=2), scratch)
    return {name: OnnxRunner(scratch / f"{name}.onnx") for name in loaded}


class Reference:
    def __init__(self, folder, task=""):
        self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        self.task = task

    def generate(self, source, prefix=(), **settings):
        """The tokens after `prefix`, with the end token."""
        inputs = self.tokenizer(f"{self.task} {source}".strip(), return_tensors="pt")
        forced = torch.tensor([[self.model.config.decoder_start_token_id, *prefix]])
        tokens = self.model.generate(
            **inputs, decoder_input_ids=forced, num_beams=1, max_new_tokens=60, **settings
        )
        return tokens[0, forced.shape[1] :].tolist()


@pytest.fixture(scope="module")
def marian(tmp_path_factory):
    return str(tiny.train_marian(tmp_path_factory.mktemp("marian")))


@pytest.mark.parametrize("runtime", ["torch", "onnx"])
@pytest.mark.parametrize("family", ["marian", "t5"])
def test_a_batch_and_a_forced_prefix_give_the_tokens_of_generate(
    family, runtime, request, tmp_path
):
    if family == "t5":
        name, task, sources = request.getfixturevalue("real")["mt"], TASK, ENGLISH
    else:
        name, task, sources = (
            request.getfixturevalue("marian"),
            "",
            [pair[0] for pair in tiny.sentence_pairs(8, 1)],
        )
    model = installs.obtain("mt", name, "torch", lambda _: None)
    vocabulary = Vocabulary(model.folder)
    runners = float32_runners("mt", model, runtime, tmp_path)
    translator = translator_for(vocabulary, runners, prompt_for(vocabulary, "en", "de"))
    reference = Reference(model.source, task)
    expected = [reference.generate(source) for source in sources]
    assert greedy(translator, sources) == expected
    for length in range(1, len(expected[0])):
        assert greedy(translator, sources[:1], expected[0][:length]) == [expected[0][length:]]
    assert greedy(translator, sources[1:2], expected[0][:2]) == [
        reference.generate(sources[1], expected[0][:2])
    ]


def test_marian_translates_in_8_bits_and_knows_its_pair(marian, monkeypatch):
    monkeypatch.setattr(anchors, "probes", lambda _: tiny.PROBES)
    models = Loader().load(Options(mt=marian, policy="alignatt", device="cpu"))
    assert models.translators["de"].anchored
    for source, target in tiny.sentence_pairs(8, seed=2):
        assert Record(models, policy="sentence").say(source, last=True).translations == [target]
    early_words = 0
    for source, target in tiny.sentence_pairs(8, seed=2):
        committed = Record(models, policy="alignatt").say(source).committed
        assert target.startswith(committed)
        early_words += len(committed.split())
    assert early_words >= 8
    with pytest.raises(TafError, match="does not translate English to French"):
        Loader().load(Options(mt=marian, policy="alignatt", device="cpu", target="fr"))


@pytest.mark.parametrize(
    ("family", "runtime"), [("qwen3", "onnx"), ("gpt2", "onnx"), ("llama", "torch")]
)
def test_a_kept_cache_gives_the_logits_of_a_fresh_pass(family, runtime, tmp_path, empty_store):
    model = installs.obtain(
        "lm", str(tiny.random_language_model(tmp_path, family)), "torch", lambda _: None
    )
    assert model.runtime == "torch"
    tree = TokenTree(float32_runners("lm", model, runtime, empty_store)["continue"])
    reference = transformers.AutoModelForCausalLM.from_pretrained(tmp_path)
    # The trunk grows into a branch, grows past all branches, is cut back, and is replaced.
    for trunk in ([5, 6, 7], [5, 6, 7, 8], [5, 6, 7, 8, 20, 21], [5, 6], [9]):
        tree.set_trunk(trunk)
        tree.grow([(8,), (9,)])
        tree.grow([(8, 10), (9, 10), (8, 11)])
        for branch, logits in tree.logits.items():
            expected = reference(torch.tensor([[*trunk, *branch]])).logits[0, -1].detach()
            np.testing.assert_allclose(logits, expected, atol=1e-3)


def test_a_model_that_takes_no_mask_is_refused_in_one_line(tmp_path, empty_store):
    folder = str(tiny.random_language_model(tmp_path, "mamba"))
    with pytest.raises(
        TafError, match=r"^Cannot use the model .*: its layers cannot share one cache.*need\.$"
    ):
        installs.obtain("lm", folder, "int8", lambda _: None)


@pytest.fixture(scope="module")
def float32(real):
    options = Options(**real, precision="float32", policy="taf", threshold=0.75)
    return options, Loader().load(options)


def test_the_likeliest_future_is_that_of_generate(float32):
    options, models = float32
    reference = transformers.AutoModelForCausalLM.from_pretrained(options.lm, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.lm)
    glued = [token for piece, token in tokenizer.get_vocab().items() if not piece.startswith("Ġ")]
    for text in ("We went to", "We went to the", "Nobody knows why"):
        inputs = tokenizer(f"It was cold. {text}", return_tensors="pt")
        output = reference.generate(
            **inputs, do_sample=False, max_new_tokens=6, begin_suppress_tokens=glued
        )
        tokens = output[0, inputs.input_ids.shape[1] :]
        futures = models.language_model.sample(
            "It was cold.", text, Options(top_k=1), 0, lambda _: False
        )
        assert futures == [tokenizer.decode(tokens)] * 4


def test_the_lockstep_vote_commits_what_translating_each_future_to_its_end_would(float32):
    options, models = float32
    reference = Reference(options.mt, TASK)
    pieces = models.translators["de"].pieces
    lengthening = [
        token
        for token, piece in enumerate(pieces)
        if piece[:1].isalnum() or piece[:1] in ("-", "'")
    ]
    for sentence in ENGLISH[:2]:
        record, words, expected = Record(models, **vars(options)), sentence.split(), []
        for count in range(1, len(words)):
            prefix = reference.tokenizer.encode("".join(expected), add_special_tokens=False)
            translations = []
            for future in Imagination(models.language_model, 0).imagine(
                0, words[:count], (), options, lambda: None
            ):
                source = " ".join(words[:count]) + future.text
                rest = reference.generate(source, prefix, begin_suppress_tokens=lengthening)
                translations += [
                    re.findall(r" *\S+", "".join(pieces[token] for token in rest))
                ] * future.count
            expected += vote_on_whole_translations(translations, options.threshold)
            assert record.say(words[count - 1]).committed == "".join(expected).strip()
        assert len(expected) > 3
