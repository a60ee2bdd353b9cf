"""Time a talk on a CUDA GPU with the shapes of the GPU's default models, and note their memory.

    python benchmarks/gpu_talk.py [--tiny] [--device cpu]

The weights are random, so nothing is downloaded and no figure says anything of quality. The talk is
played twice. The first playing shows what a user meets after the load, and the second the rest.
"""

import argparse
import gc
import json
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from faster_whisper.feature_extractor import FeatureExtractor

from taf_engine.models import in_torch
from taf_engine.models.gpu_check import as_text, write_folder
from taf_engine.models.language.causal import CausalModel
from taf_engine.models.recognisers import whisper_graphs
from taf_engine.models.recognisers.transducer import Transducer
from taf_engine.models.recognisers.whisper import BEAMS, FULL_WINDOW_S
from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.cuda import loading
from taf_engine.models.runtimes.cuda.static_runners import warm_up
from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.runtimes.token_tree import TokenTree
from taf_engine.models.store import gpu_fit
from taf_engine.models.translators.encoder_decoder import EncoderDecoderTranslator
from taf_engine.models.translators.prompts import Prompt
from taf_engine.models.translators.vocabulary import Vocabulary
from taf_engine.options import Options
from taf_engine.protocols import SAMPLE_RATE

OPTIONS = Options()
SENTENCES = (9, 22, 14, 45, 6, 30, 18, 56)
"""Their lengths in tokens. A step takes one token."""
# Lengths in tokens:
LAG = 3  # how far the translation is behind
VOTED = 3  # what a vote decodes
NEW_TOKENS = 6  # what Whisper adds in a pass
BASELINE_STEPS = 9
NAMES = {
    "lm": "Qwen/Qwen3-1.7B-Base",
    "mt": "google/madlad400-3b-mt",
    "asr": "openai/whisper-large-v3-turbo",
}


@dataclass(frozen=True)
class Step:
    context: list[int]
    heard: list[int]

    @property
    def prefix(self) -> list[int]:
        return self.heard[:-LAG]


def talk(sentences: Sequence[int], seed: int) -> Iterator[Step]:
    chance = np.random.default_rng(seed)
    context: list[int] = []
    for length in sentences:
        tokens = chance.integers(1, 999, length).tolist()
        for end in range(1, length + 1):
            yield Step(context[-OPTIONS.context_tokens :], tokens[:end])
        context += tokens


