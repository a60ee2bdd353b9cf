"""Check the GPU path against eager passes, and time a step against transformers' `generate`.

    python -m taf_engine.models.gpu_check [--tiny] [--device cpu]

The weights are random and have the paper's shapes, so nothing is downloaded and no figure says
anything of quality. A step is ten futures of ten tokens, then the translation of all ten.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from taf_engine.models.language.causal import CausalModel
from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.cuda import loading
from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.runtimes.torch_runner import TorchRunner
from taf_engine.models.translators.encoder_decoder import EncoderDecoderTranslator
from taf_engine.models.translators.prompts import Prompt
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.options import Options
from taf_engine.protocols import Floats

OPTIONS = Options(futures=10, future_tokens=10, context_tokens=200)
# Lengths in tokens:
HEARD = 15  # the sentence so far
PREFIX = 12  # its committed translation
VOTED = 4  # what a vote decodes
TO_THE_END = 18  # what `generate` decodes
TARGET_MS, TARGET_RATIO = 90, 5
TOLERANCE = 1e-3
WARM_UP = 6


def make_models(tiny: bool, device: str, dtype: torch.dtype, layers: int = 32) -> tuple[Any, Any]:
    """Llama 2 7B and Transformer-Big, with at most `layers` layers in a stack."""
    scale = 64 if tiny else 1
    words = 5000 if tiny else 32_000
    heads = 4 if tiny else 16
    if tiny:
        layers = 2
    llama = {
        "hidden_size": 4096 // scale,
        "intermediate_size": 11_008 // scale,
        "num_attention_heads": 2 * heads,
    }
    big = {
        "d_model": 1024 // scale,
        "encoder_layers": min(layers, 12),
        "decoder_layers": min(layers, 6),
    }
    for side in ("encoder", "decoder"):
        big |= {f"{side}_ffn_dim": 4096 // scale, f"{side}_attention_heads": heads}
    big |= {"pad_token_id": 0, "eos_token_id": 0, "decoder_start_token_id": 0}
    torch.manual_seed(0)
    with torch.device(device):
        config = transformers.AutoConfig.for_model(
            "llama", vocab_size=words, num_hidden_layers=layers, **llama
        )
        lm = transformers.AutoModelForCausalLM.from_config(config, dtype=dtype)
        config = transformers.AutoConfig.for_model("marian", vocab_size=words, **big)
        mt = transformers.AutoModelForSeq2SeqLM.from_config(
            config, dtype=dtype, attn_implementation="eager"
        )
    return lm.eval(), mt.eval()


def write_folder(folder: Path, config: Any) -> Path:
    """An installed model whose words are "w1", "w2" and so on."""
    names = ["</s>", *(f"w{token}" for token in range(1, config.vocab_size))]
    tokenizer = Tokenizer(models.WordLevel({name: token for token, name in enumerate(names)}, "w1"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    folder.mkdir(exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    config.to_json_file(folder / "config.json", use_diff=False)
    (folder / "tokenizer_config.json").write_text("{}")
    pieces = ["", *(f" {name}" for name in names[1:])]
    (folder / "vocabulary.json").write_text(json.dumps({"pieces": pieces, "opening": []}))
    return folder


class Steps:
    """The product's own classes on a talk in which no future ever comes true, so none is reused."""

    def __init__(
        self, lm: Any, mt: Any, folder: Path, runners: Callable[[Any], Mapping[str, Runner]]
    ) -> None:
        self._tree = TokenTree(runners({"continue": graphs.Continue(lm)})["continue"])
        self._lm = CausalModel(write_folder(folder / "lm", lm.config), self._tree)
        both = runners({"encode": graphs.Encode(mt), "decode": graphs.Decode(mt)})
        vocabulary = Vocabulary(write_folder(folder / "mt", mt.config))
        self._mt = EncoderDecoderTranslator(vocabulary, both, Prompt((), (0,), (0,)))

    def step(self, number: int) -> None:
        context, heard = map(as_text, talk(number))
        futures = self._lm.sample(context, heard, OPTIONS, 0, lambda _: False)
        decoding = self._mt.start([heard + future for future in futures], range(5, 5 + PREFIX))
        for _ in range(VOTED):
            token = int(decoding.probabilities.sum(axis=0).argmax())
            decoding.advance([token] * len(decoding.attention))

    def results(self, number: int) -> Iterator[Floats]:
        """Of a step with given futures and tokens, which no rounding can turn another way."""
        context, heard = talk(number)
        random = np.random.default_rng(number)
        futures = random.integers(1, 999, (OPTIONS.futures, OPTIONS.future_tokens)).tolist()
        self._tree.set_trunk([*context, *heard])
        for depth in range(OPTIONS.future_tokens):
            branches = [tuple(future[:depth]) for future in futures]
            self._tree.grow(branches)
            yield np.exp([self._tree.logits[branch] for branch in branches])
        sources = [as_text([*heard, *future[row:]]) for row, future in enumerate(futures)]
        decoding = self._mt.start(sources, range(5, 5 + PREFIX + number))
        for position in range(VOTED):
            yield from (decoding.probabilities, decoding.attention)
            decoding.advance([future[position] for future in futures])


