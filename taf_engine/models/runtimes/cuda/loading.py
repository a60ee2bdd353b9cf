"""Putting a model on a CUDA GPU."""

from collections.abc import Callable, Mapping

import torch
from torch import nn

from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.cuda.executor import GpuExecutor
from taf_engine.models.runtimes.cuda.static_runners import static_runners
from taf_engine.models.runtimes.runner import Runner


def runners(
    loaded: Mapping[str, graphs.Graph], device: str, notify: Callable[[str], None]
) -> dict[str, Runner]:
    fuse_norms(next(iter(loaded.values())).model)
    return static_runners(loaded, GpuExecutor(loaded.values(), device, notify))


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
