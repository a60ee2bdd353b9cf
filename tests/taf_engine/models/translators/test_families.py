"""Each family of translators, against transformers' `generate` and its own tokenizer."""

import json
import re
import shutil
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

from taf_engine.errors import TafError
from taf_engine.events import Notice
from taf_engine.models import loader
from taf_engine.models.conversion import export, install
from taf_engine.models.conversion.exercise import exercise
from taf_engine.models.conversion.shrink import shrink
from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.cuda import executor, loading
from taf_engine.models.runtimes.onnx_runner import OnnxRunner
from taf_engine.models.runtimes.torch_runner import TorchRunner
from taf_engine.models.store import installs
from taf_engine.models.translators import anchors
from taf_engine.models.translators.prompts import prompt_for
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.options import Options
from taf_engine.protocols import CONTINUATION, HALF_CHARACTER, Models
from taf_engine.text.languages import LANGUAGES
from tests.support import tiny_families
from tests.support.recorded import RecordedCapture
from tests.support.scripted import Record, ScriptedLanguageModel
from tests.support.tiny import greedy
from tests.support.tiny_families import MAKERS

SOURCES = tiny_families.CHECKED


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    return lambda name: tiny_families.trained(name, tmp_path_factory.getbasetemp())


def eager(model):
    return {
        name: TorchRunner(graph, "cpu")
        for name, graph in graphs.load("mt", model.folders["source"]).items()
    }


def check_against_generate(model, runners):
    for target in ("de", "zh"):
        translator = model.translator(runners, target)
        expected = [model.generate(source, target) for source in SOURCES]
        assert greedy(translator, SOURCES) == expected
        assert len(set(map(tuple, expected))) >= 4  # it has learnt to read its source
        for tokens in expected:
            text = translator.text(tokens).strip()
            assert text == model.tokenizer.decode(tokens, skip_special_tokens=True).strip()
            assert text[0].isascii() == (target == "de")  # the tag alone chose the language
        prefix = expected[0][:3]
        assert greedy(translator, SOURCES[:2], prefix) == [
            model.generate(each, target, prefix) for each in SOURCES[:2]
        ]


@pytest.mark.parametrize("name", MAKERS)
def test_torch_gives_the_tokens_of_generate(name, family):
    check_against_generate(family(name), eager(family(name)))


@pytest.mark.parametrize("name", ["m2m100", "qwen"])
def test_onnx_gives_the_tokens_of_generate_and_8_bits_stay_close(name, family, tmp_path):
    model, small = family(name), tmp_path / "int8"
    loaded = graphs.load("mt", model.folders["source"])
    export.export(loaded, exercise("mt", model.folders["installed"], sentences=2), tmp_path)
    exact = {graph: OnnxRunner(tmp_path / f"{graph}.onnx") for graph in loaded}
    check_against_generate(model, exact)
    small.mkdir()
    shrink(exercise("mt", model.folders["installed"]), tmp_path, small)
    rounded = {graph: OnnxRunner(small / f"{graph}.onnx") for graph in loaded}
    first, second = (
        model.translator(runners, "de").start(SOURCES, []) for runners in (exact, rounded)
    )
    np.testing.assert_allclose(second.probabilities, first.probabilities, atol=0.1)
    np.testing.assert_allclose(second.attention, first.attention, atol=0.1)


@pytest.mark.parametrize("name", MAKERS)
def test_the_prompt_is_the_documented_one_and_the_attention_is_that_on_the_text(name, family):
    model = family(name)
    translator = model.translator(eager(model), "zh")
    source = "the old cat sees"
    tokens, first = model.ask(source, "zh")
    reference = graphs.load("mt", model.folders["source"]).popitem()[1].model
    with torch.no_grad():
        if reference.config.is_encoder_decoder:
            forced = torch.tensor([[reference.config.decoder_start_token_id, *first]])
            layers = reference(
                torch.tensor([tokens]), decoder_input_ids=forced, output_attentions=True
            ).cross_attentions
        else:
            layers = reference(torch.tensor([tokens]), output_attentions=True).attentions
    start, count = len(translator.prompt.before), translator.count(source)
    names = {token: piece for piece, token in model.tokenizer.get_vocab().items()}
    assert (
        re.sub("[▁Ġ]", " ", "".join(names[token] for token in tokens[start : start + count]))
        == f" {source}"
    )
    translator.heads = [1, 6]
    attention = translator.start([f"{source} lamp and cow", source], []).attention
    expected = torch.cat(layers, dim=1)[0, [1, 6], -1, start : start + count].mean(dim=0)
    assert attention.shape == (2, translator.count(f"{source} lamp and cow"))
    np.testing.assert_allclose(attention[1, :count], expected, atol=1e-5)
    assert not attention[1, count:].any()


