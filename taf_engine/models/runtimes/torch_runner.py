"""Running a graph in torch: on a GPU, and as the float32 reference anywhere."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from taf_engine.models.runtimes.graphs import Graph
from taf_engine.models.runtimes.runner import Cache
from taf_engine.protocols import Floats


class TorchRunner:
    def __init__(self, graph: Graph, device: str) -> None:
        self._graph = graph.to(device)
        self._device = device

    @torch.inference_mode()
    def __call__(
        self, inputs: Sequence[NDArray[Any]], *caches: Cache
    ) -> tuple[list[Floats], Cache]:
        tensors = [torch.as_tensor(array, device=self._device) for array in inputs]
        outputs = self._graph(*tensors, *caches)
        count = len(self._graph.results)
        return [tensor.cpu().numpy() for tensor in outputs[:count]], outputs[count:]
