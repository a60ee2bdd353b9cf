"""The catalogue, and choosing from it by language and by a GPU's memory."""

import json
import time
from itertools import permutations

import pytest

from taf_engine.errors import TafError
from taf_engine.events import Notice, Progress
from taf_engine.models.runtimes import speed
from taf_engine.models.store import catalogue, gpu_fit, installs, inventory, passed_over
from taf_engine.models.store.choice import Chooser
from taf_engine.options import Options
from taf_engine.text.languages import LANGUAGES
from tests.support.scripted import of

PARAKEET = "parakeet-tdt-0.6b-v3"


@pytest.fixture(autouse=True)
def a_recent_card(monkeypatch):
    monkeypatch.setattr(gpu_fit, "has_bfloat16", lambda: True)


def chosen(device="cpu", **options):
    """The short names of a run's models, and its notices."""
    events = []
    models = Chooser(Options(**options), device, events.append).for_run(speech=True)
    notices = " ".join(notice.text for notice in of(Notice, events))
    return [inventory.short_name(model.name) for model in models.values()], notices


@pytest.mark.parametrize(
    ("pair", "names"),
    [
        ("en-de", ["opus-mt-en-de", "m2m100_418M", "t5-small"]),
        ("de-en", ["opus-mt-de-en", "m2m100_418M", "flan-t5-base"]),
        ("en-ja", ["elan-mt-bt-en-ja", "m2m100_418M"]),
        ("fi-hu", ["m2m100_418M"]),
        *(
            (pair, [f"opus-mt-{pair}", "m2m100_418M"])
            for pair in ("en-zh", "zh-en", "ja-en", "en-vi", "vi-en")
        ),
    ],
)
def test_translators_are_ranked_for_the_pair(pair, names):
    found = catalogue.candidates("mt", Options(source=pair[:2], target=pair[3:]), "cpu")
    assert list(map(inventory.short_name, found)) == names


@pytest.mark.parametrize("machine", ["cpu", "gpu"])
def test_every_pair_has_every_role_and_no_default_is_non_commercial(machine):
    for source, target in permutations(LANGUAGES, 2):
        for role in catalogue.PURPOSES:
            names = catalogue.candidates(role, Options(source=source, target=target), machine)
            assert names
            assert not any("-NC" in catalogue.find(name).licence for name in names)


def test_a_named_model_is_used_with_a_warning_or_refused_for_its_pair(hub):
    names, notices = chosen(
        source="de", target="en", lm="openai-community/gpt2", mt="facebook/nllb-200-distilled-600M"
    )
    assert names[:2] == ["nllb-200-distilled-600M", "gpt2"]
    assert "gpt2 was not made for German" in notices
    assert "non-commercial use only" in notices
    assert chosen(target="fr", mt="google/flan-t5-base")[0][0] == "flan-t5-base"
    with pytest.raises(TafError, match="does not translate English to Japanese"):
        chosen(target="ja", mt="Unbabel/TowerInstruct-7B-v0.2")


def test_with_no_language_model_for_the_source_the_run_goes_on_and_asks_only_once(hub):
    hub.lacks = {"Qwen/Qwen3-0.6B-Base"}
    for _ in range(2):
        names, notices = chosen(source="zh", target="en")
        assert names == ["opus-mt-zh-en", "whisper-base"]
        assert "No language model for Chinese could be had" in notices
    assert hub.asked.count("Qwen/Qwen3-0.6B-Base") == 1
    with pytest.raises(TafError, match="the hub lacks it"):
        chosen(source="zh", target="en", lm="Qwen/Qwen3-0.6B-Base")


def test_a_chat_model_that_is_named_for_two_roles_is_installed_once(hub):
    assert chosen(mt="maker/chat", lm="maker/chat")[0] == ["chat", "chat", PARAKEET]
    assert hub.asked.count("maker/chat") == 1


def test_a_server_takes_the_place_of_a_language_model(hub):
    assert chosen(lm="http://127.0.0.1:1")[0] == ["opus-mt-en-de", PARAKEET]


