"""Putting a model on a CUDA GPU, in the precision that it is safe in."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import nn

from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.cuda.executor import GpuExecutor
from taf_engine.models.runtimes.cuda.static_runners import static_runners, warm_up
from taf_engine.models.runtimes.device import has_bfloat16
from taf_engine.models.runtimes.runner import Runner


def load(
    role: str, source: Path, device: str, exact: bool, notify: Callable[[str], None]
) -> dict[str, Runner]:
    """With `exact`, in float32."""
    config = json.loads((source / "config.json").read_bytes())
    dtype = torch.float32 if exact else precision(config, has_bfloat16())
    ready = runners(graphs.load(role, source, dtype), device, notify)
    warm_up(ready)
    return ready


def runners(
    loaded: Mapping[str, graphs.Graph], device: str, notify: Callable[[str], None]
) -> dict[str, Runner]:
    fuse_norms(next(iter(loaded.values())).model)
    return static_runners(loaded, GpuExecutor(loaded.values(), device, notify))


def precision(config: Mapping[str, Any], has_bfloat16: bool) -> torch.dtype:
    if config["model_type"] == "whisper":
        return torch.float16  # which it was trained in
    if has_bfloat16:
        return torch.bfloat16
    # float16 ends at 65,504. T5 passes that, and so may any model that was not published in it.
    published = config.get("dtype") or config.get("torch_dtype")
    if published == "float16" and not config.get("is_encoder_decoder"):
        return torch.float16
    return torch.float32


@torch.no_grad()
def fuse_norms(model: nn.Module) -> None:
    """Use torch's RMS norm wherever it agrees with transformers'. It is one kernel, not eight."""
    for name, module in list(model.named_modules()):
        if not type(module).__name__.endswith(("RMSNorm", "T5LayerNorm")):
            continue
        epsilon = getattr(module, "variance_epsilon", None)
        weight = getattr(module, "weight", None)
        if epsilon is None or weight is None:
            continue
        fused = nn.RMSNorm(len(weight), epsilon, device="meta")
        fused.weight = weight
        probe = torch.linspace(-1, 3, len(weight), device=weight.device).to(weight.dtype)[None]
        if torch.allclose(fused(probe), module(probe), rtol=0.02):
            model.set_submodule(name, fused)