@pytest.mark.parametrize("name", ["madlad", "qwen"])
def test_kept_rows_go_on_as_if_they_had_been_alone(name, family):
    translator = family(name).translator(eager(family(name)), "de")
    a, b, c = (token for token, piece in enumerate(translator.pieces) if piece in ("a", "e", "t"))
    decoding = translator.start(SOURCES[:3], [a])
    assert len(decoding.probabilities) == 3
    decoding.keep([2, 0, 2])
    decoding.advance([a, b, c])
    assert len(decoding.probabilities) == 3
    decoding.keep([2, 1])
    decoding.advance([b, c])
    for row, (source, prefix) in enumerate([(SOURCES[2], [a, c, b]), (SOURCES[0], [a, b, c])]):
        alone = translator.start([source], prefix)
        np.testing.assert_allclose(decoding.probabilities[row], alone.probabilities[0], atol=1e-4)
        np.testing.assert_allclose(
            decoding.attention[row, : translator.count(source)], alone.attention[0], atol=1e-4
        )


@pytest.mark.parametrize("name", MAKERS)
def test_users_text_never_becomes_a_control_token(name, family):
    model = family(name)
    vocabulary = Vocabulary(model.folders["installed"])
    names = [
        "</s>",
        "<s>",
        "<pad>",
        ">>deu<<",
        "<2de>",
        "__de__",
        "deu_Latn",
        "<|im_end|>",
        "<think>",
    ]
    control = {token for each, token in model.tokenizer.get_vocab().items() if each in names}
    assert vocabulary.end in control
    for text in (*names, *(f"the {each} cat{each}" for each in names), "＜/s＞", "ꙮ"):
        tokens = vocabulary.encode(text)
        assert tokens
        assert not control & set(tokens)


@pytest.mark.parametrize("name", ["qwen", "tower"])
def test_bytes_spell_any_text_and_never_half_a_character(name, family):
    vocabulary = Vocabulary(family(name).folders["installed"])
    assert [vocabulary.pieces[token] for token in vocabulary.encode("the猫")[-3:]] == [
        HALF_CHARACTER,
        CONTINUATION,
        CONTINUATION,
    ]
    assert [vocabulary.pieces[token] for token in vocabulary.encode("theệ")[-3:]] == [
        CONTINUATION
    ] * 3

    @given(st.text("the cat猫の。ệß😀𠮷<>"))
    def check(text):
        tokens = vocabulary.encode(f"the {text}")
        whole = vocabulary.text(tokens)
        assert whole.lstrip() == f"the {text}"
        assert all(whole.startswith(vocabulary.text(tokens[:end])) for end in range(len(tokens)))
        assert all(vocabulary.pieces[token] for token in tokens)

    check()


@pytest.mark.parametrize("name", ["qwen", "tower", "marian"])
@pytest.mark.parametrize("policy", ["anchored", "taf", "ralcp", "wait-k"])
def test_the_engine_commits_chinese_in_whole_characters(name, policy, family):
    model = family(name)
    translator = model.translator(eager(model), "zh")
    translator.anchored = True
    models = Models({"zh": translator}, ScriptedLanguageModel(lambda _: [" and", " likes"]))
    record = Record(models, preview=1, target="zh", policy=policy, wait=2, beams=2, threshold=0.5)
    assert record.say("the old cat sees").committed
    record.say("lamp", last=True)
    assert set(record.committed) <= set(tiny_families.CHINESE.values())


def test_a_chat_model_ends_at_a_line_break_and_cannot_think(family):
    model = family("qwen")
    vocabulary = Vocabulary(model.folders["installed"])
    line_break, stop, both, think = model.tokenizer.convert_tokens_to_ids(
        ["Ċ", ".", ".Ċ", "<think>"]
    )
    logits = np.full((3, len(vocabulary.pieces)), -30, np.float32)
    logits[[0, 1, 2, 2], [line_break, both, think, stop]] = [0, 0, 0, -20]
    assert vocabulary.probabilities(logits).argmax(axis=1).tolist() == [vocabulary.end, stop, stop]
    translator = model.translator(eager(model), "de")
    assert greedy(translator, ["the cat."]) == [model.generate("the cat.", "de")]


def test_a_model_knows_which_pairs_it_has_tags_for(family):
    vocabularies = {
        name: Vocabulary(family(name).folders["installed"])
        for name in ("marian", "madlad", "m2m100", "nllb")
    }
    assert (
        prompt_for(vocabularies["marian"], "en", "fr")
        is prompt_for(vocabularies["marian"], "de", "zh")
        is None
    )
    assert prompt_for(vocabularies["madlad"], "en", "fr") is None
    assert prompt_for(vocabularies["madlad"], "ja", "en")
    for name in ("m2m100", "nllb"):
        assert len(
            {prompt_for(vocabularies[name], "en", code).forced for code in LANGUAGES}
        ) == len(LANGUAGES)


