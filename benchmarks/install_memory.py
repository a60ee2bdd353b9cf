"""The most memory that installing each of the CPU's defaults takes.

    python benchmarks/install_memory.py [MODEL...] [--keep DIR]

With no model named it measures them all. A name from REPLICAS is built with random weights, in the
real model's shapes and file format, so it is not downloaded. Any other is ROLE=NAME, with a hub id
or a folder, as in mt=google-t5/t5-small. Linux only.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

QWEN = {
    "model_type": "qwen3",
    "vocab_size": 151_936,
    "hidden_size": 1024,
    "intermediate_size": 3072,
    "num_hidden_layers": 28,
    "num_attention_heads": 16,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "tie_word_embeddings": True,
}
M2M100 = {"model_type": "m2m_100", "vocab_size": 128_112}  # the other defaults are its own
REPLICAS: dict[str, tuple[str, dict[str, Any]]] = {
    "Qwen3-0.6B": ("lm", QWEN),
    "m2m100_418M": ("mt", M2M100),
}
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"  # for a replica of a language model
REAL = [
    "asr=nvidia/parakeet-tdt-0.6b-v3",
    "asr=openai/whisper-base",
    "lm=HuggingFaceTB/SmolLM2-135M-Instruct",
    "lm=openai-community/gpt2",
    "mt=google-t5/t5-small",
    "mt=google/flan-t5-base",
]


def build_replica(name: str, folder: Path) -> None:
    import huggingface_hub
    import sentencepiece
    import torch
    import transformers

    role, shape = REPLICAS[name]
    config = transformers.AutoConfig.for_model(**shape)
    if role == "lm":
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
        model.save_pretrained(folder)
        tokenizer = transformers.AutoTokenizer.from_pretrained(TOKENIZER)
        tokenizer.save_pretrained(folder)
        return
    config.save_pretrained(folder)
    weights = transformers.AutoModelForSeq2SeqLM.from_config(config).state_dict()
    torch.save(weights, folder / "pytorch_model.bin", _use_new_zipfile_serialization=False)
    pieces_file = huggingface_hub.hf_hub_download("google-t5/t5-small", "spiece.model")
    processor = sentencepiece.SentencePieceProcessor(model_file=pieces_file)
    own_pieces = map(processor.id_to_piece, range(len(processor)))
    pieces = dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *own_pieces])
    numbers = {piece: number for number, piece in enumerate(pieces)}
    (folder / "vocab.json").write_text(json.dumps(numbers))
    transformers.M2M100Tokenizer(str(folder / "vocab.json"), pieces_file).save_pretrained(folder)


def measure(role: str, name: str) -> str:
    """Linux reports the peak of the largest process, which is the one that converts."""
    command = [sys.executable, "-m", "app.cli.main", "models", "pull", name]
    command += [f"--{role}", name, "--device", "cpu"]
    with tempfile.TemporaryDirectory() as store:
        began = time.monotonic()
        child = subprocess.Popen(
            command, env=os.environ | {"TAF_MODELS": store}, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        return "failed"
    return f"{usage.ru_maxrss * 1024 / 1e9:.1f} GB, {time.monotonic() - began:.0f} s"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="*", default=[*REPLICAS, *REAL])
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the replicas here")
    parser.add_argument("--build", action="store_true", help=argparse.SUPPRESS)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = asked.keep or Path(scratch)
        for model in asked.models:
            if asked.build:
                build_replica(model, home / model)
                continue
            role, _, name = model.partition("=")
            if model in REPLICAS:
                role = REPLICAS[model][0]
                name = str(home / model)
                if not Path(name).exists():
                    # It is built in a child, since children inherit this process's peak.
                    build = [sys.executable, __file__, model, "--build", "--keep", str(home)]
                    subprocess.run(build, check=True)
            print(f"{model}: {measure(role, name)}", flush=True)


if __name__ == "__main__":
    main()