@pytest.mark.parametrize(
    ("free_gb", "options", "names"),
    [
        (24, {}, ["madlad400-3b-mt", "Qwen3-1.7B-Base", PARAKEET]),
        (
            16,
            {"target": "de,fr,zh"},
            [*["madlad400-3b-mt"] * 3, "Qwen3-1.7B-Base", PARAKEET],
        ),
        (
            12,
            {},
            ["opus-mt-en-de", "Qwen3-1.7B-Base", PARAKEET],
        ),  # though MADLAD alone would fit
        (
            12,
            {"precision": "float32"},
            ["opus-mt-en-de", "SmolLM2-135M-Instruct", PARAKEET],
        ),
        (
            12,
            {"mt": "google/madlad400-3b-mt"},
            ["madlad400-3b-mt", "SmolLM2-135M-Instruct", "whisper-large-v3-turbo"],
        ),
        (4, {}, ["opus-mt-en-de", "SmolLM2-135M-Instruct", "whisper-small"]),
        (0.5, {}, ["t5-small", "gpt2", "whisper-tiny"]),
    ],
)
def test_a_gpu_gets_the_best_models_that_fit_together(hub, monkeypatch, free_gb, options, names):
    monkeypatch.setattr(gpu_fit, "free_bytes", lambda _: free_gb * 1e9)
    found, notices = chosen("cuda", **options)
    assert found == names
    assert (f"the GPU has {free_gb:.1f} GB free" in notices) == (free_gb < 16)
    assert "GB free" not in chosen("cuda", **options)[1]


@pytest.mark.parametrize(("device", "free_gb"), [("mps", 17.2), ("cuda", 15.5), ("cuda", 7.5)])
def test_a_device_without_bfloat16_gets_only_what_fits_in_float32(
    hub, monkeypatch, device, free_gb
):
    monkeypatch.setattr(gpu_fit, "free_bytes", lambda _: free_gb * 1e9)
    monkeypatch.setattr(gpu_fit, "has_bfloat16", lambda: False)
    entries = [
        catalogue.find(model.name)
        for model in Chooser(Options(), device, print).for_run(True).values()
    ]
    weights = sum(
        entry.parameters_m * (2e6 if (device, entry.model_type) == ("cuda", "whisper") else 4e6)
        for entry in entries
    )
    assert 0.2 * free_gb < weights / 1e9 < free_gb / gpu_fit.HEADROOM


@pytest.mark.parametrize(
    ("published", "device", "bfloat16", "factor"),
    [
        ("bfloat16", "cuda", True, 1),
        ("bfloat16", "cuda", False, 2),
        ("bfloat16", "mps", True, 2),
        ("float16", "cuda", False, 1),
        ("float32", "cuda", True, 0.5),
    ],
)
def test_a_named_model_counts_as_it_will_be_loaded(
    tmp_path, monkeypatch, published, device, bfloat16, factor
):
    monkeypatch.setattr(gpu_fit, "has_bfloat16", lambda: bfloat16)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama", "dtype": published}))
    (tmp_path / "model.safetensors").write_bytes(bytes(1000))
    need = gpu_fit.need(
        "own", Options(), device, installs.Installed("own", tmp_path, tmp_path, "torch")
    )
    assert need - gpu_fit.WORKSPACE == 1000 * factor * gpu_fit.HEADROOM


def test_with_less_memory_and_no_network_the_installed_models_still_serve(hub, monkeypatch):
    monkeypatch.setattr(gpu_fit, "free_bytes", lambda _: 24e9)
    names = chosen("cuda")[0]
    monkeypatch.setattr(gpu_fit, "free_bytes", lambda _: 12e9)
    hub.lacks = {"all"}
    assert chosen("cuda")[0] == names


OPUS, M2M100 = "Helsinki-NLP/opus-mt-en-de", "facebook/m2m100_418M"


