"""Any model in torch: its graphs, its precision on a GPU, and its runners."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

from taf_engine.models import recognisers
from taf_engine.models.runtimes import graphs
from taf_engine.models.runtimes.cuda import loading
from taf_engine.models.runtimes.cuda.static_runners import warm_up
from taf_engine.models.runtimes.device import has_bfloat16
from taf_engine.models.runtimes.runner import Runner
from taf_engine.models.runtimes.torch_runner import TorchRunner


def load_graphs(
    role: str, source: Path, dtype: torch.dtype = torch.float32
) -> dict[str, graphs.Graph]:
    if role == "asr":
        return recognisers.load_graphs(source, dtype)
    return graphs.load(role, source, dtype)


def plain_runners(role: str, source: Path, device: str) -> dict[str, Runner]:
    """In float32, with no tricks: the reference."""
    return {name: TorchRunner(graph, device) for name, graph in load_graphs(role, source).items()}


def cuda_runners(
    role: str, source: Path, device: str, exact: bool, notify: Callable[[str], None]
) -> dict[str, Runner]:
    """With `exact`, in float32."""
    config = json.loads((source / "config.json").read_bytes())
    dtype = torch.float32 if exact else precision(config, has_bfloat16())
    runners = loading.runners(load_graphs(role, source, dtype), device, notify)
    warm_up(runners)
    return runners


def precision(config: Mapping[str, Any], has_bfloat16: bool) -> torch.dtype:
    """The smallest in which the model is safe on a CUDA card."""
    family = recognisers.FAMILIES.get(config["model_type"])
    if family:
        return torch.float16 if family.precision == "float16" else torch.float32
    if has_bfloat16:
        return torch.bfloat16
    # float16 ends at 65,504. T5 passes that, and so may any model that was not published in it.
    published = config.get("dtype") or config.get("torch_dtype")
    if published == "float16" and not config.get("is_encoder_decoder"):
        return torch.float16
    return torch.float32