def make_model(role: str, tiny: bool, device: str) -> Any:
    scale = 16 if tiny else 1
    ends = {"pad_token_id": 0, "eos_token_id": 0, "bos_token_id": 0, "decoder_start_token_id": 0}
    sizes: dict[str, Any]
    if role == "lm":
        sizes = {"model_type": "qwen3", "vocab_size": 151_936 // scale, "head_dim": 128 // scale}
        sizes |= {"hidden_size": 2048 // scale, "intermediate_size": 6144 // scale}
        sizes |= {"num_attention_heads": 16, "num_key_value_heads": 8}
        sizes |= {"num_hidden_layers": 28 // scale, "tie_word_embeddings": True}
    elif role == "mt":
        sizes = {"model_type": "t5", "vocab_size": 256_000 // scale, "d_kv": 128 // scale}
        sizes |= {"d_model": 1024 // scale, "d_ff": 8192 // scale, "num_heads": 16}
        sizes |= {"num_layers": 32 // scale, "feed_forward_proj": "gated-gelu"}
        sizes |= {"tie_word_embeddings": False}
    else:
        sizes = {"model_type": "whisper", "vocab_size": 51_866, "num_mel_bins": 128}
        sizes |= {"d_model": 1280 // scale, "encoder_layers": 32 // scale, "decoder_layers": 4}
        for side in ("encoder", "decoder"):
            sizes |= {f"{side}_ffn_dim": 5120 // scale, f"{side}_attention_heads": 20 // scale}
    config = transformers.AutoConfig.for_model(**sizes, **ends)
    dtype = in_torch.precision(sizes, True) if device == "cuda" else torch.float32
    maker: Any = {
        "lm": transformers.AutoModelForCausalLM,
        "mt": transformers.AutoModelForSeq2SeqLM,
        "asr": transformers.AutoModelForSpeechSeq2Seq,
    }[role]
    torch.manual_seed(0)
    with torch.device(device):
        model = maker.from_config(config, dtype=dtype)
        if role == "mt":  # MADLAD's output layer has weights of its own
            model.lm_head = torch.nn.Linear(config.d_model, config.vocab_size, False, dtype=dtype)
    return model.eval()


type Work = Callable[[Step], object]
type Notify = Callable[[str], None]


def load(loaded: dict[str, graphs.Graph], notify: Notify) -> dict[str, Runner]:
    """As `in_torch.cuda_runners`, of a model that is in no folder."""
    device = next(iter(loaded.values())).model.device.type
    runners = loading.runners(loaded, device, notify)
    began = time.perf_counter()
    warm_up(runners)
    print(json.dumps({"rehearsal_s": round(time.perf_counter() - began, 1)}))
    return runners


def imagining(model: Any, folder: Path, notify: Notify) -> Work:
    runners = load({"continue": graphs.Continue(model)}, notify)
    language_model = CausalModel(write_folder(folder, model.config), TokenTree(runners["continue"]))

    def work(step: Step) -> None:
        context, heard = as_text(step.context), as_text(step.heard)
        language_model.sample(context, heard, OPTIONS, 0, lambda _: False)

    return work


def translating(model: Any, folder: Path, notify: Notify) -> Work:
    set_eager(model)
    loaded = {"encode": graphs.Encode(model), "decode": graphs.Decode(model)}
    runners = load(loaded, notify)
    vocabulary = Vocabulary(write_folder(folder, model.config))
    translator = EncoderDecoderTranslator(vocabulary, runners, Prompt((), (0,), (0,)))

    def work(step: Step) -> None:
        decoding = translator.start([as_text(source) for source in sources(step)], step.prefix)
        for _ in range(VOTED):
            token = int(decoding.probabilities.sum(axis=0).argmax())
            decoding.advance([token] * len(decoding.attention))

    return work


def hearing(model: Any, folder: Path, notify: Notify) -> Work:
    set_eager(model)
    loaded = {
        "listen": whisper_graphs.Listen(model),
        "transcribe": whisper_graphs.Transcribe(model),
    }
    runners = load(loaded, notify)

    def work(step: Step) -> None:
        _, cross = runners["listen"]([features()])

        def run(inputs: Any, past: Any) -> Any:
            results, cache = runners["transcribe"](inputs, cross, past)
            return [np.concatenate(results, axis=1)], cache

        tree = TokenTree(run)
        tree.set_trunk([*step.context, *step.heard])
        for depth in range(1, NEW_TOKENS):
            tree.grow([(beam,) * depth for beam in range(BEAMS)])

    return work


def set_eager(model: Any) -> None:
    """As `graphs.load` does. T5's stacks have configs of their own."""
    for module in model.modules():
        if isinstance(module, transformers.PreTrainedModel):
            module.config._attn_implementation = "eager"


def sources(step: Step) -> list[list[int]]:
    return [[*step.heard, *[row + 1] * OPTIONS.future_tokens] for row in range(OPTIONS.futures)]


SOUND = np.random.default_rng(0).normal(0, 0.1, FULL_WINDOW_S * SAMPLE_RATE).astype(np.float32)
EXTRACTOR = FeatureExtractor(feature_size=128)


def features() -> Any:
    return np.ascontiguousarray(EXTRACTOR(SOUND, padding=0)[None], np.float32)


@torch.inference_mode()
def generate(role: str, model: Any, step: Step) -> None:
    """The same passes through transformers' `generate`, with its own choice of attention."""
    settings: dict[str, Any]
    if role == "lm":
        inputs = torch.tensor([[*step.context, *step.heard]] * OPTIONS.futures)
        settings = {"do_sample": True, "top_k": OPTIONS.top_k}
    elif role == "mt":
        inputs = torch.tensor(sources(step))
        forced = torch.tensor([[0, *step.prefix]] * OPTIONS.futures, device=model.device)
        settings = {"decoder_input_ids": forced}
    else:
        inputs = torch.tensor(features(), dtype=model.dtype)
        forced = torch.tensor([[0, *step.context, *step.heard]], device=model.device)
        settings = {"decoder_input_ids": forced, "num_beams": BEAMS}
    count = {"lm": OPTIONS.future_tokens, "mt": VOTED, "asr": NEW_TOKENS}[role]
    settings |= {"min_new_tokens": count, "max_new_tokens": count}
    transformers.GenerationMixin.generate(model, inputs.to(model.device), **settings).cpu()


def times_ms[Each](work: Callable[[Each], object], steps: Sequence[Each]) -> Any:
    """Each step ends in a read-back, so the clock sees all of its work."""
    times = []
    for step in steps:
        began = time.perf_counter()
        work(step)
        times.append(1000 * (time.perf_counter() - began))
    return np.array(times)


def summary(times: Any) -> str:
    median, high, most = np.percentile(times, [50, 95, 100])
    return f"median {median:.0f}, 95th percentile {high:.0f}, most {most:.0f}"


@contextmanager
def noting_memory(figures: dict[str, Any], device: str) -> Iterator[None]:
    if device != "cuda":
        yield
        return
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    yield
    free, total = torch.cuda.mem_get_info()
    figures["peak_reserved_gb"] = round(torch.cuda.max_memory_reserved() / 1e9, 2)
    figures["outside_torch_gb"] = round((total - free - torch.cuda.memory_reserved()) / 1e9, 2)


def measure(role: str, tiny: bool, device: str, folder: Path) -> tuple[dict[str, Any], Any]:
    """A model's figures, and the times of its steps in each playing."""
    playings = [list(talk(SENTENCES[:1] if tiny else SENTENCES, seed)) for seed in range(2)]
    sample = playings[0][:: len(playings[0]) // BASELINE_STEPS]
    model = make_model(role, tiny, device)
    for _ in range(2):  # the first round is to warm up
        baseline = times_ms(lambda step: generate(role, model, step), sample)
    notices: list[str] = []
    figures: dict[str, Any] = {"generate_ms": round(np.median(baseline))}
    with noting_memory(figures, device):
        prepare = {"lm": imagining, "mt": translating, "asr": hearing}[role]
        work = prepare(model, folder, notices.append)
        figures["warm_up_ms"] = round(times_ms(work, playings[1][:1])[0])  # as the loader's
        times = np.array([times_ms(work, steps) for steps in playings])
    figures["weights_gb"] = round(sum(each.nbytes for each in model.parameters()) / 1e9, 2)
    figures["estimate_gb"] = round(gpu_fit.need(NAMES[role], OPTIONS, "cuda") / 1e9, 2)
    figures |= {"first_ms": summary(times[0]), "second_ms": summary(times[1]), "notices": notices}
    return figures, times


def parakeet_ms(tiny: bool, device: str, folder: Path) -> str:
    """Passes over windows of 7 to 10 s. A random model writes more tokens than speech has."""
    encoder = {"num_mel_bins": 128, "num_hidden_layers": 1 if tiny else 24}
    config = transformers.ParakeetTDTConfig(encoder_config=encoder)
    transformers.ParakeetForTDT(config).save_pretrained(folder)
    runners = in_torch.cuda_runners("asr", folder, device, exact=False, notify=print)
    transducer = Transducer(config.to_dict(), runners)

    def hear(hops: int) -> None:
        (frames,), _ = runners["frames"]([features()[:, :, :hops].transpose(0, 2, 1).copy()])
        transducer.greedy(frames)

    hear(500)
    return summary(times_ms(hear, range(700, 1000, 100 if tiny else 10)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tiny", action="store_true", help="tiny shapes, which try only the logic")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    asked = parser.parse_args()
    if asked.device == "cuda" and not torch.cuda.is_available():
        parser.exit(2, "torch finds no GPU. To try the logic, add --tiny --device cpu.\n")
    transformers.logging.set_verbosity_error()
    device_name = torch.cuda.get_device_name() if asked.device == "cuda" else "cpu"
    print(json.dumps({"device": device_name, "torch": torch.__version__}))
    times = {}
    with tempfile.TemporaryDirectory() as scratch:
        for role, name in NAMES.items():
            figures, times[role] = measure(role, asked.tiny, asked.device, Path(scratch, role))
            print(json.dumps({"shape": name, **figures}), flush=True)
        passes = parakeet_ms(asked.tiny, asked.device, Path(scratch, "parakeet"))
        print(json.dumps({"shape": "nvidia/parakeet-tdt-0.6b-v3", "pass_ms": passes}))
    first, second = times["lm"] + times["mt"]
    print(json.dumps({"shape": "a step", "first_ms": summary(first), "second_ms": summary(second)}))


if __name__ == "__main__":
    main()