def test_the_whole_download_is_announced_before_any_of_it_and_only_once(hub):
    hub.lacks = {OPUS, M2M100}
    hub.download(f"nvidia/{PARAKEET}")
    events = []
    Chooser(Options(), "cpu", events.append).for_run(speech=True)
    first = next(
        event for event in events if not (isinstance(event, Progress) and "Looking" in event.text)
    )
    assert first == Notice(
        "First use takes a download of 200 MB from Hugging Face: "
        "google-t5/t5-small (100 MB), HuggingFaceTB/SmolLM2-135M-Instruct (100 MB)."
    )
    assert sum("First use" in notice.text for notice in of(Notice, events)) == 1
    events.clear()
    Chooser(Options(), "cpu", events.append).for_run(speech=True)
    assert events == []


def test_a_model_that_was_passed_over_is_named_once_in_plain_words(hub):
    hub.lacks = {OPUS, M2M100}
    notices = chosen()[1]
    assert "opus-mt-en-de or m2m100_418M would be better, but the hub lacks it." in notices
    assert "HTTP" not in notices
    assert chosen()[1] == ""
    assert hub.asked.count(OPUS) == 1


def test_an_upgrade_tries_again_what_was_passed_over(hub, monkeypatch):
    hub.lacks = {OPUS}
    chosen()
    hub.lacks = set()
    assert chosen()[0][0] == "m2m100_418M"
    monkeypatch.setattr(passed_over, "release", lambda: "a later one")
    assert chosen()[0][0] == "opus-mt-en-de"


def test_what_version_0_2_passed_over_is_tried_again(hub):
    chosen(mt=M2M100)
    (installs.home() / "passed-over.json").write_text(
        json.dumps({OPUS: "installing it failed (weights_only)"})
    )
    assert chosen()[0][0] == "opus-mt-en-de"


@pytest.mark.parametrize(
    ("unreachable", "later"), [(True, "opus-mt-en-de"), (False, "m2m100_418M")]
)
def test_a_lost_connection_holds_a_model_back_for_a_week_and_a_refusal_longer(
    hub, monkeypatch, unreachable, later
):
    chosen(mt=M2M100)
    hub.unreachable, hub.lacks = unreachable, {OPUS}
    chosen()
    hub.unreachable, hub.lacks = False, set()
    now = time.time()
    for days, name in ((3, "m2m100_418M"), (8, later)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 24 * 3600)
        assert chosen()[0][0] == name


def listening(device="cpu", **options):
    chooser = Chooser(Options(**options), device, lambda _: None)
    *_, recogniser = chooser.for_run(speech=True).values()
    return chooser.reason_for(recogniser)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({}, f"{PARAKEET}, the most accurate model"),
        ({"source": "de", "target": "en"}, f"{PARAKEET}, the most accurate model"),
        (
            {"source": "ja", "target": "en"},
            f"whisper-base, since {PARAKEET} does not know Japanese",
        ),
        (
            {"source": "auto"},
            f"whisper-base, since {PARAKEET} cannot tell which language is spoken",
        ),
        ({"asr": "openai/whisper-tiny"}, "whisper-tiny, as named with --asr"),
    ],
)
def test_the_recogniser_is_chosen_by_language_with_a_reason(hub, options, reason):
    assert listening(**options) == reason


def test_a_slow_processor_keeps_whisper_and_downloads_no_parakeet(hub):
    hub.products_per_s = 60e9
    assert PARAKEET not in chosen()[1]
    hub.products_per_s = 500e9  # the choice does not change from one Start to the next
    assert (
        listening()
        == f"whisper-base in place of {PARAKEET}, since this processor is too slow for it"
    )
    assert f"nvidia/{PARAKEET}" not in hub.asked


def test_a_busy_moment_does_not_take_an_installed_parakeet_away(hub):
    chosen()
    hub.products_per_s = 1e9
    assert listening().startswith(PARAKEET)


@pytest.mark.parametrize(("source", "problem"), [("zh", "know Chinese"), ("auto", "cannot tell")])
def test_parakeet_is_refused_before_its_download_where_it_cannot_serve(hub, source, problem):
    with pytest.raises(TafError, match=problem):
        chosen(source=source, asr=f"nvidia/{PARAKEET}")
    assert hub.asked == []


def test_the_speed_of_this_processor_can_be_measured():
    assert 1e8 < speed.products_per_s() < 1e15
