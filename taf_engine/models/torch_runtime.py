"""Running a graph in torch: on a GPU, and as the float32 reference anywhere."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from taf_engine.models.graphs import Graph
from taf_engine.models.runtime import Cache
from taf_engine.models.token_tree import Branch
from taf_engine.protocols import Floats


class TorchRunner:
    def __init__(self, graph: Graph, device: str) -> None:
        self._graph = graph.to(device)
        self._device = device

    @torch.inference_mode()
    def __call__(self, inputs: Sequence[NDArray[Any]], *caches: Cache) -> tuple[list[Floats], Cache]:
        outputs = self._graph(*(torch.as_tensor(array, device=self._device) for array in inputs), *caches)
        count = len(self._graph.results)
        return [tensor.cpu().numpy() for tensor in outputs[:count]], outputs[count:]


class UncachedTree:
    """The `Tree` of a model that takes no mask or positions, such as a state-space model. It is slow."""

    def __init__(self, graph: Graph, device: str) -> None:
        self.logits: dict[Branch, Floats] = {}
        self._model = graph.model.to(device)
        self._device = device
        self._trunk: list[int] = []

    def set_trunk(self, tokens: list[int]) -> None:
        self._trunk, self.logits = tokens, {}
        self.grow([()])

    @torch.inference_mode()
    def grow(self, branches: Sequence[Branch]) -> None:
        for branch in set(branches) - set(self.logits):
            tokens = torch.tensor([[*self._trunk, *branch]], device=self._device)
            self.logits[branch] = self._model(input_ids=tokens, use_cache=False).logits[0, -1].cpu().numpy()