def as_text(tokens: Sequence[int]) -> str:
    return " ".join(f"w{token}" for token in tokens)


def talk(number: int) -> tuple[list[int], list[int]]:
    """The context, and the sentence so far, whose last word is new at each step."""
    context = list(range(100, 100 + OPTIONS.context_tokens))
    return context, [*range(400, 399 + HEARD), 500 + number]


@torch.inference_mode()
def textbook_step(lm: Any, mt: Any, number: int) -> None:
    context, heard = talk(number)
    tokens = torch.tensor([[*context, *heard]] * OPTIONS.futures, device=lm.device)
    length = {"min_new_tokens": OPTIONS.future_tokens, "max_new_tokens": OPTIONS.future_tokens}
    settings = {"do_sample": True, "top_k": OPTIONS.top_k, "pad_token_id": 0, **length}
    continued = lm.generate(tokens, attention_mask=torch.ones_like(tokens), **settings)
    sources = continued[:, len(context) :]
    forced = torch.tensor([[0, *range(5, 5 + PREFIX)]] * OPTIONS.futures, device=lm.device)
    length = {"min_new_tokens": TO_THE_END, "max_new_tokens": TO_THE_END}
    mt.generate(
        sources, attention_mask=torch.ones_like(sources), decoder_input_ids=forced, **length
    ).cpu()


def worst_difference(tiny: bool, device: str, folder: Path, notify: Callable[[str], None]) -> float:
    """In float32, where a difference is a fault. At four layers, two full-width models fit."""

    def eager_runners(loaded: Mapping[str, graphs.Graph]) -> Mapping[str, Runner]:
        return {name: TorchRunner(graph, device) for name, graph in loaded.items()}

    def fast_runners(loaded: Mapping[str, graphs.Graph]) -> Mapping[str, Runner]:
        return loading.runners(loaded, device, notify)

    eager = Steps(*make_models(tiny, device, torch.float32, 4), folder, eager_runners)
    fast = Steps(*make_models(tiny, device, torch.float32, 4), folder, fast_runners)
    return max(
        _difference(got, expected)
        for number in range(4)
        for got, expected in zip(fast.results(number), eager.results(number), strict=True)
    )


def _difference(got: Floats, expected: Floats) -> float:
    """Among each row's ten largest numbers, since the unlikeliest tokens are not read back."""
    largest = np.argsort(expected)[:, -10:]
    got, expected = (np.take_along_axis(array, largest, -1) for array in (got, expected))
    return float(np.nan_to_num(np.abs(got / expected - 1), nan=1).max())


def median_ms(step: Callable[[int], object], count: int) -> float:
    """Each step ends in a read-back, so the clock sees all of its work."""
    times = []
    warm_up = WARM_UP if count > 1 else 0
    for number in range(warm_up + count):
        began = time.perf_counter()
        step(number)
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times[-count:])


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tiny", action="store_true", help="tiny shapes, which try only the logic")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    asked = parser.parse_args(arguments)
    if asked.device == "cuda" and not torch.cuda.is_available():
        parser.exit(2, "torch finds no GPU. To try the logic, add --tiny --device cpu.\n")
    notices: list[str] = []
    dtype = torch.bfloat16 if asked.device == "cuda" else torch.float32
    count = 1 if asked.tiny else 9
    with tempfile.TemporaryDirectory() as scratch:
        difference = worst_difference(asked.tiny, asked.device, Path(scratch), notices.append)
        lm, mt = make_models(asked.tiny, asked.device, dtype)
        textbook_ms = median_ms(lambda number: textbook_step(lm, mt, number), count)
        runners = partial(loading.runners, device=asked.device, notify=notices.append)
        steps = Steps(lm, mt, Path(scratch), runners)
        step_ms = median_ms(steps.step, count)
    checks = {"agrees_with_eager": difference <= TOLERANCE, "never_fell_back": not notices}
    if not asked.tiny:
        checks |= {
            "within_target_ms": step_ms <= TARGET_MS,
            "within_target_ratio": textbook_ms >= TARGET_RATIO * step_ms,
        }
    report = {
        "device": torch.cuda.get_device_name() if asked.device == "cuda" else "cpu",
        "torch": torch.__version__,
        "difference": difference,
        "step_ms": round(step_ms, 1),
        "generate_ms": round(textbook_ms, 1),
        "notices": notices,
        **checks,
    }
    print(json.dumps(report, indent=2))
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
