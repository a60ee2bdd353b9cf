"""Weights that come as pickles: the old format is read, and no format can run code."""

import os
import pickle
import shutil
from collections import OrderedDict

import pytest
import torch
import transformers

from taf_engine.errors import TafError
from taf_engine.models.loader import Loader
from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.pickles import read_pickle
from taf_engine.models.runtimes.weights import pretrained
from taf_engine.models.store import installs
from taf_engine.options import Options
from tests.support import tiny


def save_old(content, path):
    torch.save(content, path, _use_new_zipfile_serialization=False)
    return path


class Calls:
    def __init__(self, function, *arguments):
        self.call = (function, arguments)

    def __reduce__(self):
        return self.call


def test_no_kernels_are_fetched_from_the_hub(tmp_path):
    folder = tiny.random_language_model(tmp_path, "qwen3")
    assert not pretrained(transformers.AutoModelForCausalLM, folder).use_kernels


@pytest.fixture(scope="module")
def old_marian(tmp_path_factory):
    """As opus-mt is published: only a pytorch_model.bin from before torch 1.6."""
    folder = tiny.train_marian(tmp_path_factory.mktemp("marian"))
    save_old(
        transformers.MarianMTModel.from_pretrained(folder).state_dict(),
        folder / "pytorch_model.bin",
    )
    (folder / "model.safetensors").unlink()
    return folder


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_a_translator_in_the_old_format_installs_and_translates(old_marian, empty_store, precision):
    options = Options(mt=str(old_marian), policy="sentence", device="cpu", precision=precision)
    translator = Loader().load(options).translators["de"]
    (tokens,) = tiny.greedy(translator, ["the old cat sees"])
    assert translator.text(tokens).strip() == "die alte Katze sieht"


def test_tensors_of_every_type_and_layout_come_back_as_they_were(tmp_path):
    base = torch.arange(24.0).reshape(4, 6)
    tensors = OrderedDict(
        {
            "base": base,
            "tied": base,
            "part": base[1:, 2:5],
            "turned": base.T,
            "scalar": torch.tensor(3),
        },
        empty=torch.zeros(0, 2),
        parameter=torch.nn.Parameter(base + 1),
        **{
            str(dtype): base.to(dtype)
            for dtype in (torch.half, torch.bfloat16, torch.double, torch.bool, torch.int8)
        },
    )
    tensors._metadata = OrderedDict({"": {"version": 1}})
    read = read_pickle(save_old(tensors, tmp_path / "old.bin"))
    torch.testing.assert_close(read, dict(tensors), rtol=0, atol=0)
    assert read["tied"].data_ptr() == read["base"].data_ptr()


def test_shards_and_the_generation_config_are_read(tmp_path):
    reference = transformers.AutoModelForCausalLM.from_pretrained(
        tiny.random_language_model(tmp_path, "qwen3")
    )
    tensors = list(reference.state_dict().items())
    for number in (1, 2):
        save_old(
            dict(tensors[number - 1 :: 2]), tmp_path / f"pytorch_model-0000{number}-of-00002.bin"
        )
    (tmp_path / "model.safetensors").unlink()
    (tmp_path / "generation_config.json").write_text(
        '{"eos_token_id": [3, 4], "alignment_heads": [[1, 0]]}'
    )
    model = graphs.load("lm", tmp_path)["continue"].model
    torch.testing.assert_close(model.state_dict(), dict(tensors), rtol=0, atol=0)
    assert (model.generation_config.eos_token_id, model.generation_config.alignment_heads) == (
        [3, 4],
        [[1, 0]],
    )


@pytest.mark.parametrize("zipped", [True, False])
def test_a_pickle_that_names_another_callable_is_refused_and_not_run(tmp_path, zipped):
    marker = tmp_path / "ran"
    for call in (Calls(os.mkdir, str(marker)), Calls(torch.save, 1, str(marker)), Calls(eval, "1")):
        torch.save({"weight": call}, tmp_path / "model.bin", _use_new_zipfile_serialization=zipped)
        with pytest.raises(TafError, match="holds more than weights"):
            read_pickle(tmp_path / "model.bin")
    assert not marker.exists()


@pytest.mark.parametrize("place", range(5))
def test_each_of_the_five_pickles_is_guarded(tmp_path, place):
    parts = [0x1950A86A20F9469CFC6C, 1001, {}, {}, []]
    parts[place] = Calls(os.mkdir, str(tmp_path / "ran"))
    (tmp_path / "model.bin").write_bytes(b"".join(pickle.dumps(part, 2) for part in parts))
    with pytest.raises(TafError, match=r"it names '\w+\.mkdir'"):
        read_pickle(tmp_path / "model.bin")
    assert not (tmp_path / "ran").exists()


def test_installing_such_a_translator_is_refused_in_one_line(old_marian, tmp_path, empty_store):
    folder = shutil.copytree(old_marian, tmp_path / "model")
    save_old({"weight": Calls(os.mkdir, str(tmp_path / "ran"))}, folder / "pytorch_model.bin")
    with pytest.raises(
        TafError, match=r"^Cannot use the model .*pytorch_model.bin is damaged, or holds more .*\.$"
    ):
        installs.obtain("mt", str(folder), "int8", lambda _: None)
    assert not (tmp_path / "ran").exists()


def test_a_file_that_is_cut_anywhere_is_refused(tmp_path):
    whole = save_old({"a": torch.ones(3), "b": torch.ones(2)}, tmp_path / "model.bin").read_bytes()
    for size in range(len(whole)):
        (tmp_path / "model.bin").write_bytes(whole[:size])
        with pytest.raises(TafError, match="damaged"):
            read_pickle(tmp_path / "model.bin")


@pytest.mark.parametrize(
    ("offset", "shape", "strides"), [(3, (2,), (1,)), (0, (2,), (9,)), (0, (10**12,), (0,))]
)
def test_a_tensor_cannot_reach_past_its_storage(tmp_path, offset, shape, strides):
    storage = torch.ones(4)._typed_storage()
    view = Calls(
        torch._utils._rebuild_tensor_v2, storage, offset, shape, strides, False, OrderedDict()
    )
    with pytest.raises(TafError, match="damaged"):
        read_pickle(save_old({"weight": view}, tmp_path / "model.bin"))
