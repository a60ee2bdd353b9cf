"""Fine-tuning a language model on a talk's material, with LoRA (Hu et al., 2021)."""

import math
import os
import random
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from taf_engine.errors import TafError
from taf_engine.events import Emit, Progress
from taf_engine.models.runtimes.weights import pretrained

MIN_TOKENS, MAX_TOKENS = 400, 300_000
WINDOW_TOKENS = 128
"""About what the model sees in a run: the context and the open sentence."""
HELD_OUT = 0.1
EPOCHS = 2
RANK = 16
LEARNING_RATE = 4e-4
WINDOWS_PER_STEP = 2

type Window = list[int]


@dataclass(frozen=True)
class Report:
    trained_tokens: int
    held_out_tokens: int
    perplexity_before: float
    perplexity_after: float


def adapt(
    source: Path, texts: Sequence[str], folder: Path, device: str, seed: int, emit: Emit
) -> Report:
    """Write the model in `source`, tuned on `texts`, as a plain model in `folder`."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        source, trust_remote_code=False, split_special_tokens=True
    )
    training, held_out = _split(tokenizer, texts)

    emit(Progress("Loading the model"))
    torch.manual_seed(seed)
    model = pretrained(transformers.AutoModelForCausalLM, source, dtype=torch.float32)
    before = _perplexity(model.to(device), held_out)
    settings = peft.LoraConfig(
        r=RANK, lora_alpha=2 * RANK, lora_dropout=0.05, target_modules="all-linear"
    )
    tuned = peft.get_peft_model(model, settings)
    _train(tuned, training, random.Random(seed), emit)
    model = tuned.merge_and_unload()
    after = _perplexity(model, held_out)
    if not after < before:
        raise TafError(
            f"Tuning took held-out perplexity from {before:.1f} to {after:.1f}, "
            "so nothing was written."
        )
    _save(model, tokenizer, folder)
    return Report(len(training), len(held_out), round(before, 2), round(after, 2))


def _split(tokenizer: Any, texts: Sequence[str]) -> tuple[list[int], list[int]]:
    """The tokens to train on, and those that are held out: the end of each text."""
    training: list[int] = []
    held_out: list[int] = []
    for text in dict.fromkeys(texts):
        tokens = tokenizer.encode(text, add_special_tokens=False, verbose=False)
        cut = round(len(tokens) * (1 - HELD_OUT))
        training += tokens[:cut]
        held_out += tokens[cut:]
    total = len(training) + len(held_out)
    if not MIN_TOKENS <= total <= MAX_TOKENS:
        advice = " Give so short a text with --notes." if total < MIN_TOKENS else ""
        raise TafError(
            f"Tuning takes {MIN_TOKENS} to {MAX_TOKENS:,} tokens, and this is {total:,}.{advice}"
        )
    return training, held_out


def _train(model: Any, tokens: list[int], chance: random.Random, emit: Emit) -> None:
    windows: list[Window] = []
    for epoch in range(EPOCHS):  # each cuts the text at other places
        shifted = _windows(tokens[epoch * WINDOW_TOKENS // EPOCHS :])
        windows += chance.sample(shifted, len(shifted))
    steps = [
        windows[start : start + WINDOWS_PER_STEP]
        for start in range(0, len(windows), WINDOWS_PER_STEP)
    ]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, LEARNING_RATE)
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, len(steps) // 10, len(steps))
    model.train()
    for index, step in enumerate(steps):
        emit(Progress(f"Tuning: step {index + 1} of {len(steps)}", index / len(steps)))
        for window in step:
            (_loss(model, window) / (WINDOWS_PER_STEP * WINDOW_TOKENS)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


@torch.no_grad()
def _perplexity(model: Any, tokens: list[int]) -> float:
    model.eval()
    loss = sum(float(_loss(model, window)) for window in _windows(tokens))
    return math.exp(loss / (len(tokens) - 1))


def _windows(tokens: list[int]) -> list[Window]:
    """They overlap by one token, so that every token but the first is predicted once."""
    return [
        tokens[start : start + WINDOW_TOKENS + 1]
        for start in range(0, len(tokens) - 1, WINDOW_TOKENS)
    ]


def _loss(model: Any, window: Window) -> torch.Tensor:
    tokens = torch.tensor(window, device=model.device)
    logits = model(input_ids=tokens[None, :-1], use_cache=False).logits[0]
    return torch.nn.functional.cross_entropy(logits, tokens[1:], reduction="sum")


def _save(model: Any, tokenizer: Any, folder: Path) -> None:
    """The folder appears whole or not at all.

    The model can recite the material, so only its owner may read it.
    """
    partial = folder.with_name(f"{folder.name}.{os.getpid()}.partial")
    partial.mkdir(mode=0o700)
    try:
        model.save_pretrained(partial)
        tokenizer.save_pretrained(partial)
        if folder.exists():
            folder.rmdir()
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
