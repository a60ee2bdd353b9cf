"""Fitting all the models of a run into a GPU's memory."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from taf_engine.models.runtimes.device import has_bfloat16
from taf_engine.models.runtimes.weight_files import PICKLES, SAFETENSORS
from taf_engine.models.store import catalogue, installs
from taf_engine.options import Options

HEADROOM, WORKSPACE = 1.2, 400_000_000
"""What a model needs beyond its weights, for caches and graphs: a share, and a fixed part."""


def free_bytes(device: str) -> int:
    """What this process has taken counts as free, so a second load chooses as the first did."""
    import torch

    if device == "mps":
        return int(torch.mps.recommended_max_memory())
    return int(torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device))


def need(name: str, options: Options, device: str, model: installs.Installed | None = None) -> int:
    """In bytes, at the precision that the device will load.

    A model outside the catalogue is judged by its files.
    """
    if model and model.runtime == "onnx":
        return 0  # a bundle brought it for the CPU
    entry = catalogue.find(name)
    if model:
        config = json.loads((model.folder / "config.json").read_bytes())
    else:
        config = {"model_type": entry.model_type if entry else ""}
    parameters = entry.parameters_m * 1e6 if entry else _stored_parameters(model, config)
    return int(parameters * _bytes_per_parameter(config, options, device) * HEADROOM) + WORKSPACE


def _stored_parameters(model: installs.Installed | None, config: Mapping[str, Any]) -> float:
    if model is None:
        return 0
    files = list(model.source.glob(SAFETENSORS)) or model.source.glob(PICKLES)
    published = config.get("dtype") or config.get("torch_dtype")
    bytes_each = 2 if published in ("bfloat16", "float16") else 4
    return sum(path.stat().st_size for path in files) / bytes_each


def _bytes_per_parameter(config: Mapping[str, Any], options: Options, device: str) -> int:
    if device != "cuda" or options.precision == "float32":
        return 4
    from taf_engine.models import in_torch

    return in_torch.precision(config, has_bfloat16()).itemsize


def largest_allowed(needs: Sequence[Mapping[str, int]], free: int) -> int:
    """The most that one model may need, given the needs of each use's candidates.

    The largest give way first. Any candidate within the limit may be the one that can be had, so
    each use counts with its largest.
    """

    def total(limit: int) -> int:
        taken: dict[str, int] = {}  # a model that serves several uses counts once
        for use in needs:
            name = max(within(use, limit), key=use.__getitem__)
            taken[name] = use[name]
        return sum(taken.values())

    limits = [limit for use in needs for limit in use.values()]
    return max((limit for limit in limits if total(limit) <= free), default=0)


def within(needs: Mapping[str, int], limit: int) -> list[str]:
    """The candidates that need no more than `limit`, or else the smallest."""
    limit = max(limit, min(needs.values()))
    return [name for name, size in needs.items() if size <= limit]