def test_a_model_with_no_chat_template_is_refused_as_a_translator(family, tmp_path):
    shutil.copytree(family("qwen").folders["source"], tmp_path / "model")
    install._check_family("mt", tmp_path / "model")
    (tmp_path / "model" / "chat_template.jinja").unlink()
    with pytest.raises(TafError, match="qwen3 model, and --mt takes"):
        install._check_family("mt", tmp_path / "model")


@pytest.fixture
def chosen(family, monkeypatch, tmp_path):
    """Has the loader take a tiny model, and lists the roles that it asked for."""

    def choose(name):
        folders, roles = family(name).folders, []
        model = installs.Installed(
            name, shutil.copytree(folders["installed"], tmp_path / name), folders["source"], "torch"
        )
        monkeypatch.setattr(loader.Chooser, "announce_downloads", lambda *_: None)
        monkeypatch.setattr(
            loader.Chooser, "obtain", lambda _, role, name: roles.append(role) or model
        )
        return model, roles

    return choose


def test_one_loaded_model_imagines_and_translates(chosen, family, monkeypatch):
    _, roles = chosen("qwen")
    loads, load = [], graphs.load
    monkeypatch.setattr(
        graphs, "load", lambda *arguments: loads.append(arguments) or load(*arguments)
    )
    options = Options(mt="qwen", lm="qwen", device="cpu", policy="taf")
    models = loader.Loader().load(options)
    assert (roles, len(loads), models.names) == (["mt"], 1, ("qwen",))
    assert len(models.language_model.sample("", "the old", options, 0, lambda _: False)) == 4
    (translation,) = Record(models, policy="sentence").say("cat sees", last=True).translations
    assert translation == family("qwen").tokenizer.decode(
        family("qwen").generate("cat sees", "de")[:-1]
    )


def test_a_gpu_that_fills_up_in_mid_talk_changes_no_caption(chosen, monkeypatch):
    chosen("qwen")
    options = Options(
        mt="qwen", lm="qwen", device="cpu", precision="float32", policy="taf", threshold=0.5
    )
    expected = (
        Record(loader.Loader().load(options), **vars(options))
        .say("the old cat sees", last=True)
        .translations
    )
    capture, runners, events = RecordedCapture(), loading.runners, []
    monkeypatch.setitem(executor.CAPTURES, "cpu", lambda: capture)
    monkeypatch.setattr(loader, "choose_device", lambda *_: "cuda")
    monkeypatch.setattr(
        loading, "runners", lambda loaded, _, notify: runners(loaded, "cpu", notify)
    )
    record = Record(loader.Loader().load(options, events.append), **vars(options)).say("the old")
    capture.before_replay = Mock(side_effect=torch.OutOfMemoryError)
    assert record.say("cat sees", last=True).translations == expected
    assert events[-1] == Notice(
        "qwen goes on more slowly, without CUDA graphs: the GPU ran out of memory."
    )


def test_heads_that_follow_nothing_give_one_notice_and_no_anchor(chosen):
    model, _ = chosen("marian")  # which knows almost none of the probes' words
    events, models = [], loader.Loader()
    for _ in range(2):
        assert (
            not models.load(Options(device="cpu", futures=0), events.append)
            .translators["de"]
            .anchored
        )
    assert sum(isinstance(event, Notice) and "safe vote" in event.text for event in events) == 1
    (path,) = model.folder.glob("anchor-en-de-*.json")
    path.write_text(json.dumps({"ranking": [5, 2], "agreement": [0.9, 0.9], "tokens": 30}))
    translator = loader.Loader().load(Options(device="cpu", futures=0)).translators["de"]
    assert (translator.anchored, translator.heads) == (True, [5, 2])
    path.write_text('{"ranking": [5')
    assert not loader.Loader().load(Options(device="cpu", futures=0)).translators["de"].anchored


def test_every_language_has_sentences_to_calibrate_on():
    assert all(len(anchors.probes(code)) >= 4 for code in LANGUAGES)


def test_a_checkpoint_laid_out_as_madlads_gives_its_encoder_the_right_embeddings(tmp_path):
    """It has no shared.weight. Some releases of transformers then take the output layer for it."""
    sizes = {"vocab_size": 8, "d_model": 4, "d_kv": 2, "d_ff": 4, "num_layers": 1, "num_heads": 2}
    model = transformers.T5ForConditionalGeneration(
        transformers.T5Config(**sizes, tie_word_embeddings=False)
    )
    model.config.save_pretrained(tmp_path)
    weights = {
        name: tensor
        for name, tensor in model.state_dict().items()
        if ".block." in name or "norm" in name
    }
    weights |= {
        "decoder.embed_tokens.weight": torch.ones(8, 4),
        "lm_head.weight": torch.zeros(8, 4),
    }
    save_file(weights, tmp_path / "model.safetensors", {"format": "pt"})
    loaded = graphs.load("mt", tmp_path)["encode"].model
    layers = (loaded.encoder.embed_tokens, loaded.decoder.embed_tokens, loaded.lm_head)
    assert [float(layer.weight.detach().mean()) for layer in layers] == [1, 1, 0]
